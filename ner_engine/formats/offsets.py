"""Offsets in other units than code points."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Final

from ner_engine.document import Span
from ner_engine.errors import InputError

CODE_POINTS: Final = "code-points"
UTF16: Final = "utf-16"
GRAPHEMES: Final = "graphemes"
UNITS: Final = (CODE_POINTS, UTF16, GRAPHEMES)
_TWO_UNITS: Final = re.compile("[\U00010000-\U0010ffff]")


class Utf16:
    """Converts the offsets of one text between code points and UTF-16 units."""

    def __init__(self, text: str) -> None:
        self._points = [match.start() for match in _TWO_UNITS.finditer(text)]
        self._units = [point + index for index, point in enumerate(self._points)]

    def to_units(self, point: int) -> int:
        return point + bisect_left(self._points, point)

    def to_points(self, unit: int) -> int:
        before = bisect_left(self._units, unit)
        if before and self._units[before - 1] + 1 == unit:
            raise InputError("span-range", f"the UTF-16 offset {unit} is inside a character")
        return unit - before


def to_code_points(text: str, spans: Sequence[Span], unit: str) -> Sequence[Span]:
    """The spans, counted in `unit`, as code points. Raises InputError if one cannot be."""
    if unit == UTF16 and _TWO_UNITS.search(text):
        convert = Utf16(text).to_points
        spans = [replace(span, start=convert(span.start), end=convert(span.end)) for span in spans]
    elif unit == GRAPHEMES:
        import regex

        starts = [match.start() for match in regex.finditer(r"\X", text)] + [len(text)]
        _check_inside(spans, len(starts) - 1)
        spans = [replace(span, start=starts[span.start], end=starts[span.end]) for span in spans]
    _check_inside(spans, len(text))
    return spans


def _check_inside(spans: Iterable[Span], length: int) -> None:
    for span in spans:
        if not 0 <= span.start < span.end <= length:
            cause = f"the span {span.start}-{span.end} is empty or outside the text of {length} characters"
            raise InputError("span-range", cause)
