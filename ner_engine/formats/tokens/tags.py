"""Tagged words to sentences, for every format that has a tag for each token."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice, pairwise
from typing import Final, TypeVar

from ner_engine.errors import InputError, Message
from ner_engine.formats import limits
from ner_engine.formats.common.reading import Reading, quote
from ner_engine.formats.tokens.sentences import INVISIBLE, Sentence
from ner_engine.tagging_scheme import OUTSIDE, Entity, clean_tag, decode, decode_nested

T = TypeVar("T")

_LONGEST_SENTENCE: Final = 2000  # a longer run of tokens lacks its sentence breaks
ENTITY_TAG: Final = re.compile(
    r"[BIESLU]-(?:[A-Z]{2}|[Pp]er|[Ll]oc|[Oo]rg|[Gg]eo|[ء-ي]{2})[\w .-]*"
)
USUAL_LABEL: Final = re.compile(
    r"(?i:per|pers|person|loc|location|org|organi[sz]ation|gpe|misc|fac|norp)|شخص|مكان|منظمة"
)
# In capitals, a usual label is unlikely to be a word of prose or a part of an address.
CAPITAL_LABEL: Final = re.compile(
    r"(?<![^\W_])(?:PERS?|PERSON|LOC|LOCATION|ORG|ORGANI[SZ]ATION|GPE|MISC|FAC|NORP)(?![^\W_])"
)
# These are not tags, but a notation of them that the user is asked to map.
NEARLY_TAG: Final = re.compile(r"[0BI]|[BIES]_[A-Z]\w*|[A-Z]\w*[-_][BIES]")
PREFIXES: Final = frozenset("BIESLU")
_BARE_LABEL: Final = re.compile(r"[^\W\d_][\w./-]+")
_CHUNKS: Final = frozenset("NP VP PP ADJP ADVP SBAR PRT INTJ CONJP LST UCP NC VC PC".split())  # noqa: SIM905
_STOPS: Final = frozenset(".!?؟")
_NO_CLASS: Final = ("other", "none", "outside")
_RARE: Final = 10
_UNWANTED: Final = "\n"  # ends a label that is decoded only so that its entities can be counted


@dataclass(slots=True)
class Row:
    line: int
    word: str
    tags: Sequence[str]  # as written; one for each entity that covers the word
    columns: dict[str, str] = field(default_factory=dict)


class Tags:
    """Checks and maps the tags of one file, and keeps count of its labels."""

    def __init__(
        self, reading: Reading, *, opens_with_inside: bool = False, bare: bool = False
    ) -> None:
        self._bare = bare
        if bare:
            reading.note(
                "notation", Message("tags have no B- or I-, so neighbours of one class are joined")
            )
        self._reading = reading
        # A mistyped label is mended before decoding, so that its entity stays whole. In IOB1 that
        # would join neighbours of two merged classes, so there labels are mapped afterwards.
        self._map_first = not (opens_with_inside or bare)
        self.known: dict[str, str] = {}
        self._counts: Counter[str] = Counter()
        self._lines: dict[str, list[int]] = defaultdict(list)

    def find_outside(self, sample: Sequence[str]) -> None:
        """Take a blank or "other" for O, but only where O itself is never written."""
        if OUTSIDE not in sample and any(sample):
            stand_ins = {"", *(tag for tag in sample if tag.lower() in _NO_CLASS)}
            self.known |= dict.fromkeys(stand_ins - self._reading.label_map.keys(), OUTSIDE)

    def clean(self, written: str) -> str | None:
        """Return the tag after the label map, or None if it is not a tag."""
        if written not in self.known:
            is_bare = self._bare and _is_bare(written)
            tag = self._map(written, f"I-{written}" if is_bare else clean_tag(written))
            if tag is None:
                return None
            self.known[written] = tag
        return self.known[written]

    def _map(self, written: str, tag: str | None) -> str | None:
        label_map = self._reading.label_map
        if written in label_map and (whole := clean_tag(label_map[written])):
            if whole != OUTSIDE or tag in (None, OUTSIDE):
                self._reading.rename(written)
                return whole
            return f"{tag}{_UNWANTED}"
        if tag is None or tag[2:] not in label_map:
            return tag
        if label_map[tag[2:]] == OUTSIDE:
            return tag + _UNWANTED
        return tag[:2] + self._reading.rename(tag[2:]) if self._map_first else tag

    def sentence(
        self,
        lines: Sequence[int],
        words: Sequence[str],
        entities: list[Entity] | None,
        columns: dict[str, Sequence[str]],
    ) -> Sentence:
        if entities and self._reading.label_map:
            entities = list(self._mapped(lines, words, entities))
        for first, _, label in entities or ():
            self._counts[label] += 1
            if self._counts[label] <= _RARE:
                self._lines[label].append(lines[first])
        return Sentence(lines[0], words, entities, columns)

    def _mapped(
        self, lines: Sequence[int], words: Sequence[str], entities: list[Entity]
    ) -> Iterator[Entity]:
        for first, last, label in entities:
            if label.endswith(_UNWANTED):
                detail = f"{label.removesuffix(_UNWANTED)} {quote(' '.join(words[first:last]))}"
                self._reading.note("mapped-out", detail, lines[first])
            else:
                yield first, last, label if self._map_first else self._reading.rename(label)

    def sentences(self, rows: list[Row]) -> Iterator[Sentence]:
        """Yield the rows as one sentence, or nothing if a tag is bad."""
        bad_before = self._reading.report.bad_count
        for row in rows:
            if not all(map(self.known.__contains__, row.tags)) or len(row.tags) > 1:
                with self._reading.record(row.line):
                    self._check(row)
        if self._reading.report.bad_count > bad_before:
            return
        for row in rows:
            row.tags = [self.known[tag] for tag in row.tags]
        rows = self._drop_empty(rows)
        if not rows:
            return
        entities = None
        if any(len(row.tags) > 1 for row in rows):
            entities = decode_nested([row.tags for row in rows])
        elif any(row.tags for row in rows):
            entities = decode([row.tags[0] if row.tags else OUTSIDE for row in rows])
        columns: dict[str, Sequence[str]] = {
            name: [row.columns.get(name, "_") for row in rows]
            for name in max((row.columns for row in rows), key=len)
        }
        yield self.sentence(
            [row.line for row in rows], [row.word for row in rows], entities, columns
        )

    def _check(self, row: Row) -> None:
        row.tags = [part.strip(INVISIBLE) for written in row.tags for part in written.split("|")]
        match row.tags:  # the prefix and the class may each have a column
            case ["O", "" | "_" | "-"] | ["" | "_" | "-", "O"]:
                row.tags = [OUTSIDE]
            case [first, second] if not all(map(self.clean, row.tags)) and PREFIXES & {*row.tags}:
                prefix, label = (first, second) if first in PREFIXES else (second, first)
                row.tags = [f"{prefix}-{label}" if _is_bare(label) else prefix]
        for tag in row.tags:
            if self.clean(tag) is None:
                cause = Message(
                    "%(tag)s is not a tag such as O or B-PER; correct it, or map it to one",
                    tag=quote(tag),
                )
                if tag in PREFIXES:
                    advice = Message("if its class has a column, give both --field NAME=tags")
                    cause = Message.join("; ", [cause, advice])
                raise InputError("tag", cause)
        limits.check_depth(len(row.tags))

    def _drop_empty(self, rows: list[Row]) -> list[Row]:
        kept: list[Row] = []
        dropped: list[Row] = []
        for row in rows:
            row.word = row.word.strip(INVISIBLE)
            if not row.word.strip():
                self._reading.note(
                    "empty-token", Message("tagged %(tags)s", tags=" ".join(row.tags)), row.line
                )
                dropped.append(row)
                continue
            if dropped:  # an entity goes on across them only if it went on through each
                row.tags = [
                    f"B{tag[1:]}"
                    if tag[0] == "I" and any(tag not in d.tags for d in dropped)
                    else tag
                    for tag in row.tags
                ]
                dropped = []
            kept.append(row)
        return kept

    def note_rare_labels(self) -> None:
        """List each label that is far rarer than one spelled nearly the same."""
        common = self._counts.most_common(50)
        for label, count in self._counts.items():
            likely = [other for other, often in common if count <= _RARE and often >= 200 * count]
            if not likely:
                continue
            from difflib import get_close_matches

            for match in get_close_matches(label.upper(), likely, n=1):
                first, *others = self._lines[label]
                tags: object = ", ".join(
                    tag for tag, clean in self.known.items() if clean[2:] == label
                )
                if lines := ", ".join(map(str, others)):
                    tags = Message("%(tags)s (also on lines %(lines)s)", tags=tags, lines=lines)
                self._reading.note(
                    "rare-label",
                    Message("%(tags)s may be meant as %(label)s", tags=tags, label=match),
                    first,
                )


def _is_bare(tag: str) -> bool:
    return bool(_BARE_LABEL.fullmatch(tag)) and not (clean_tag(tag) or NEARLY_TAG.fullmatch(tag))


def are_bare(tags: Sequence[str]) -> bool:
    """Tell whether the tags are O and labels with no prefix, such as PER."""
    labels = set(tags) - {OUTSIDE, ""}
    usual = tags.count(OUTSIDE) + sum(map(tags.count, filter(USUAL_LABEL.fullmatch, labels)))
    return bool(labels) and usual * 10 >= len(tags) and all(map(_is_bare, labels))


def are_chunks(tags: Sequence[str]) -> bool:
    labels = [tag[2:].upper() for tag in tags if tag[2:]]
    return sum(label in _CHUNKS for label in labels) > len(labels) / 2


def levels_of(entities: Sequence[Entity]) -> list[list[Entity]]:
    """Sort entities, given outermost first, into levels in which none overlap."""
    levels: list[list[Entity]] = [[]]
    for entity in entities:
        level = next((level for level in levels if not level or level[-1][1] <= entity[0]), None)
        if level is None:
            levels.append([entity])
        else:
            level.append(entity)
    return levels


def cut_long_run(
    reading: Reading, run: Iterator[T], as_row: Callable[[T], Row]
) -> Iterator[list[T]]:
    """Yield a run as one sentence, or if it is too long, cut after full stops outside entities."""
    held = list(islice(run, _LONGEST_SENTENCE))
    if len(held) < _LONGEST_SENTENCE:
        yield held
        return
    reading.note("long-run", Message("no sentence breaks; cut at full stops"), as_row(held[0]).line)
    while held:
        rows = enumerate(map(as_row, held), 1)
        outside = {end: row.word for end, row in rows if not row.tags or OUTSIDE in row.tags}
        ends = [end for end, word in outside.items() if word.strip(INVISIBLE) in _STOPS]
        if len(held) < _LONGEST_SENTENCE:
            ends = sorted({*ends, len(held)})
        ends = ends or [max(outside, default=len(held))]
        yield from (held[start:end] for start, end in pairwise([0, *ends]))
        held = [*held[ends[-1] :], *islice(run, ends[-1])]
