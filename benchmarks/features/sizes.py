from enum import IntEnum
from typing import NamedTuple


class Size(IntEnum):
    """In words."""

    SMALL = 30_000
    MEDIUM = 800_000
    LARGE = 8_000_000


class Timing(NamedTuple):
    feature: str
    seconds: float
    limit: float | None = None  # seconds, at the medium size
    flat: bool = False  # it must cost the same at the large size
