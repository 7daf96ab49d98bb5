"""For scikit-learn's classifiers: the six previous classes and tags as features, and back."""

from typing import Any, Final

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from ner_engine.learners.calibration import Calibration
from ner_engine.learners.classifier import Classifier, Examples, Weights
from ner_engine.text.hashing import Indexes

_DEPTH: Final = 6


def _history_numbers(examples: Examples) -> list[Indexes]:
    """For each history group that is on, the feature number at [distance, earlier tag]."""
    tags = examples.tags
    size = len(tags.names) + 1
    values = {
        "previous-tags": np.arange(size),
        "previous-classes": np.append(np.where(tags.classes >= 0, tags.continuation, 0), size - 1),
    }
    first = len(examples.matrix.keys)
    distances = size * np.arange(_DEPTH)[:, None]
    return [
        first + place * _DEPTH * size + distances + values[group]
        for place, group in enumerate(examples.history_groups)
    ]


def design_matrix(examples: Examples, dtype: type) -> Any:
    """A sparse row for each token: its features, then the gold tags before it."""
    gold, bounds, start = examples.gold, examples.sentence_bounds, len(examples.tags.names)
    position = np.arange(len(gold)) - np.repeat(bounds[:-1], np.diff(bounds))
    earlier = [np.where(position > back, np.roll(gold, back + 1), start) for back in range(_DEPTH)]
    groups = _history_numbers(examples)
    columns = [
        group[back][earlier[back]].astype(np.int32) for group in groups for back in range(_DEPTH)
    ]
    numbers = np.column_stack([examples.matrix.numbers, *columns])
    present = numbers >= 0
    offsets = np.append(0, np.cumsum(present.sum(axis=1)))
    width = len(examples.matrix.keys) + len(groups) * _DEPTH * (start + 1)
    ones = np.ones(offsets[-1], dtype)
    return sparse.csr_matrix((ones, numbers[present], offsets), (len(gold), max(width, 1)))


def fitted_classifier(
    model: Any,
    examples: Examples,
    dtype: type,
    calibration: Calibration,
    *,
    scale: float = 1.0,
    outside_bias: float,
    token_weights: NDArray[np.floating] | None = None,
) -> Classifier:
    """Fit a linear model and keep its weights, times `scale`, with `outside_bias` added to O."""
    design, size = design_matrix(examples, dtype), len(examples.tags.names)
    dense: NDArray[np.float32] = np.zeros((design.shape[1], size), np.float32)
    bias = examples.unseen_bias()
    if examples.gold.min() < examples.gold.max():  # scikit-learn refuses to learn a single tag
        if token_weights is None:
            model.fit(design, examples.gold)
        else:
            kept = token_weights > 0
            model.fit(design[kept], examples.gold[kept], token_weights[kept])
        learnt = model.classes_[-len(model.coef_) :]  # of two tags, only the second has weights
        dense[:, learnt] = model.coef_.T
        dense *= scale
        bias[learnt] += model.intercept_ * scale
    bias[0] += outside_bias
    history = np.zeros((_DEPTH, size + 1, size), np.float32)
    for numbers in _history_numbers(examples):
        history += dense[numbers]
    keys = examples.matrix.keys
    weights = Weights.from_dense(keys, dense[: len(keys)])
    return Classifier(
        examples.tags, weights, bias, history, whole_sentence=False, calibration=calibration
    )
