"""CoNLL columns: a token and its tags on each line, and a blank line after each sentence."""

import re
from collections.abc import Iterable, Iterator
from typing import IO, Final

from ner_engine.document import Document
from ner_engine.errors import Message
from ner_engine.formats.common.reading import Reading, quote
from ner_engine.formats.common.writing import Writing
from ner_engine.formats.meta import PIECE_OF
from ner_engine.formats.tokens.layout import (
    DOCUMENT_MARK,
    find_layout,
    has_sentence_lines,
    has_tags_first,
    is_comment,
    is_header,
    join_tags,
    language_prefix,
    put_tag_last,
    split_line,
)
from ner_engine.formats.tokens.ontonotes import bracketed_sentences, is_ontonotes
from ner_engine.formats.tokens.sentences import (
    DIRECTION_MARKS,
    INVISIBLE,
    NEW_DOCUMENT,
    DocumentStart,
    Line,
    Sentence,
    between_blanks,
    piece_length,
    to_documents,
)
from ner_engine.formats.tokens.tags import Row, Tags, are_bare, cut_long_run
from ner_engine.tagging_scheme import OUTSIDE, clean_tag, decode

_BLANK: Final = INVISIBLE + "\x1a"  # DOS ends a file with Ctrl-Z
_JOINED: Final = re.compile(r"(.+?)(?:\|([^|]+)\||[|/])([^|/]+)")
_LOST_SEPARATOR: Final = re.compile(r"([^A-Za-z\s]+)(O|[BI]-[A-Z]+)")
_LOST_LINE_END: Final = re.compile(r"(O|[BI]-[A-Z]+)([\u0621-\u064a]+)")


def read(reading: Reading) -> Iterator[Document]:
    head = reading.source.head()
    if is_ontonotes(head):
        return to_documents(reading, bracketed_sentences(reading))
    items = _sentence_lines(reading) if has_sentence_lines(head) else _Parser(reading, head).parse()
    return to_documents(reading, items)


def _sentence_lines(reading: Reading) -> Iterator[Sentence]:
    found = map(_JOINED.fullmatch, reading.source.head().split()[:1000])
    tags = Tags(reading, bare=are_bare([each[3] for each in found if each]))
    for number, line in reading.source.lines():
        rows = []
        for item in join_tags(line.strip(_BLANK)).split():
            joined = _JOINED.fullmatch(item)
            word, pos, tag = joined.groups() if joined else (item, None, item)
            rows.append(Row(number, word, [tag], {"pos": pos} if pos else {}))
        yield from tags.sentences(rows)
    tags.note_rare_labels()


