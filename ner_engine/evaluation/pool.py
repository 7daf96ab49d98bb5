"""The tallies of many documents, laid side by side as arrays."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np

from ner_engine.evaluation import tally
from ner_engine.evaluation.bootstrap import Floats, Integers, Resampler
from ner_engine.evaluation.tally import Tally


@dataclass(frozen=True, slots=True)
class Compared:
    """A document that two or more annotators did."""

    key: Any  # the caller's name for it
    annotators: Sequence[str]  # one for each layer of the tally
    tally: Tally


class Pairing(NamedTuple):
    """Two annotators on one document."""

    key: Any
    first: str
    second: str


class Rows(NamedTuple):
    """The facts of one type, as columns, with classes numbered as in the pool."""

    pairing: Integers
    document: Integers
    label: Integers
    detail: Integers
    counts: Integers


def cross_table(rows: Integers, columns: Integers, counts: Any, shape: tuple[int, int]) -> Floats:
    cells = np.bincount(rows * shape[1] + columns, counts, minlength=shape[0] * shape[1])
    return cells.astype(np.float64, copy=False).reshape(shape)


class Pool:
    def __init__(self, documents: Iterable[Compared]) -> None:
        self.documents = sorted(documents, key=lambda document: document.tally.checksum)
        tallies = [document.tally for document in self.documents]
        self.labels = sorted({label for counted in tallies for label in counted.labels})
        self.pairings = [
            Pairing(document.key, *pair)
            for document in self.documents
            for pair in combinations(document.annotators, 2)
        ]
        self.layers = np.array([len(document.annotators) for document in self.documents], int)
        self.pairs = self.layers * (self.layers - 1) // 2
        self.document_of = np.repeat(np.arange(len(tallies)), self.pairs)  # each pairing's

        empty = np.empty((0, tally.FACT_WIDTH), np.int32)
        self._facts = np.concatenate([empty, *(counted.facts for counted in tallies)])
        self._types = self._facts[:, tally.TYPE].astype(np.int8)
        sizes = np.array([len(counted.facts) for counted in tallies], int)
        self._fact_documents = np.repeat(np.arange(len(tallies), dtype=np.int32), sizes)
        numbers = {None: 0} | {label: number for number, label in enumerate(self.labels, 1)}
        self._classes = np.array(
            [numbers[label] for counted in tallies for label in (None, *counted.labels)], int
        )
        self._first_class = _starts(np.array([len(counted.labels) + 1 for counted in tallies], int))

    @property
    def resampler(self) -> Resampler:
        return Resampler.of(len(self.documents))

    def rows(self, fact_type: int) -> Rows:
        chosen = np.flatnonzero(self._types == fact_type)
        facts, documents = self._facts.take(chosen, 0), self._fact_documents.take(chosen)
        first_class = self._first_class.take(documents)
        detail = facts[:, tally.DETAIL].astype(np.int64)
        if fact_type in (tally.MATCHED, tally.TOKEN):
            detail = self._classes.take(first_class + detail)
        return Rows(
            _starts(self.pairs).take(documents) + facts[:, tally.PAIR],
            documents.astype(np.int64),
            self._classes.take(first_class + facts[:, tally.CLASS]),
            detail,
            facts[:, tally.COUNT].astype(np.int64),
        )

    def by_class(self, pairings: Integers, labels: Integers, counts: Any) -> Floats:
        """A row for each pairing and a column for each class, the first being "no span"."""
        return cross_table(pairings, labels, counts, (len(self.pairings), len(self.labels) + 1))

    def by_document(self, counts: Floats) -> Floats:
        """Add up the rows of each document's pairings."""
        return np.add.reduceat(counts, _starts(self.pairs)) if len(counts) else counts


def _starts(sizes: Integers) -> Integers:
    return np.cumsum(sizes) - sizes
