"""The text index: plain rows behind a B-tree, the same on SQLite and PostgreSQL.

A row for each token would make an import many times slower, so tokens are packed into buckets by
their term. A search reads only the buckets of the spellings that it wants.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from typing import Final

import numpy as np
from numpy.typing import NDArray

from annotator.corpus.models import Document, IndexBucket
from ner_engine.text.terms import POSTING, Postings, postings_of, terms_of

BUCKETS: Final = 256  # stored rows depend on it
_OFFSET_BITS: Final = 32

Places = NDArray[np.int64]  # a document's id in the high bits, and an offset in the low ones


def prepare_postings(texts: Sequence[str]) -> Postings:
    postings = postings_of(texts)
    return postings.take(np.argsort((postings["term"] % BUCKETS).astype(np.uint8), kind="stable"))


def buckets_for(rows: Sequence[Document], postings: Postings) -> Iterator[IndexBucket]:
    """For the saved rows whose texts were prepared. Each bucket goes when its batch does."""
    ids = np.array([row.pk for row in rows])
    batches = np.array([row.batch_id for row in rows])
    for batch_id in np.unique(batches).tolist():
        own = postings.compress((batches == batch_id)[postings["document"]])
        own["document"] = ids[own["document"]]
        edges = np.searchsorted(own["term"] % BUCKETS, np.arange(BUCKETS + 1))
        for number in np.flatnonzero(np.diff(edges)).tolist():
            yield IndexBucket(
                project_id=rows[0].project_id,
                batch_id=batch_id,
                number=number,
                postings=own[edges[number] : edges[number + 1]].tobytes(),
            )


class Occurrences:
    """Where a run of tokens may stand, given the folded spellings of each.

    Terms are hashes, and unpublished documents are indexed too, so the caller checks what it shows.
    """

    def __init__(self, project_id: int, words: Sequence[Collection[str]]) -> None:
        terms = [set(terms_of(list(spellings)).tolist()) for spellings in words]
        buckets = _read_buckets(project_id, set().union(*terms))
        starts, ends = _places(buckets, terms[0])
        for wanted in terms[1:]:
            next_starts, next_ends = _places(buckets, wanted)
            _, kept, following = np.intersect1d(ends, next_starts, True, return_indices=True)
            starts, ends = starts[kept], next_ends[following]
        self._starts, self._ends = starts, ends

    @property
    def document_ids(self) -> NDArray[np.int64]:
        ids = self._starts >> _OFFSET_BITS
        return ids[np.diff(ids, prepend=-1) > 0]

    def within(self, document_id: int) -> list[tuple[int, int]]:
        """Each range runs on to the start of the token after it."""
        origin = document_id << _OFFSET_BITS
        part = slice(*self._starts.searchsorted([origin, origin + (1 << _OFFSET_BITS)]))
        starts, ends = self._starts[part] - origin, self._ends[part] - origin
        return list(zip(starts.tolist(), ends.tolist(), strict=True))


def _read_buckets(project_id: int, terms: set[int]) -> dict[int, Postings]:
    numbers = {term % BUCKETS for term in terms}
    rows = IndexBucket.objects.filter(project_id=project_id, number__in=numbers)
    parts = defaultdict(list)
    for number, postings in rows.values_list("number", "postings"):
        parts[number].append(postings)
    return {number: np.frombuffer(b"".join(parts[number]), POSTING) for number in numbers}


def _places(buckets: dict[int, Postings], terms: set[int]) -> tuple[Places, Places]:
    parts = [(buckets[term % BUCKETS], term) for term in terms]
    found = np.concatenate([bucket.compress(bucket["term"] == term) for bucket, term in parts])
    starts = found["document"].astype(np.int64) << _OFFSET_BITS | found["start"]
    order = np.argsort(starts, kind="stable")  # quick on runs that are in order already
    return starts[order], (starts + found["step"])[order]