class _Parser:
    def __init__(self, reading: Reading, head: str) -> None:
        self._reading, self._head = reading, head
        self._lines = reading.source.lines()
        if has_tags_first(head):
            head = "\n".join(map(put_tag_last, head.split("\n")))
            self._lines = ((number, put_tag_last(line)) for number, line in self._lines)
        if prefix := language_prefix(head):
            reading.note("notation", Message("%(prefix)s taken off each token", prefix=prefix))
            self._lines = ((number, line.removeprefix(prefix)) for number, line in self._lines)
        layout = self._layout = find_layout(reading, head)
        self._tags = Tags(reading, opens_with_inside=layout.opens_with_inside, bare=layout.bare)
        self._tags.find_outside(layout.sample)
        self._started = False

    def parse(self) -> Iterator[Sentence | DocumentStart]:
        for run in between_blanks(self._lines, _BLANK + (self._layout.separator or "")):
            for block in cut_long_run(self._reading, run, self._rough_row):
                sentence = self._parse_regular(block)
                yield from [sentence] if sentence else self._parse_lines(block)
        self._tags.note_rare_labels()

    def _rough_row(self, line: Line) -> Row:
        fields = split_line(line[1], self._layout.separator)
        return Row(line[0], fields.pop(min(self._layout.word, len(fields) - 1)), fields)

    def _parse_regular(self, block: list[Line]) -> Sentence | None:
        """Read a sentence quickly by columns, if its rows are alike and its tags are known."""
        layout = self._layout
        rows = [line.split(layout.separator) for _, line in block]
        if len(layout.tags) != 1 or set(map(len, rows)) != {layout.width}:
            return None
        table = list(zip(*rows, strict=True))
        words = [word.strip(INVISIBLE) for word in table[layout.word]]
        if "" in words or DOCUMENT_MARK in words or (layout.may_quote and '"' in "".join(words)):
            return None
        try:
            tags = list(map(self._tags.known.__getitem__, table[layout.tags[0]]))
        except KeyError:
            return None
        columns = {name: table[index] for name, index in layout.columns.items()}
        return self._tags.sentence([line[0] for line in block], words, decode(tags), {**columns})

    def _parse_lines(self, block: list[Line]) -> Iterator[Sentence | DocumentStart]:
        rows: list[Row] = []
        sound = True
        for number, line in block:
            bare = line.strip(INVISIBLE)
            new_document = NEW_DOCUMENT.fullmatch(bare)
            if new_document or bare.startswith(DOCUMENT_MARK):
                yield from self._tags.sentences(rows)
                yield DocumentStart(new_document[1] if new_document else None)
                rows = []
            elif not rows and self._layout.tags and is_comment(bare):
                self._reading.note("attribute", quote(bare), number)
            elif self._is_heading(bare, block):
                self._reading.note("title-row", quote(bare), number)
            else:
                self._started = True
                found = [self._row(number, fields) for fields in self._mend(number, line)]
                rows += filter(None, found)
                sound = sound and all(found)
        yield from (sentence for sentence in self._tags.sentences(rows) if sound)

    def _is_heading(self, line: str, block: list[Line]) -> bool:
        """Tell whether a line above the first token is a title or the columns' names."""
        if self._started or not self._layout.tags:
            return False
        fields = split_line(line, self._layout.separator)
        if is_header(fields, self._reading.fields):
            return True
        is_full = len(fields) == self._layout.width
        # Where tags have no prefix any word may be one, but a heading does not come again.
        is_tag = self._tags.clean if self._head.count(fields[-1]) > 1 else clean_tag
        if any(map(is_tag, fields)) or (is_full and (fields[-1].isupper() or fields[-1] in "0-_")):
            return False
        return len(block) == 1 or is_full

    def _row(self, number: int, fields: list[str]) -> Row | None:
        layout = self._layout
        if len(fields) < layout.width:
            cause = Message(
                "%(row)s has %(found)s of the %(wanted)s columns of the other "
                "lines: a token first, then its tag",
                row=quote(" ".join(fields)),
                found=len(fields),
                wanted=layout.width,
            )
            self._reading.reject("columns", cause, number)
            return None
        tags = [fields[index] for index in layout.tags] + fields[layout.width :]
        columns = {name: fields[index] for name, index in layout.columns.items()}
        return Row(number, fields[layout.word], tags, columns)

    def _mend(self, number: int, line: str) -> list[list[str]]:
        """Split a line into fields, mending and reporting damage that has only one reading."""
        layout, is_tag = self._layout, self._tags.clean
        fields = split_line(line, layout.separator)
        if len(fields) < layout.width:  # a tab where the other lines have spaces, or the reverse
            fields = max(fields, line.strip(DIRECTION_MARKS).split(), key=len)
        tag, *more = fields[layout.width - 1 :] or [""]
        if more and tag[1:2] == "-" and all(word.isalpha() and not is_tag(word) for word in more):
            return [[*fields[: layout.width - 1], " ".join([tag, *more])]]  # a label with spaces
        if layout.width != 2:
            return [fields]
        mended = None
        match fields:
            case [tag] if line[0].isspace() and is_tag(tag):
                return [["", tag]]
            case [field] if joined := _LOST_SEPARATOR.fullmatch(field):
                mended = [list(joined.groups())]
            case [tag, word] if tag[:2] in ("B-", "I-") and is_tag(tag) and not is_tag(word):
                mended = [[word, tag]]
            case [word, field, tag] if not is_tag(field) and (
                joined := _LOST_LINE_END.fullmatch(field)
            ):
                mended = [[word, joined[1]], [joined[2], tag]]
        if mended:
            now = ", ".join(quote(" ".join(row)) for row in mended)
            self._reading.note(
                "mended-line",
                Message("%(line)s read as %(rows)s", line=quote(line), rows=now),
                number,
            )
        return mended or [fields]


def write(documents: Iterable[Document], out: IO[bytes], writing: Writing) -> None:
    from ner_engine.formats.tokens.export import tagged_sentences

    writing.report.scheme = writing.scheme
    separator = writing.separator
    names: list[str] | None = None
    marking = runs_on = False
    for document in documents:
        names = list(document.columns) if names is None else names
        if document.columns.keys() - set(names):
            writing.note("columns", document)
        nested = document.tokens is not None if writing.nested is None else writing.nested
        sentences = list(
            tagged_sentences(document, writing, names, nested=nested, separator=separator)
        )
        # The pieces of a file that had no marks go back together.
        marking = marking or PIECE_OF not in document.meta
        if writing.keep_apart and not marking:
            length = piece_length([len(each.words) for each in sentences])
            marking, runs_on = runs_on or length not in (None, len(sentences)), length is None
        blocks = [separator.join([DOCUMENT_MARK, *["-X-"] * len(names), OUTSIDE])] * marking
        for sentence in sentences:
            rows = zip(sentence.words, *sentence.columns, sentence.tags, strict=True)
            blocks.append("\n".join(map(separator.join, rows)))
        out.write("".join(f"{block}\n\n" for block in blocks).encode())
