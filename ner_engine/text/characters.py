"""A text as an array of code points, and tables that give each character a number."""

from collections.abc import Callable
from typing import Any, Final

import numpy as np
from numpy.typing import DTypeLike, NDArray

Codes = NDArray[np.uint32]

_UNSEEN: Final = 0


def code_points(text: str) -> Codes:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), "<u4")


class CharacterTable:
    """Calls `number_of` once for each code point that it meets. A number is never 0."""

    def __init__(self, number_of: Callable[[int], int], dtype: DTypeLike) -> None:
        self._number_of = number_of
        self._numbers = np.zeros(0x110000, dtype)

    def look_up(self, codes: Codes) -> NDArray[Any]:
        numbers = self._numbers.take(codes)
        if numbers.all():
            return numbers
        for code in np.flatnonzero(np.bincount(codes[numbers == _UNSEEN])).tolist():
            self._numbers[code] = self._number_of(code)
        return self._numbers.take(codes)
