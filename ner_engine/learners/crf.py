"""A linear-chain CRF trained by CRFsuite. Only its weights are kept."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import pairwise, tee
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Final

import numpy as np
import pycrfsuite
from sklearn_crfsuite import CRF

from ner_engine.learners.calibration import Calibration
from ner_engine.learners.classifier import Classifier, Examples, Weights

_ITERATIONS: Final = 60
_L1: Final = 0.1
_L2: Final = 0.01
_CALIBRATION: Final = Calibration(0.6, -0.15)


class _Trainer(pycrfsuite.Trainer):
    """Turns CRFsuite's log into progress."""

    def __new__(cls, progress: Callable[[float], None], **settings: Any) -> "_Trainer":
        return super().__new__(cls)

    def __init__(self, progress: Callable[[float], None], **settings: Any) -> None:
        super().__init__(**settings)
        self._progress = progress

    def message(self, message: str) -> None:
        if self.logparser.feed(message) == "iteration":
            self._progress(len(self.logparser.iterations) / _ITERATIONS)


def fit(examples: Examples, seed: int, progress: Callable[[float], None]) -> Classifier:
    with TemporaryDirectory(prefix="wifaq-") as folder:
        model = train_crfsuite(examples, Path(folder, "model"), progress)
        return classifier_of(model, examples)


def sequences(examples: Examples) -> Iterator[tuple[list[list[str]], Sequence[str]]]:
    """Each sentence's feature numbers and tags, as the strings that CRFsuite reads."""
    names = np.array([str(number) for number in range(len(examples.matrix.keys))], object)
    # With no history to learn, each token is a sequence of its own.
    bounds = examples.sentence_bounds if examples.history_groups else range(len(examples.gold) + 1)
    for first, stop in pairwise(bounds):
        rows = [names[row[row >= 0]].tolist() for row in examples.matrix.numbers[first:stop]]
        yield rows, [str(tag) for tag in examples.gold[first:stop].tolist()]


def train_crfsuite(examples: Examples, path: Path, progress: Callable[[float], None]) -> CRF:
    model = CRF(
        c1=_L1,
        c2=_L2,
        max_iterations=_ITERATIONS,
        all_possible_transitions=True,
        model_filename=str(path),
        trainer_cls=partial(_Trainer, progress),
    )
    rows, tags = tee(sequences(examples))
    return model.fit((row for row, _ in rows), (tag for _, tag in tags))


def classifier_of(model: CRF, examples: Examples) -> Classifier:
    size = len(examples.tags.names)
    dense = np.zeros((len(examples.matrix.keys), size), np.float32)
    for (feature, tag), weight in model.state_features_.items():
        dense[int(feature), int(tag)] = weight
    history = np.zeros((1, size + 1, size), np.float32)
    for (previous, tag), weight in model.transition_features_.items():
        history[0, int(previous), int(tag)] = weight
    weights = Weights.from_dense(examples.matrix.keys, dense, smallest=0.0)
    bias = examples.unseen_bias()
    return Classifier(
        examples.tags, weights, bias, history, whole_sentence=True, calibration=_CALIBRATION
    )
