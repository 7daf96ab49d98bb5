"""Fuzzy Borda voting (García Lapresta and Martínez Panero, 2002)."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Final

_THRESHOLD: Final = 0.5


def fuzzy_borda(
    candidates: Sequence[str], voters: Iterable[Mapping[str, float]]
) -> dict[str, float]:
    """Each candidate's points, best first. Ties keep the order of `candidates`.

    A voter gives each candidate a weight of zero or more. Against each rival, a candidate earns
    its share of their two weights, if that is strictly above a half.
    """
    points = dict.fromkeys(candidates, 0.0)
    for weights in voters:
        for candidate in candidates:
            own = weights[candidate]
            shares = (own / (own + weights[rival]) for rival in candidates if own > 0)
            points[candidate] += sum(share for share in shares if share > _THRESHOLD)
    return dict(sorted(points.items(), key=lambda item: -item[1]))
