"""95% intervals from a percentile bootstrap over documents.

Every figure is a function of counts that add up over documents, so a resample is a weighted sum.
"""

from dataclasses import dataclass
from functools import lru_cache
from typing import Final

import numpy as np
from numpy.typing import NDArray

from ner_engine.evaluation.scores import Layers

RESAMPLES: Final = 1000
# Both keep the work in the processor's cache.
_DRAWN_AT_ONCE: Final = 50  # resamples
_BLOCK: Final = 128  # rows multiplied at once
_EXACT_IN_FLOAT32: Final = 2**24

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]


class Resampler:
    """One set of resamples, shared by the figures of a report so that differences are paired."""

    def __init__(self, documents: int, seed: int = 0) -> None:
        generator = np.random.default_rng(seed)
        self._weights = np.ones((documents, 1 + RESAMPLES), np.uint8)
        drawn = np.empty((_DRAWN_AT_ONCE, documents), np.uint8)
        for first in range(1, 1 + RESAMPLES, _DRAWN_AT_ONCE) if documents else ():
            for row in drawn:
                picks = generator.integers(documents, size=documents)
                row[:] = np.bincount(picks, minlength=documents)
            self._weights[:, first : first + _DRAWN_AT_ONCE] = drawn.T
        self._heaviest = int(self._weights.max(initial=1))

    @staticmethod
    @lru_cache(maxsize=4)
    def of(documents: int) -> "Resampler":
        """Drawing takes longer than most figures, and the draws are always the same."""
        return Resampler(documents)

    def sums(self, documents: Integers, counts: Floats) -> Floats:
        """Add up rows of counts, each from the given document.

        The first row of the result is the plain sum, and each later row is one resample's.
        """
        total = np.zeros((counts.shape[1], 1 + RESAMPLES))
        # Most counts are small whole numbers, which single precision adds exactly in half the time.
        largest_sum = float(np.abs(counts).max(initial=0)) * _BLOCK * self._heaviest
        if largest_sum < _EXACT_IN_FLOAT32 and (counts == np.rint(counts)).all():
            counts = counts.astype(np.float32)
        else:
            counts = counts.astype(np.float64, copy=False)
        for start in range(0, len(documents), _BLOCK):
            block = slice(start, start + _BLOCK)
            total += counts[block].T @ self._weights.take(documents[block], 0).astype(counts.dtype)
        return total.T


def divide(part: Floats, whole: Floats) -> Floats:
    """NaN stands for "undefined" in arrays, and never leaves them."""
    return part / np.where(whole == 0, np.nan, whole)


def number(value: float) -> float | None:
    return None if np.isnan(value) else float(value)


def interval(resampled: Floats) -> tuple[float, float] | tuple[None, None]:
    """The middle 95% of the resamples in which the figure is defined."""
    defined = np.sort(resampled[~np.isnan(resampled)])
    if not len(defined):
        return None, None
    tail = int(0.025 * len(defined))
    return float(defined[tail]), float(defined[-1 - tail])


@dataclass(frozen=True, slots=True)
class Comparison:
    """`difference` is b's F1 less a's, so b is shown to be worse when `high` is below zero."""

    f1_a: float | None
    f1_b: float | None
    difference: float | None
    low: float | None  # None with a single document, which cannot be resampled
    high: float | None


def paired_bootstrap(gold: Layers, a: Layers, b: Layers, seed: int = 0) -> Comparison:
    """Compare two taggers' predictions, scoring both on the same resamples of the documents."""
    rows = [
        (len(truth & first), len(truth & second), len(truth) + len(first), len(truth) + len(second))
        for truth, first, second in zip(map(set, gold), map(set, a), map(set, b), strict=True)
    ]
    counts = np.array(rows, dtype=np.float64).reshape(-1, 4)
    sums = Resampler(len(rows), seed).sums(np.arange(len(rows)), counts)
    f1 = divide(2 * sums[:, :2], sums[:, 2:])
    gain = f1[:, 1] - f1[:, 0]
    low, high = interval(gain[1:]) if len(rows) > 1 else (None, None)
    return Comparison(number(f1[0, 0]), number(f1[0, 1]), number(gain[0]), low, high)
