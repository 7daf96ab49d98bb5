"""Boils the layers of one document down to counts that add up over a corpus.

All that needs the text happens here, once a document, so a site can keep the result.
"""

import zlib
from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Final

import numpy as np
from numpy.typing import NDArray

from ner_engine.document import Range, Span
from ner_engine.evaluation.differences import KINDS, find_differences
from ner_engine.evaluation.matching import match_spans
from ner_engine.text.tokens import tokenize

# Raise it when counting, tokenising or the clitic rules change, so that kept tallies are redone.
TALLY_VERSION: Final = 1

# A fact is a row of (pair of layers, type, class, detail, count). Class 0 is "no span".
PAIR, TYPE, CLASS, DETAIL, COUNT = range(5)
FACT_WIDTH: Final = 5

AGREED: Final = 0  # a span in both layers
MATCHED: Final = 1  # a disputed span; the detail is the class of its partner in the second layer
TOKEN: Final = 2  # the detail is the token's class in the second layer
DIFFERENCE: Final = 3  # has no class; the detail is its place in KINDS
DISTANCE: Final = 4  # the detail is a number of characters that unitizing alpha squares
UNIT: Final = 5  # belongs to no pair; the detail is a span's length
GAP: Final = 6  # belongs to no pair; the detail is the length of a stretch without the class

Facts = Counter[tuple[int, int, int, int]]
Units = Mapping[int, Sequence[Range]]  # by class


@dataclass(frozen=True, slots=True)
class Tally:
    labels: Sequence[str]  # of classes 1, 2 and so on
    characters: int
    unmarked: int  # tokens that no layer marks
    checksum: int  # of the text; orders documents, so that intervals never depend on file order
    facts: NDArray[np.int32]  # pairs are numbered as `itertools.combinations` gives them


def tally_layers(
    text: str, layers: Sequence[Iterable[Span]], tokens: Sequence[Range] | None = None
) -> Tally:
    sets = [frozenset(layer) for layer in layers]
    labels = sorted({span.label for spans in sets for span in spans})
    classes = {label: number for number, label in enumerate(labels, 1)}
    tokens = tokenize(text) if tokens is None else tokens
    starts, ends = [token[0] for token in tokens], [token[1] for token in tokens]
    outer_first = [
        sorted((span.start, -span.end, classes[span.label]) for span in spans) for spans in sets
    ]
    token_classes = [_token_classes(spans, starts, ends) for spans in outer_first]
    units = [_units(spans) for spans in outer_first]

    facts: Facts = Counter()
    for pair, (a, b) in enumerate(combinations(range(len(sets)), 2)):
        facts.update((pair, *fact) for fact in _span_facts(text, sets[a], sets[b], classes))
        first, second = token_classes[a], token_classes[b]
        marked = first.keys() | second.keys()
        facts.update((pair, TOKEN, first.get(token, 0), second.get(token, 0)) for token in marked)
        facts[pair, TOKEN, 0, 0] = len(tokens) - len(marked)
        facts.update((pair, DISTANCE, *distance) for distance in _distances(units[a], units[b]))
    for layer in units:
        facts.update((0, *fact) for fact in _stretches(layer, classes.values(), len(text)))

    rows = np.array([(*fact, count) for fact, count in facts.items()], dtype=np.int32)
    unmarked = len(tokens) - len(set().union(*token_classes))
    checksum = zlib.crc32(text.encode(errors="surrogatepass"))
    return Tally(labels, len(text), unmarked, checksum, rows.reshape(-1, FACT_WIDTH))


def _span_facts(
    text: str, first: frozenset[Span], second: frozenset[Span], classes: Mapping[str, int]
) -> Iterator[tuple[int, int, int]]:
    for span in first & second:
        yield AGREED, classes[span.label], 0
    for difference in find_differences(text, [first, second]):
        yield DIFFERENCE, 0, KINDS.index(difference.kind)
        for one, other in match_spans(difference):
            yield MATCHED, classes[one.label] if one else 0, classes[other.label] if other else 0


def _token_classes(
    outer_first: Sequence[tuple[int, int, int]], starts: Sequence[int], ends: Sequence[int]
) -> dict[int, int]:
    return {
        token: number
        for start, negated_end, number in reversed(outer_first)  # so the first span writes last
        for token in range(bisect_right(ends, start), bisect_left(starts, -negated_end))
    }


def _units(outer_first: Sequence[tuple[int, int, int]]) -> Units:
    """Unitizing alpha allows no overlap within a class, so a span inside its like is left out."""
    units: defaultdict[int, list[Range]] = defaultdict(list)
    for start, negated_end, number in outer_first:
        ranges = units[number]
        if not ranges or ranges[-1][1] <= start:
            ranges.append((start, -negated_end))
    return dict(units)


def _distances(first: Units, second: Units) -> Iterator[tuple[int, int]]:
    """How far apart the edges of overlapping units are, and the length of each lone unit."""
    for number in first.keys() | second.keys():
        ours, theirs = first.get(number, ()), second.get(number, ())
        if ours == theirs:
            continue
        lone = {*ours, *theirs}
        starts, ends = [unit[0] for unit in theirs], [unit[1] for unit in theirs]
        for start, end in ours:
            for other in theirs[bisect_right(ends, start) : bisect_left(starts, end)]:
                lone -= {(start, end), other}
                if other != (start, end):
                    yield number, abs(start - other[0])
                    yield number, abs(end - other[1])
        yield from ((number, end - start) for start, end in lone)


def _stretches(units: Units, classes: Iterable[int], length: int) -> Iterator[tuple[int, int, int]]:
    for number in classes:
        position = 0
        for start, end in units.get(number, ()):
            yield GAP, number, start - position
            yield UNIT, number, end - start
            position = end
        yield GAP, number, length - position
