"""A linear-chain CRF, trained by averaged AdaGrad with a softmax margin."""

from collections.abc import Callable
from typing import Final

import numpy as np

from ner_engine.learners import chain
from ner_engine.learners.classifier import Classifier, Examples, Weights

_PASSES = 8
_AVERAGED_PASSES = 6
_RATE = 0.1
_MOVE_RATE = 0.1
_FIRST_SQUARE = 0.01  # damps a feature's first steps
_MISS_COST = 3.0  # of tagging an entity's token O, which a plain CRF does too readily
_OTHER_COST = 0.0
_FALSE_COST = 0.0


def fit(examples: Examples, seed: int, progress: Callable[[float], None]) -> Classifier:
    matrix, gold, bounds, tags, history_groups = examples
    size = len(tags.names)
    weights = np.zeros((len(matrix.keys), size), np.float32)
    squares = np.full_like(weights, _FIRST_SQUARE)
    moves, move_squares = tags.barred.copy(), np.full_like(tags.barred, _FIRST_SQUARE)
    move_rate = _MOVE_RATE if history_groups else 0.0
    costs = np.zeros((size, size), np.float32)
    costs[1:, 1:] = _OTHER_COST * (1 - np.eye(size - 1))
    costs[0, 1:] = _FALSE_COST
    costs[np.ix_(tags.classes >= 0, tags.classes < 0)] = _MISS_COST

    weight_sums, move_sums = np.zeros_like(weights), np.zeros_like(moves)
    random = np.random.default_rng(seed)
    for done in range(1, _PASSES + 1):
        order = random.permutation(len(bounds) - 1)
        chain.train_pass(
            matrix.numbers, gold, bounds, order, costs,
            _RATE, weights, squares, move_rate, moves, move_squares,
        )  # fmt: skip
        if done > _PASSES - _AVERAGED_PASSES:
            weight_sums += weights
            move_sums += np.where(tags.barred == 0, moves, 0.0)
        progress(done / _PASSES)
    del weights, squares
    weight_sums /= _AVERAGED_PASSES
    history = (move_sums[None] / _AVERAGED_PASSES).astype(np.float32)
    learnt = Weights.from_dense(matrix.keys, weight_sums)
    return Classifier(tags, learnt, np.zeros(size, np.float32), history, whole_sentence=True)
