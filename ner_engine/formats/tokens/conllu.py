"""CoNLL-U: the text as it was written, with the treebank's words as its tokens."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Final

from ner_engine.document import Document
from ner_engine.errors import InputError, Message
from ner_engine.formats.common.reading import Reading, quote
from ner_engine.formats.fields.names import SYNONYMS
from ner_engine.formats.tokens.sentences import (
    INVISIBLE,
    NEW_DOCUMENT,
    DocumentStart,
    Sentence,
    between_blanks,
    place_words,
    to_documents,
)
from ner_engine.formats.tokens.tags import CAPITAL_LABEL, ENTITY_TAG, Row, Tags, are_chunks

_COLUMNS: Final = {"lemma": 2, "pos": 3, "xpos": 4, "feats": 5}
_FORM, _HEAD, _MISC = 1, 6, 9
_ID: Final = re.compile(r"(\d{1,9})(?:-(\d{1,9})|(\.\d+))?")
_TEXT: Final = re.compile(r"#\s*text\s*=(.*)")
_TAG_KEYS: Final = ("ner", "ne", "name")
_MAY_BE_TAG: Final = re.compile(rf"^{ENTITY_TAG.pattern}$|^(?:\d+:)?{CAPITAL_LABEL.pattern}$")


@dataclass(slots=True)
class _Token:
    """What is written with no space inside: one word, or the words of a multiword token."""

    form: str
    space_after: bool
    last_word: int
    tags: list[str]
    words: list[Row] = field(default_factory=list)


def read(reading: Reading) -> Iterator[Document]:
    return to_documents(reading, _sentences(reading))


def _sentences(reading: Reading) -> Iterator[Sentence | DocumentStart]:
    found = map(_MAY_BE_TAG.search, re.split(r"[=|\t\n]", reading.source.head()))
    labels = [each[0] for each in found if each]
    tags = Tags(reading, bare=bool(labels) and not any(map(ENTITY_TAG.fullmatch, labels)))
    current = None
    for group in between_blanks(reading.source.lines()):
        lines = [(number, line.strip(INVISIBLE)) for number, line in group]
        written = None
        for _, line in lines:
            if (mark := NEW_DOCUMENT.fullmatch(line)) and (not mark[1] or mark[1] != current):
                current = mark[1]  # some treebanks repeat the mark on every sentence
                yield DocumentStart(current)
            elif text := _TEXT.fullmatch(line):
                written = text[1].strip(INVISIBLE)
        with reading.record(lines[0][0]):
            tokens = _tokens(reading, [pair for pair in lines if pair[1][0] != "#"])
            rows = [row for token in tokens for row in _visible_words(token)]
            for sentence in tags.sentences(rows):
                sentence.text = written
                places = place_words(sentence.words, written) if written else None
                if places is None:
                    sentence.text = "".join(t.form + " " * t.space_after for t in tokens).strip()
                    places = place_words(sentence.words, sentence.text)
                if places is None:
                    raise InputError(
                        "syntax", Message("the words do not spell the sentence's tokens")
                    )
                sentence.tokens = places
                yield sentence


def _tokens(reading: Reading, lines: list[tuple[int, str]]) -> list[_Token]:
    tokens: list[_Token] = []
    has_tree = False
    for number, line in lines:
        fields = line.split("\t")
        place = _ID.fullmatch(fields[0])
        if len(fields) < 10 or not place:
            cause = Message(
                "%(line)s must have a word number and nine more columns, with tabs between",
                line=quote(line),
            )
            raise InputError("columns", cause, line=number)
        if place[3]:
            continue  # an empty node is not in the text
        form, tags = fields[_FORM].strip(INVISIBLE), _tags(reading, number, fields)
        if place[2] or not tokens or tokens[-1].last_word < int(place[1]):
            tokens.append(_Token(form, "SpaceAfter=No" not in line, int(place[2] or 0), tags))
        if not place[2]:
            columns = {name: fields[index] for name, index in _COLUMNS.items()}
            tokens[-1].words.append(Row(number, form, tags, columns))
            has_tree = has_tree or fields[_HEAD] != "_"
    if has_tree:
        reading.note("relation", Message("the sentence's dependency tree"), lines[0][0])
    return tokens


def _tags(reading: Reading, line: int, fields: list[str]) -> list[str]:
    """Find a word's tags under a key in MISC, or in a column that the user chose."""
    values: dict[str, str] = {}
    for number, cell in enumerate(fields[2:], 3):
        column = f"column{number}"
        if number > _MISC and cell != "_":
            values |= ((k or column, v) for k, _, v in (p.rpartition("=") for p in cell.split("|")))
        elif column in reading.fields or _MAY_BE_TAG.search(cell):
            values[column] = cell
    tags = []
    for name, value in values.items():
        is_known = name.lower() in _TAG_KEYS and "tags" not in reading.fields.values()
        role = reading.choose(name, "tags" if is_known else None, value)
        if role == "tags":
            tags += [value] if value != "_" else []
        elif not role and _may_hold_tags(name, value):
            raise reading.unsettled([name], "tags", line)
    return tags


def _may_hold_tags(name: str, value: str) -> bool:
    is_named = name.lower() in ("ent", *SYNONYMS["label"])
    is_outside = value == "O" and name.startswith("column")
    return bool(is_named or is_outside or _MAY_BE_TAG.search(value)) and not are_chunks([value])


def _visible_words(token: _Token) -> list[Row]:
    """Return a token's words, or the whole token if they do not spell it, as in ل + القاهرة."""
    words = token.words
    # Stanza tags a multiword token as a whole, on the line of its range.
    if not any(row.tags for row in words):
        for row in words:
            row.tags = token.tags
    is_whole_entity = token.last_word and token.tags not in ([], ["O"])
    if not words or ("".join(row.word for row in words) == token.form and not is_whole_entity):
        return words
    columns = {name: "+".join(row.columns[name] for row in words) for name in _COLUMNS}
    tagged = [row.tags for row in words if row.tags]
    tags = next((tags for tags in tagged if tags != ["O"]), tagged[0] if tagged else [])
    return [Row(words[0].line, token.form, tags, columns)]
