"""The spans behind a figure, in context."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Final

from ner_engine.document import Range, Span
from ner_engine.evaluation.differences import Difference, find_differences
from ner_engine.evaluation.matching import match_spans

CONTEXT: Final = 60  # characters on each side, less any part of a word

Piece = tuple[str, str | None]  # some text, and its class if it is marked


@dataclass(frozen=True, slots=True)
class Reading:
    """How one side marked the place."""

    pieces: Sequence[Piece]  # the whole context
    spans: Sequence[tuple[str, str]]  # the words and class of each span, nested ones too


@dataclass(frozen=True, slots=True)
class Example:
    start: int
    end: int
    kind: str  # of difference, or "agreed"
    readings: Sequence[Reading]


def example_of(text: str, place: Difference) -> Example:
    window = _window(text, place.start, place.end)
    readings = [_reading(text, window, side) for side in place.sides]
    return Example(place.start, place.end, place.kind, readings)


def labels_of(place: Difference) -> set[str]:
    return {span.label for side in place.sides for span in side}


def cells_of(place: Difference) -> set[frozenset[str | None]]:
    """The cells of the confusion matrix that it counts in."""
    return {frozenset(span.label if span else None for span in pair) for pair in match_spans(place)}


def agreements(first: Iterable[Span], second: Iterable[Span]) -> Iterator[Difference]:
    """The spans in both layers, as places of the kind "agreed"."""
    for span in sorted(set(first) & set(second)):
        yield Difference(span.start, span.end, "agreed", ((span,), (span,)))


def find_places(
    text: str,
    first: Sequence[Span],
    second: Sequence[Span],
    labels: Collection[str] = (),
    cell: Sequence[str | None] = (),
    kind: str | None = None,
) -> list[Difference]:
    """What `Agreement.pairings_with` counted in one pairing, given the same arguments."""
    places = find_differences(text, [first, second])
    if cell:
        places += agreements(first, second)
    return sorted(
        (
            place
            for place in places
            if (not cell or frozenset(cell) in cells_of(place))
            and (not labels or not labels_of(place).isdisjoint(labels))
            and kind in (None, place.kind)
        ),
        key=lambda place: place.start,
    )


def _window(text: str, start: int, end: int) -> Range:
    first, last = max(0, start - CONTEXT), min(len(text), end + CONTEXT)
    if first > 0:
        first = max(first, text.find(" ", first, start) + 1)
    if last < len(text) and (space := text.rfind(" ", end, last)) >= 0:
        last = space
    return first, last


def _reading(text: str, window: Range, spans: Sequence[Span]) -> Reading:
    position, end = window
    pieces: list[Piece] = []
    for span in sorted(spans, key=lambda span: (span.start, -span.end)):
        if span.start >= position:
            pieces += [
                (text[position : span.start], None),
                (text[span.start : span.end], span.label),
            ]
            position = span.end
    pieces.append((text[position:end], None))
    return Reading(pieces, [(text[span.start : span.end], span.label) for span in spans])
