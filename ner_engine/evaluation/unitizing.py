"""Krippendorff's unitizing alpha (1995, 2004), in characters.

The documents make one continuum, but a gap ends with its document, since no span could lie across
two. So the figure does not depend on the order of the documents.
"""

import numpy as np

from ner_engine.evaluation import tally
from ner_engine.evaluation.bootstrap import Floats, divide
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
        by_class(units, lengths * (lengths - 1) * (2 * lengths - 1) / 3),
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
    gaps, classes = pool.rows(tally.GAP), len(pool.labels) + 1
    shape = (len(pool.documents), classes)
    # A document without the class is one whole gap for each of its annotators.
    documents, labels = np.nonzero(cross_table(gaps.document, gaps.label, None, shape) == 0)
    whole = characters.astype(np.int64)[documents]
    bare = Rows(documents, documents, labels, whole, pool.layers[documents])

    # The margins of l² · max(0, g - l + 1), by running sums over lengths, a row for each class.
    lengths = np.arange(units.detail.max(initial=0) + 1, dtype=np.float64)
    by_length = (classes, len(lengths))
    squares = cross_table(units.label, units.detail, units.counts, by_length) * lengths**2
    short_squares, short_cubes = squares.cumsum(axis=1), (squares * lengths).cumsum(axis=1)
    by_gap, long_enough, room = np.zeros(shape), np.zeros(by_length), np.zeros(by_length)
    for rows in (gaps, bare):
        capped, places = np.clip(rows.detail, 0, len(lengths) - 1), rows.detail + 1.0
        long_enough += cross_table(rows.label, capped, rows.counts, by_length)
        room += cross_table(rows.label, capped, rows.counts * places, by_length)
        cells = rows.label * len(lengths) + capped
        fits = places * short_squares.take(cells) - short_cubes.take(cells)
        by_gap += cross_table(rows.document, rows.label, rows.counts * fits, shape)
    long_enough, room = (table[:, ::-1].cumsum(axis=1)[:, ::-1] for table in (long_enough, room))
    fits = (lengths**2 * (room - lengths * long_enough))[units.label, units.detail]
    by_unit = cross_table(units.document, units.label, units.counts * fits, shape)
    return by_unit[:, 1:], by_gap[:, 1:]
