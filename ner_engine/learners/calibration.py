"""Platt scaling: turn a model's probability for a span into the chance that the span is right."""

from typing import Final, NamedTuple

import numpy as np
from numpy.typing import NDArray

_EDGE: Final = 1e-5
_PULL: Final = 10.0  # towards the learner's usual values, so that a few spans move them little
_STEPS: Final = 100


class Calibration(NamedTuple):
    slope: float
    shift: float

    def apply(self, probabilities: NDArray[np.floating]) -> NDArray[np.floating]:
        return 0.5 + 0.5 * np.tanh((self.slope * _log_odds(probabilities) + self.shift) / 2)

    def refit(self, probabilities: NDArray[np.floating], right: NDArray[np.bool_]) -> "Calibration":
        """Logistic regression, with steps by a bound on the curvature so that none overshoots."""
        inputs = np.column_stack([_log_odds(probabilities), np.ones(len(right))])
        curvature = inputs.T @ inputs / 4 + _PULL * np.eye(2)
        values = np.array(self)
        for _ in range(_STEPS):
            errors = Calibration(*values).apply(probabilities) - right
            values -= np.linalg.solve(curvature, inputs.T @ errors + _PULL * (values - self))
        return Calibration(*values.round(6).tolist())


def _log_odds(probabilities: NDArray[np.floating]) -> NDArray[np.floating]:
    clipped = np.clip(probabilities, _EDGE, 1 - _EDGE)
    return np.log(clipped / (1 - clipped))
