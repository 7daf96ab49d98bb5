"""A document as sentences of tokens, for the formats that are written that way."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from itertools import pairwise
from operator import itemgetter
from typing import Final

import numpy as np

from ner_engine.document import Document, Range, Span
from ner_engine.errors import Message
from ner_engine.formats.common.reading import quote
from ner_engine.formats.common.writing import Writing
from ner_engine.formats.tokens.sentences import INVISIBLE
from ner_engine.formats.tokens.tags import levels_of
from ner_engine.tagging_scheme import OUTSIDE, Entity, cover, encode, split_tokens
from ner_engine.text.sentences import sentence_edges
from ner_engine.text.tokens import token_bounds, tokenize

_LINE_BREAKING: Final = r"\t\n\r\x0b\x0c\x1c-\x1e\x85\u2028\u2029"
_UNUSUAL: Final = re.compile(rf"[\s{INVISIBLE}]")


@dataclass(slots=True)
class TaggedSentence:
    words: Sequence[str]
    columns: list[Sequence[str]]
    tags: Sequence[str]  # a token's nested tags are joined by the separator


def tokens_of(document: Document) -> Sequence[Range]:
    return tokenize(document.text) if document.tokens is None else document.tokens


def sentence_slices(
    document: Document, tokens: Sequence[Range], spans: Sequence[Span]
) -> list[Range]:
    """Return each sentence as a range of tokens. No sentence ends inside one of `spans`."""
    if document.sentences is None:
        starts = np.fromiter(map(itemgetter(0), tokens), np.int64, len(tokens))
        cuts = set(sentence_edges(document.text, starts).tolist())
    else:
        cuts = {bisect_left(tokens, (start,)) for start, _ in document.sentences}
    for span in spans:
        first, last, _ = cover(tokens, span)
        cuts.difference_update(range(first + 1, last))
    return list(pairwise(sorted({0, *cuts, len(tokens)})))


def count_sentences(documents: Sequence[Document]) -> int:
    """Count what `sentence_slices` gives for the documents' own spans, but in one pass."""
    count, length, texts, places = 0, 0, [], []
    for document in documents:
        if document.tokens is None and document.sentences is None:
            texts.append(document.text)
            places += [(length + span.start, length + span.end) for span in document.spans]
            length += len(document.text) + 1
        else:
            count += len(sentence_slices(document, tokens_of(document), document.spans))
    text = "\n".join(texts)
    starts, ends = token_bounds(text)
    edges = sentence_edges(text, starts)
    opens, closes = np.array(places, np.int64).reshape(-1, 2).T
    first = edges.searchsorted(ends.searchsorted(opens, "right"), "right")
    last = edges.searchsorted(starts.searchsorted(closes))
    crossing = zip(first[first < last], last[first < last], strict=True)
    inside = {edge for low, high in crossing for edge in range(low, high)}
    return count + len(edges) - 1 - len(inside)


def cut_tokens(document: Document, writing: Writing, spans: Sequence[Span]) -> Sequence[Range]:
    """The document's tokens, split at the spans' edges unless the user chose to widen spans."""
    whole = tokens_of(document)
    tokens = whole if writing.widen else split_tokens(whole, [*spans, *writing.other_spans])
    if len(tokens) != len(whole):
        edges = (edge for span in (*spans, *writing.other_spans) for edge in (span.start, span.end))
        before = ((edge, whole[bisect_left(whole, (edge,)) - 1]) for edge in edges)
        for start, end in sorted({token for edge, token in before if token[0] < edge < token[1]}):
            writing.note(
                "split-token", document, f"{start}-{end} {quote(document.text[start:end])}"
            )
    return tokens


def fit_spans(
    document: Document,
    writing: Writing,
    tokens: Sequence[Range],
    spans: Sequence[Span],
    *,
    nested: bool,
) -> list[Span]:
    """Widen the spans to whole tokens, and return those that still fit, outermost first."""
    fitted = []
    for span in spans:
        first, last, _ = cover(tokens, span)
        if first == last:
            writing.leave_out("span", document, span, Message("is in no token"))
            continue
        fitted.append(writing.move(document, span, tokens[first][0], tokens[last - 1][1]))
    return writing.untangle(document, fitted, nested=nested)


@lru_cache(maxsize=1024)
def tag_label(label: str, separator: str = "\t") -> str:
    """Respell a label so that it cannot break the line or the column of its tag."""
    return re.sub(rf"[|{_LINE_BREAKING}{re.escape(separator)}]", "_", label)


def tagged_sentences(
    document: Document,
    writing: Writing,
    columns: Sequence[str] = (),
    *,
    nested: bool = False,
    separator: str = "\t",
) -> Iterator[TaggedSentence]:
    text = document.text
    spans = document.spans if nested else writing.untangle(document, document.spans, nested=False)
    tokens = cut_tokens(document, writing, spans)
    words = [text[start:end] for start, end in tokens]
    unsafe = re.compile(rf"[{_LINE_BREAKING}]" + (r"|\s" if separator == " " else ""))
    if _UNUSUAL.search("".join(words)):
        tokens = _visible(text, tokens)
        words = [unsafe.sub("_", text[start:end]) for start, end in tokens]
        if any(unsafe.search(text, start, end) for start, end in tokens):
            writing.note("character", document, Message("white space inside a token written as _"))
    spans = fit_spans(document, writing, tokens, spans, nested=nested)
    respell = partial(tag_label, separator=separator)
    entities = [
        (*cover(tokens, span)[:2], writing.label(document, span, respell)) for span in spans
    ]
    tags = _tags(entities, len(tokens), writing.scheme, separator)
    values = [_column(document, name, tokens, unsafe) for name in columns]
    slices = sentence_slices(document, tokens, [*spans, *writing.other_spans])
    if "\n".join(" ".join(words[first:last]) for first, last in slices) != text:
        writing.note("spacing", document)
    for first, last in slices:
        own = slice(first, last)
        yield TaggedSentence(words[own], [column[own] for column in values], tags[own])


def _visible(text: str, tokens: Sequence[Range]) -> Sequence[Range]:
    """The tokens without the spaces and direction marks at their edges, which readers strip."""
    visible = []
    for start, end in tokens:
        if text[start] in INVISIBLE or text[end - 1] in INVISIBLE:
            word = text[start:end]
            start += len(word) - len(word.lstrip(INVISIBLE))
            end = start + len(word.strip(INVISIBLE))
        if start < end:
            visible.append((start, end))
    return visible


def _tags(entities: list[Entity], length: int, scheme: str, separator: str) -> list[str]:
    """A tag for each token, followed by those of the entities nested there."""
    levels = levels_of(entities)
    if scheme == "IOB1" and len(levels) > 1:
        scheme = "IOB2"  # without B-, an entity runs into a nested one of its class beside it
    tags = encode(levels[0], length, scheme)
    for level in levels[1:]:
        for index, tag in enumerate(encode(level, length, scheme)):
            if tag != OUTSIDE:
                tags[index] += separator + tag
    return tags


def _column(
    document: Document, name: str, tokens: Sequence[Range], unsafe: re.Pattern[str]
) -> Sequence[str]:
    """A column's values. Each piece of a split token has the value of the whole."""
    values, whole = document.columns.get(name), document.tokens
    if not values or not whole:
        return ["_"] * len(tokens)
    return [unsafe.sub("_", values[bisect_left(whole, (end,)) - 1]) or "_" for _, end in tokens]
