"""Spans to one tag a token, and back, in IOB1, IOB2, BIOES and BILOU."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import Final

from ner_engine.document import Range, Span

Entity = tuple[int, int, str]  # first token, one past the last, label

OUTSIDE: Final = "O"
# The prefixes of an entity's only, first and last token.
_PREFIXES: Final = {
    "IOB2": ("B", "B", "I"),
    "IOB1": ("I", "I", "I"),
    "BIOES": ("S", "B", "E"),
    "BILOU": ("U", "B", "L"),
}
SCHEMES: Final = tuple(_PREFIXES)


def clean_tag(tag: str) -> str | None:
    """The tag in its usual spelling, or None if it is not one. `b-per` gives `B-PER`."""
    if tag in ("O", "o"):
        return OUTSIDE
    if len(tag) < 3 or tag[1] != "-" or tag[0] not in "BIESLUMbieslum":
        return None
    return tag.upper() if tag.islower() else tag[0].upper() + tag[1:]


def decode(tags: Sequence[str]) -> list[Entity]:
    """The entities of one sentence, in any scheme.

    As in conlleval, `I-` opens an entity where none of its class is open.
    """
    entities: list[Entity] = []
    continues_at = -1
    for index, tag in enumerate(tags):
        if tag == OUTSIDE:
            continue
        prefix, label = tag[0], tag[2:]
        if index == continues_at and prefix in "IMEL" and label == entities[-1][2]:
            entities[-1] = (entities[-1][0], index + 1, label)
        else:
            entities.append((index, index + 1, label))
        continues_at = -1 if prefix in "ELSU" else index + 1
    return entities


def decode_nested(rows: Sequence[Sequence[str]]) -> list[Entity]:
    """The entities of a sentence whose tokens have a tag for each entity, outermost first."""
    tracks: dict[tuple[str, int], list[str]] = defaultdict(lambda: [OUTSIDE] * len(rows))
    for index, row in enumerate(rows):
        if len(row) == 1 and row[0] == OUTSIDE:
            continue
        depths: Counter[str] = Counter()
        for tag in row:
            label = tag[2:]
            tracks[label, depths[label]][index] = tag
            depths[label] += 1
    entities = [entity for tags in tracks.values() for entity in decode(tags)]
    return sorted(entities, key=lambda entity: (entity[0], -entity[1]))


def encode(entities: Iterable[Entity], length: int, scheme: str = "IOB2") -> list[str]:
    """One tag for each of `length` tokens. The entities must not overlap."""
    only, first, last = _PREFIXES[scheme]
    tags = [OUTSIDE] * length
    for start, end, label in sorted(entities):
        tags[start:end] = [f"I-{label}"] * (end - start)
        tags[end - 1] = f"{last}-{label}"
        tags[start] = f"{only if end - start == 1 else first}-{label}"
        if scheme == "IOB1" and start and tags[start - 1][2:] == label:
            tags[start] = f"B-{label}"
    return tags


def cover(tokens: Sequence[Range], span: Span) -> Entity:
    """The tokens that a span touches. The range is empty if it touches none."""
    first = bisect_left(tokens, (span.start,))
    if first and tokens[first - 1][1] > span.start:
        first -= 1
    return first, max(first, bisect_left(tokens, (span.end,))), span.label


def split_tokens(tokens: Sequence[Range], spans: Iterable[Span]) -> list[Range]:
    """The tokens, cut wherever a span starts or ends inside one."""
    cuts: dict[int, set[int]] = defaultdict(set)
    for span in spans:
        for edge in (span.start, span.end):
            index = bisect_left(tokens, (edge,)) - 1
            if index >= 0 and edge < tokens[index][1]:
                cuts[index].add(edge)
    pieces = list(tokens)
    for index in sorted(cuts, reverse=True):
        pieces[index : index + 1] = pairwise(sorted({*tokens[index], *cuts[index]}))
    return pieces
