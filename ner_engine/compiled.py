"""The decorator for compiled loops.

Numba's cache watches only a function's own file, so kernels that call each other share a file.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cached_property, update_wrapper
from pathlib import Path
from pickle import UnpicklingError
from typing import Any, Final, TypeVar, cast

import numba
import numpy as np
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys

from ner_engine.cache import cache_folder

F = TypeVar("F", bound=Callable[..., Any])

# Sums may be reordered so that they vectorise; infinities keep their meaning.
_MATHS: Final = {"reassoc", "contract", "arcp", "nsz"}
_may_compile: Final = ContextVar("may_compile", default=True)

numba.config.CACHE_DIR = numba.config.CACHE_DIR or str(cache_folder() / "numba")


def kernel(function: F) -> F:
    return cast(F, update_wrapper(_Kernel(function), function))


@contextmanager
def without_compiling() -> Iterator[None]:
    """Run as plain Python the kernels that are not cached. For a page of text that is quicker."""
    before = _may_compile.set(False)
    try:
        with np.errstate(all="ignore"):  # hashes overflow on purpose
            yield
    finally:
        _may_compile.reset(before)


class _Kernel:
    def __init__(self, function: Callable[..., Any]) -> None:
        self._plain = function
        self.compiled = numba.njit(nogil=True, fastmath=_MATHS, error_model="numpy")(function)
        self.compiled._cache = self._cache = _QuickCache(function)
        self._numba_type_ = numba.typeof(self.compiled)  # so that other kernels can call it

    @cached_property
    def _is_cached(self) -> bool:
        return any(Path(self._cache.cache_path).glob(f"*.{self._plain.__name__}-*.nbi"))

    def __call__(self, *arguments: Any) -> Any:
        chosen = self.compiled if _may_compile.get() or self._is_cached else self._plain
        return chosen(*arguments)


class _QuickCache(FunctionCache):
    def load_overload(self, sig: Any, target_context: Any) -> Any:
        """Numba's own first imports its whole compiler and SciPy: a third of start-up."""
        rtsys.initialize(target_context)
        try:
            return self._load_overload(sig, target_context)
        except (EOFError, UnpicklingError):  # cut short, as by a power cut: compile it again
            self.flush()
            return None
