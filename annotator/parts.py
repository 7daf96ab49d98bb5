"""Long lists are worked through in parts, which keeps queries small and transactions short."""

from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

Item = TypeVar("Item")


def in_parts(
    items: Sequence[Item], size: int, progress: Callable[[float], object] | None = None
) -> Iterator[list[Item]]:
    """Before each part, `progress` is told the share that is done."""
    for first in range(0, len(items), size):
        if progress:
            progress(first / len(items))
        yield list(items[first : first + size])
