"""A linear support vector machine on each token, one tag against the rest."""

import warnings
from collections.abc import Callable
from typing import Final

import numpy as np
from numpy.typing import NDArray
from sklearn.exceptions import ConvergenceWarning
from sklearn.svm import LinearSVC

from ner_engine.learners.calibration import Calibration
from ner_engine.learners.classifier import Classifier, Examples
from ner_engine.learners.history import fitted_classifier

_PASSES: Final = 30
_ROUGH_PASSES: Final = 10
_THINNING: Final = 4  # a rough fit reads one in this many of the tokens away from entities
_C: Final = 0.1
_TOLERANCE: Final = 0.1
_SCALE: Final = 3.0  # turns margins into something like log odds, for the beam and confidences
_OUTSIDE_BIAS: Final = -1.5  # trained on gold history, it starts too few names
_CALIBRATION: Final = Calibration(0.85, 0.1)


def fit(examples: Examples, seed: int, progress: Callable[[float], None]) -> Classifier:
    passes = _ROUGH_PASSES if examples.rough else _PASSES
    model = LinearSVC(C=_C, dual=True, tol=_TOLERANCE, max_iter=passes, random_state=seed)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # stopped early
        return fitted_classifier(
            model,
            examples,
            np.float64,
            _CALIBRATION,
            scale=_SCALE,
            outside_bias=_OUTSIDE_BIAS,
            token_weights=_thinned(examples.gold) if examples.rough else None,
        )


def _thinned(gold: NDArray[np.int32]) -> NDArray[np.float64]:
    """Weights by which a few of the tokens away from entities stand for them all."""
    inside = gold > 0
    near = inside | np.roll(inside, 1) | np.roll(inside, -1)
    return np.where(near, 1.0, _THINNING * (np.arange(len(gold)) % _THINNING == 0))
