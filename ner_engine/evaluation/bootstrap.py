"""95% intervals from a percentile bootstrap over documents.

Every figure is a function of counts that add up over documents, so a resample is a weighted sum.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Final

import numpy as np
from numpy.typing import NDArray

from ner_engine.evaluation.scores import Layers

RESAMPLES: Final = 1000
_WEIGHTS_AT_ONCE: Final = 500_000  # keeps memory flat and the work in the processor's cache

Floats = NDArray[np.float64]


def resample_weights(documents: int, seed: int = 0) -> Iterator[Floats]:
    """Blocks of rows, one row a resample: how many times it draws each document."""
    generator = np.random.default_rng(seed)
    block = max(1, _WEIGHTS_AT_ONCE // max(1, documents))
    for done in range(0, RESAMPLES, block):
        rows = min(block, RESAMPLES - done)
        draws = generator.integers(max(1, documents), size=(rows, documents), dtype=np.int32)
        draws += np.arange(rows, dtype=np.int32)[:, None] * documents
        weights = np.bincount(draws.ravel(), minlength=rows * documents)
        yield weights.reshape(rows, documents).astype(np.float64)


def resampled_sums(counts: Floats, seed: int = 0) -> Floats:
    """From a row of counts for each document, a row of sums for each resample."""
    return np.vstack([weights @ counts for weights in resample_weights(len(counts), seed)])


def divide(part: Floats, whole: Floats) -> Floats:
    """NaN stands for "undefined" in arrays, and never leaves them."""
    return part / np.where(whole == 0, np.nan, whole)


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
    sums = np.vstack([counts.sum(axis=0), resampled_sums(counts, seed)])
    f1 = divide(2 * sums[:, :2], sums[:, 2:])
    gain = f1[:, 1] - f1[:, 0]
    low, high = interval(gain[1:]) if len(rows) > 1 else (None, None)
    return Comparison(number(f1[0, 0]), number(f1[0, 1]), number(gain[0]), low, high)


def number(value: float) -> float | None:
    return None if np.isnan(value) else float(value)
