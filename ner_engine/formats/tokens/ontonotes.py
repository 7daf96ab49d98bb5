"""The CoNLL-2012 columns of OntoNotes, in which brackets open and close each entity."""

import re
from collections.abc import Iterator
from typing import Final

from ner_engine.errors import InputError, Message
from ner_engine.formats.common.reading import Reading, quote
from ner_engine.formats.tokens.sentences import DocumentStart, Sentence, between_blanks
from ner_engine.formats.tokens.tags import Row, Tags

_BEGIN: Final = re.compile(r"#begin document \((.*)\); part (\d+)")
_ROW: Final = re.compile(r"^\S+[ \t]+\d+[ \t]+0[ \t]+(?:\S+[ \t]+){7}[(*]", re.MULTILINE)
_BRACKETS: Final = re.compile(r"((?:\([^()*]+)*)\*?(\)*)")
_WORD, _POS, _ENTITIES = 3, 4, 10


def is_ontonotes(head: str) -> bool:
    return "*" in head and bool(_ROW.search(head, 0, 2000))


def bracketed_sentences(reading: Reading) -> Iterator[Sentence | DocumentStart]:
    tags = Tags(reading)
    reading.note("other-annotation", Message("parse trees, senses, arguments and coreference"))
    for lines in map(list, between_blanks(reading.source.lines())):
        yield from (DocumentStart("-".join(m.groups())) for _, x in lines if (m := _BEGIN.match(x)))
        with reading.record(lines[0][0]):
            yield from tags.sentences(list(_rows(lines)))


def _rows(lines: list[tuple[int, str]]) -> Iterator[Row]:
    opened: list[str] = []
    for number, line in (each for each in lines if each[1].strip()[:1] not in ("", "#")):
        fields = line.split()
        brackets = _BRACKETS.fullmatch(fields[_ENTITIES]) if fields[_ENTITIES:] else None
        new = brackets[1].split("(")[1:] if brackets else []
        if not brackets or len(brackets[2]) > len(opened + new):
            cause = Message(
                "%(line)s has no entity brackets, or ones that close nothing", line=quote(line)
            )
            raise InputError("syntax", cause, line=number)
        own = [f"I-{label}" for label in opened] + [f"B-{label}" for label in new]
        opened = (opened + new)[: len(own) - len(brackets[2])]
        word = fields[_WORD].partition("#")[0] or "#"  # Arabic adds the lemma and transliterations
        yield Row(number, word, own or ["O"], {"pos": fields[_POS]})
