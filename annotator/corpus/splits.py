"""Which split a new document goes to, and which documents it nearly repeats."""

from typing import Final

import numpy as np
from django.db.models import Q

from annotator.corpus.models import Batch, Document, Resemblance, Split
from ner_engine.formats.meta import PIECE_OF
from ner_engine.text.sketches import BINS, STORED_AS, SketchIndex, resembling

RUN: Final = 8  # the most consecutive pieces of one long file that share a split
_FEWEST_RUNS: Final = 20  # a small import has shorter runs, so that each split gets some
_ROUND: Final = (*[Split.TRAIN.value] * 8, Split.DEV.value, Split.TEST.value)


class Splitter:
    """Gives a batch's documents their splits. `to_divide` is how many of them state none."""

    def __init__(self, batch: Batch, to_divide: int) -> None:
        self._run_length = min(max(to_divide // _FEWEST_RUNS, 1), RUN)
        self._undrawn: list[str] = []
        self._index = SketchIndex()
        self._ids: list[int] = []
        self._splits: list[str] = []
        self._pairs: list[tuple[int, int, float]] = []
        self._run: tuple[object, str, int] = (None, "", 0)  # its file, its split, its length
        documents = Document.objects.filter(project_id=batch.project_id).exclude(sketch=b"")
        known = documents.filter(batch__published=True) | documents.filter(batch=batch)
        for pk, split, sketch in known.values_list("pk", "split", "sketch").iterator():
            self._index.add(np.frombuffer(sketch, STORED_AS))
            self._ids.append(pk)
            self._splits.append(split)

    def place(self, row: Document) -> None:
        """Give a row its stated split, else its closest near-duplicate's, else a drawn one."""
        sketch = np.frombuffer(row.sketch, STORED_AS)
        found = self._index.resembling(sketch)
        row.split = row.split or (self._splits[found[0][1]] if found else self._split_of_run(row))
        kept = found[:1] + [pair for pair in found[1:] if self._splits[pair[1]] != row.split]
        self._pairs += [(len(self._splits), earlier, share) for share, earlier in kept]
        self._index.add(sketch)
        self._splits.append(row.split)

    def resemblances(self, saved: list[Document]) -> list[Resemblance]:
        """Return the near-duplicate pairs that `place` found for these newly saved rows."""
        self._ids += [row.pk for row in saved]
        pairs, self._pairs = self._pairs, []
        return [
            Resemblance(later_id=self._ids[later], earlier_id=self._ids[earlier], similarity=share)
            for later, earlier, share in pairs
        ]

    def _split_of_run(self, row: Document) -> str:
        file, split, length = self._run
        piece_of = row.meta.get(PIECE_OF)
        if piece_of is None or piece_of != file or length == self._run_length:
            split, length = self._draw(row.text_hash), 0
        self._run = (piece_of, split, length + 1)
        return split

    def _draw(self, text_hash: str) -> str:
        """Draw by hash without replacement, so that every ten draws hold one dev and one test."""
        self._undrawn = self._undrawn or list(_ROUND)
        return self._undrawn.pop(int(text_hash[:8], 16) % len(self._undrawn))


def near_duplicates_of(row: Document) -> list[tuple[int, float]]:
    """Return the id and the similarity of every document that a stored one nearly repeats."""
    if not row.sketch:
        return []
    others = Document.objects.filter(project=row.project_id, batch__published=True)
    stored = dict(others.exclude(sketch=b"").exclude(pk=row.pk).values_list("pk", "sketch"))
    sketches = np.frombuffer(b"".join(stored.values()), STORED_AS).reshape(-1, BINS)
    found = resembling(np.frombuffer(row.sketch, STORED_AS), sketches, list(stored))
    return [(pk, share) for share, pk in found]


def link_near_duplicates(row: Document) -> None:
    """Find a document's near-duplicates anew, after its text or its split has changed."""
    Resemblance.objects.filter(Q(later=row) | Q(earlier=row)).delete()
    Resemblance.objects.bulk_create(
        Resemblance(later_id=max(pk, row.pk), earlier_id=min(pk, row.pk), similarity=share)
        for pk, share in near_duplicates_of(row)
    )
