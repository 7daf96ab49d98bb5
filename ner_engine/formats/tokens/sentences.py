"""Sentences of tokens to documents: tokens joined by a space, and sentences by a line feed."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import accumulate, groupby
from operator import add
from typing import Any, Final

from ner_engine.document import Document, Range, Span
from ner_engine.errors import Message
from ner_engine.formats.common.reading import Reading
from ner_engine.formats.meta import PIECE_OF
from ner_engine.tagging_scheme import Entity

Line = tuple[int, str]  # with its number

DIRECTION_MARKS: Final = (
    "\u200e\u200f\u061c\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069\ufeff\u200b"
)
INVISIBLE: Final = DIRECTION_MARKS + " \t\r\n\u00a0"
NEW_DOCUMENT: Final = re.compile(r"#\s*newdoc(?:\s+id\s*=\s*(.*))?")
_PIECE_WORDS: Final = 300
_LONGEST_MARKED: Final = 50_000  # some tools write one mark at the top of a whole corpus


@dataclass(slots=True)
class Sentence:
    line: int
    words: Sequence[str]
    entities: Sequence[Entity] | None
    columns: dict[str, Sequence[str]] = field(default_factory=dict)
    # Where the source records its spacing: the sentence as written, and each word's place in it.
    text: str | None = None
    tokens: Sequence[Range] = ()


@dataclass(frozen=True, slots=True)
class DocumentStart:
    id: str | None = None


def between_blanks(lines: Iterable[Line], blank: str = INVISIBLE) -> Iterator[Iterator[Line]]:
    """Yield each run of lines that hold more than the `blank` characters."""
    runs = groupby(lines, key=lambda line: not line[1].strip(blank))
    return (run for is_blank, run in runs if not is_blank)


def to_documents(reading: Reading, items: Iterable[Sentence | DocumentStart]) -> Iterator[Document]:
    """Join sentences into documents, of about 300 words where the file marks none."""
    stem = reading.source.stem
    for number, (mark, sentences) in enumerate(_groups(reading, items), 1):
        with reading.record(sentences[0].line):
            yield _document(
                reading,
                sentences,
                id=(mark and mark.id) or f"{stem}-{number}",
                meta={} if mark else {PIECE_OF: reading.source.relative},
            )


def piece_length(sentences: Sequence[int]) -> int | None:
    """Given sentences' lengths, return how many of them a file with no marks makes one document.

    None means that the document would run on into the sentences that follow.
    """
    totals = enumerate(accumulate(sentences), 1)
    return next((count for count, words in totals if words >= _PIECE_WORDS), None)


def _groups(
    reading: Reading, items: Iterable[Sentence | DocumentStart]
) -> Iterator[tuple[DocumentStart | None, list[Sentence]]]:
    mark: DocumentStart | None = None
    held: list[Sentence] = []
    words = 0
    for item in items:
        if isinstance(item, DocumentStart):
            if held:
                yield mark, held
            mark, held, words = item, [], 0
            continue
        held.append(item)
        words += len(item.words)
        if mark and words > _LONGEST_MARKED:
            reading.note(
                "long-run",
                Message("a document of over %(count)s tokens", count=f"{words:,}"),
                held[0].line,
            )
            *pieces, (_, held) = _groups(reading, held)
            yield from pieces
            mark, words = None, sum(len(sentence.words) for sentence in held)
        if not mark and words >= _PIECE_WORDS:
            yield None, held
            held, words = [], 0
    if held:
        yield mark, held


def _document(reading: Reading, sentences: list[Sentence], **fields: Any) -> Document:
    texts: list[str] = []
    tokens: list[Range] = []
    ranges: list[Range] = []
    spans: list[Span] = []
    columns: dict[str, list[str]] = {name: [] for name in sentences[0].columns}
    position = 0
    for sentence in sentences:
        if sentence.text is None:
            text, own = " ".join(sentence.words), _spaced(sentence.words, position)
        else:
            text, own = sentence.text, [(a + position, b + position) for a, b in sentence.tokens]
        spans += [Span(own[a][0], own[b - 1][1], label) for a, b, label in sentence.entities or ()]
        texts.append(text)
        tokens += own
        ranges.append((position, position + len(text)))
        for name, values in columns.items():
            values += sentence.columns.get(name) or ["_"] * len(own)
        position += len(text) + 1
    labelled = any(sentence.entities is not None for sentence in sentences)
    return reading.document(
        sentences[0].line,
        "\n".join(texts),
        spans if labelled else None,
        tokens=tokens,
        sentences=ranges,
        columns=columns,
        mapped=True,
        **fields,
    )


def _spaced(words: Sequence[str], position: int) -> list[Range]:
    lengths = list(map(len, words))
    starts = list(accumulate([length + 1 for length in lengths[:-1]], initial=position))
    return list(zip(starts, map(add, starts, lengths), strict=True))


def place_words(words: Sequence[str], text: str) -> list[Range] | None:
    """Return each word's range, if the text is these words and nothing else but spaces."""
    places, position = [], 0
    for word in words:
        start = text.find(word, position)
        if start < 0 or text[position:start].strip(INVISIBLE):
            return None
        position = start + len(word)
        places.append((start, position))
    return None if text[position:].strip(INVISIBLE) else places
