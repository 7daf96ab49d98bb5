"""Krippendorff's unitizing alpha (1995, 2004), in characters.

The documents make one continuum, but a gap ends with its document, since no span could lie across
two. So the figure does not depend on the order of the documents.
"""

import numpy as np

from ner_engine.evaluation import tally
from ner_engine.evaluation.bootstrap import Floats, Integers, divide
from ner_engine.evaluation.pool import Pool, Rows, cross_table


def unitizing_alpha(pool: Pool) -> tuple[Floats, Floats]:
    """Its samples over all classes, and a column of them for each class."""
    characters = np.array([document.tally.characters for document in pool.documents], float)
    units, distances = pool.rows(tally.UNIT), pool.rows(tally.DISTANCE)
    lengths = units.detail.astype(np.float64)

    def by_class(rows: Rows, values: Floats | float) -> Floats:
        shape = (len(pool.documents), len(pool.labels) + 1)
        return cross_table(rows.document, rows.label, rows.counts * values, shape)[:, 1:]

    counts = [
        by_class(distances, distances.detail.astype(np.float64) ** 2) / pool.pairs[:, None],
        by_class(units, 1.0),
        by_class(units, (2 * lengths**3 - 3 * lengths**2 + lengths) / 3),
        by_class(units, lengths * (lengths - 1)),
        *_placements(pool, units, characters),
    ]
    table = np.column_stack([characters, characters * pool.layers, *counts])
    sums = pool.resampler.sums(np.arange(len(table)), table)
    length, positions = sums[:, :1], sums[:, 1:2]
    distance, number, overlaps, within, by_unit, by_gap = np.hsplit(sums[:, 2:], len(counts))
    # A sum over pairs of a unit and a gap is no sum over documents. The product of its two margins
    # gives it exactly for the corpus, and to the first order for a resample.
    placements = np.nan_to_num(divide(by_unit * by_gap, by_unit[:1]))
    observed = divide(distance, length**2)
    expected = divide(
        2 * ((number - 1) * overlaps + placements), length * (positions * (positions - 1) - within)
    )
    return 1 - divide(observed.sum(axis=1), expected.sum(axis=1)), 1 - divide(observed, expected)


def _placements(pool: Pool, units: Rows, characters: Floats) -> tuple[Floats, Floats]:
    """For each class, length² times the places where a unit fits in a gap, over all of both.

    It is shared out among the documents twice: by the unit's document, and by the gap's.
    """
    gaps = pool.rows(tally.GAP)
    documents = len(pool.documents)
    by_unit, by_gap = np.zeros((2, documents, len(pool.labels)))
    for column in range(len(pool.labels)):
        own_units = np.flatnonzero(units.label == column + 1)
        own_gaps = np.flatnonzero(gaps.label == column + 1)
        # A document without the class is one whole gap for each of its annotators.
        bare = np.flatnonzero(np.bincount(gaps.document[own_gaps], minlength=documents) == 0)
        gap_documents = np.concatenate([gaps.document[own_gaps], bare])
        for_unit, for_gap = _fits(
            units.detail[own_units],
            units.counts[own_units],
            np.concatenate([gaps.detail[own_gaps], characters[bare].astype(np.int64)]),
            np.concatenate([gaps.counts[own_gaps], pool.layers[bare]]),
        )
        by_unit[:, column] = np.bincount(units.document[own_units], for_unit, documents)
        by_gap[:, column] = np.bincount(gap_documents, for_gap, documents)
    return by_unit, by_gap


def _fits(
    units: Integers, unit_counts: Integers, gaps: Integers, gap_counts: Integers
) -> tuple[Floats, Floats]:
    """The margins of l² · max(0, g - l + 1), by running sums over lengths."""
    lengths = np.arange(units.max() + 1, dtype=np.float64)
    capped = np.clip(gaps, 0, len(lengths) - 1)
    long_enough = np.bincount(capped, gap_counts, len(lengths))[::-1].cumsum()[::-1]
    room = np.bincount(capped, gap_counts * (gaps + 1.0), len(lengths))[::-1].cumsum()[::-1]
    for_unit = unit_counts * (lengths**2 * (room - lengths * long_enough))[units]
    squares = np.bincount(units, unit_counts) * lengths**2
    for_gap = (gaps + 1) * squares.cumsum()[capped] - (squares * lengths).cumsum()[capped]
    return for_unit, gap_counts * for_gap
