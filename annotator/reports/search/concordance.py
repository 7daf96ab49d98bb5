"""Concordance search over text and spans, a page at a time, in the order of import."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Final, NamedTuple

import numpy as np
import orjson
from django.utils.translation import gettext as _

from annotator.corpus.index import Occurrences
from annotator.errors import Refusal
from annotator.projects.models import Membership
from annotator.projects.tagset import Tagset
from annotator.reports.search.filters import Filters
from annotator.workflow.access import cases_of
from annotator.workflow.marks import Mark, read_marks
from annotator.workflow.models import Layer
from ner_engine.document import Range
from ner_engine.text.terms import fold, is_word, spellings
from ner_engine.text.tokens import tokenize

PAGE: Final = 25
LONGEST_QUERY: Final = 200  # characters
MOST_WORDS: Final = 12
CURSOR: Final = r"^\d{1,9}-\d{1,9}$"  # a document, and how many of its hits to pass over

_QUOTES: Final = frozenset('"“”«»')
_FIRST_WINDOW, _WIDEST_WINDOW = 32, 900  # documents read at once


class Source(NamedTuple):
    """A layer that is searched."""

    annotator: int | None  # None for gold
    written: str = "[]"  # its spans, left as JSON: most layers that are read are never shown

    @property
    def rows(self) -> list[list]:
        return list(orjson.loads(self.written))


class Text(NamedTuple):
    document_id: int
    title: str
    stage: str
    text: str


@dataclass(frozen=True)
class Hit:
    document: Text
    number: int  # among its document's hits
    start: int
    end: int
    marks: list[Mark]  # those that it touches
    annotator: int | None  # whose they are, or None for gold


@dataclass(frozen=True)
class Results:
    hits: list[Hit]
    next: str | None


class Search:
    def __init__(
        self, member: Membership, filters: Filters, query: str = "", *, exact: bool = False
    ) -> None:
        self.tagset = Tagset.of(member.project.pk)
        self._member, self._filters, self._exact = member, filters, exact
        self._words = _words_of(query)
        if not (self._words or filters.label or filters.annotator):
            raise Refusal(_("Type a word, or choose a class or an annotator."), field="q")
        if len(self._words) > MOST_WORDS:
            message = _("A phrase may have %(most)d words at most.") % {"most": MOST_WORDS}
            raise Refusal(message, field="q")
        self._class_ids = filters.class_ids(self.tagset)
        self._layers = filters.layers(member, self.tagset)
        wanted = [
            spellings(word, clitics=self._takes_clitics(i)) for i, word in enumerate(self._words)
        ]
        self._found = Occurrences(member.project.pk, wanted) if wanted else None

    def _takes_clitics(self, place: int) -> bool:
        return place == 0 and not self._exact

    def page(self, cursor: str = "") -> Results:
        first, passed = map(int, (cursor or "0-0").split("-"))
        hits = (
            hit
            for window in self._windows(first)
            for hit in self._hits_in(window)
            if (hit.document.document_id, hit.number) >= (first, passed)
        )
        shown, beyond = list(islice(hits, PAGE)), next(hits, None)
        return Results(shown, f"{beyond.document.document_id}-{beyond.number}" if beyond else None)

    def _windows(self, first: int) -> Iterator[list[int]]:
        """The documents that may match, a few at first and then more and more."""
        filters = self._filters
        if self._found and not (filters.stage or filters.split or filters.meta):
            ids = self._found.document_ids
        else:
            ids = np.sort(
                np.fromiter(filters.cases(self._member).values_list("pk", flat=True), int)
            )
            ids = ids[np.isin(ids, self._found.document_ids)] if self._found else ids
        ids, size = ids[ids >= first], _FIRST_WINDOW
        while len(ids):
            yield ids[:size].tolist()
            ids, size = ids[size:], min(3 * size, _WIDEST_WINDOW)

    def _hits_in(self, ids: list[int]) -> Iterator[Hit]:
        sources = self._sources(ids)
        if self._filters.label or self._filters.annotator:
            ids = [pk for pk in ids if any(self._places(pk, each) for each in sources.get(pk, ()))]
        for document in self._texts(ids):
            own = sources.get(document.document_id) or [Source(None)]
            places: dict[Range, Source] = {}
            for source in reversed(own):
                places |= dict.fromkeys(self._places(document.document_id, source), source)
            checked = (
                (found, places[place])
                for place in sorted(places)
                if (found := self._checked(document.text, *place))
            )
            for number, ((start, end), source) in enumerate(checked):
                rows = (row for row in source.rows if row[0] < end and start < row[1])
                marks = read_marks(rows, self.tagset)
                yield Hit(document, number, start, end, marks, source.annotator)

    def _sources(self, ids: list[int]) -> dict[int, list[Source]]:
        layers = self._layers.filter(case__in=ids).order_by("case", "-round", "seat")
        sources = defaultdict(list)
        for case, kind, owner, written in layers.values_list("case", "kind", "owner", "written"):
            sources[case].append(Source(None if kind == Layer.Kind.GOLD else owner, written))
        return sources

    def _texts(self, ids: Sequence[int]) -> Iterator[Text]:
        cases = cases_of(self._member.project).order_by("pk")
        for word in self._words if self._exact else ():
            cases = cases.filter(document__text__contains=word)
        rows = cases.values_list("pk", "document__title", "stage", "document__text")
        step = len(ids) if self._exact else _FIRST_WINDOW
        for first in range(0, len(ids), step or 1):
            yield from map(Text._make, rows.filter(pk__in=ids[first : first + step]))

    def _places(self, document_id: int, source: Source) -> list[Range]:
        """What matches in one layer, as far as can be told without the text."""
        if self._found and not self._filters.label:
            return self._found.within(document_id)
        spans = [(row[0], row[1]) for row in source.rows if row[2] in self._class_ids]
        if not self._found:
            return spans
        words = self._found.within(document_id)
        ends = [end for _start, end in words]
        return [
            word
            for start, end in spans
            for word in words[bisect_left(ends, start + 1) : bisect_left(words, (end, 0))]
        ]

    def _checked(self, text: str, start: int, end: int) -> Range | None:
        if not self._words:
            return start, end
        tokens = tokenize(text[start:end])
        written = [text[start + first : start + last] for first, last in tokens]
        matches = len(written) == len(self._words) and all(
            written[i] == word
            if self._exact
            else is_word(written[i], word, clitics=self._takes_clitics(i))
            for i, word in enumerate(self._words)
        )
        return (start, start + tokens[-1][1]) if matches else None


def _words_of(query: str) -> list[str]:
    """Quotation marks round the whole query only say that it is a phrase."""
    words = [word for start, end in tokenize(query) if fold(word := query[start:end])]
    return words[1:-1] if len(words) > 2 and {words[0], words[-1]} <= _QUOTES else words


def as_offsets(marks: Sequence[Mark], tagset: Tagset) -> list[dict[str, object]]:
    return [{"start": m.start, "end": m.end, "label": tagset.code[m.class_id]} for m in marks]
