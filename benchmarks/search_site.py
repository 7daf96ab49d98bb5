"""The time that searches take from a real server. Import this only after `open_site`."""

import time
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from random import Random
from typing import Final

import httpx
import numpy as np
from django.urls import reverse

from benchmarks.reports import FULL_SCAN
from ner_engine.document import Document

QUERIES: Final = 40  # of each kind
_SAMPLED: Final = 500  # documents that the queries are drawn from

Query = dict[str, str]


def queries_for(documents: Sequence[Document]) -> dict[str, list[Query]]:
    random = Random(0)
    sample = random.sample(documents, min(len(documents), _SAMPLED))
    runs = [[word for word in each.text.split() if word.isalpha()] for each in sample]
    ranked = [word for word, _ in Counter(word for run in runs for word in run).most_common()]
    pairs = [" ".join(pair) for run in runs for pair in pairwise(run)]
    names = [(each.text[s.start : s.end], s.label) for each in sample for s in each.spans]
    labels, common = sorted({label for _, label in names}), ranked[:10]

    def some(choices: Sequence[Query]) -> list[Query]:
        return random.choices(choices, k=QUERIES)

    return {
        "rare words": some([{"q": word} for word in ranked[len(ranked) // 2 :]]),
        "the commonest words": some([{"q": word} for word in common]),
        "phrases": some([{"q": pair} for pair in pairs]),
        "phrases of the commonest words": some([{"q": f"{a} {b}"} for a in common for b in common]),
        "exact words": some([{"q": word, "exact": "on"} for word in ranked[:1000]]),
        "a class alone": some([{"label": label} for label in labels]),
        "a name in its class": some([{"q": name, "label": label} for name, label in names]),
        "a common word and metadata": some([{"q": word, "meta": "genre=3"} for word in common]),
        FULL_SCAN: some([{"q": word, "label": label} for word in common for label in labels]),
    }


def time_searches(
    client: httpx.Client, slug: str, documents: Sequence[Document]
) -> dict[str, float]:
    """For each kind of query, the 95th percentile in seconds of the whole search page."""

    def seconds(query: Query) -> float:
        started = time.perf_counter()
        client.get(reverse("search", args=[slug]), params=query).raise_for_status()
        return time.perf_counter() - started

    return {
        f"search: {kind}": float(np.percentile([seconds(query) for query in queries], 95))
        for kind, queries in queries_for(documents).items()
    }
