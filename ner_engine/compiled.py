"""The decorator for compiled loops.

Numba's cache watches only a function's own file, so kernels that call each other share a file.
"""

from collections.abc import Callable
from typing import Any, TypeVar

import numba

from ner_engine.cache import cache_folder

F = TypeVar("F", bound=Callable[..., Any])

numba.config.CACHE_DIR = numba.config.CACHE_DIR or str(cache_folder() / "numba")


def kernel(function: F) -> F:
    # Sums may be reordered so that they vectorise; infinities keep their meaning.
    maths = {"reassoc", "contract", "arcp", "nsz"}
    return numba.njit(cache=True, nogil=True, fastmath=maths, error_model="numpy")(function)
