"""Offsets in other units than code points, and checking spans against the text that they quote."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Final
from unicodedata import normalize

from ner_engine.document import Span
from ner_engine.errors import InputError, Message
from ner_engine.formats.common.reading import Reading, describe, quote

CODE_POINTS: Final = "code-points"
UTF16: Final = "utf-16"
GRAPHEMES: Final = "graphemes"
UNITS: Final = (CODE_POINTS, UTF16, GRAPHEMES)

Convert = Callable[[int], int]

_TWO_UNITS: Final = re.compile("[\U00010000-\U0010ffff]")
_COMPOSING: Final = re.compile(r"[\u0300-\u036f\u0653-\u0655]")  # macOS may split them off
# Two characters from outside this class are never one grapheme.
_MAY_JOIN: Final = re.compile(r"[^\n -~\u00ab\u00bb\u060c\u061b\u061f\u0621-\u064a\u0660-\u066d]+")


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
            raise InputError(
                "span-range", Message("the UTF-16 offset %(unit)s is inside a character", unit=unit)
            )
        return unit - before


def converter(text: str, unit: str) -> Convert | None:
    """Return a converter from offsets in `unit` to code points, or None if they are the same."""
    if unit == UTF16:
        return Utf16(text).to_points if _TWO_UNITS.search(text) else None
    return _skipping(list(_joined(text))) if unit == GRAPHEMES else None


def _skipping(uncounted: list[int]) -> Convert | None:
    """Make a converter for offsets that do not count the characters at these positions."""
    counted_before = [position - index for index, position in enumerate(uncounted)]
    return (lambda offset: offset + bisect_right(counted_before, offset)) if uncounted else None


def _joined(text: str) -> Iterator[int]:
    """The positions of the characters that continue a grapheme."""
    import regex

    find_clusters = regex.compile(r"\X").finditer
    for run in _MAY_JOIN.finditer(text):
        for cluster in find_clusters(text, max(run.start() - 1, 0), run.end() + 1):
            yield from range(cluster.start() + 1, cluster.end())


def converted(spans: Sequence[Span], convert: Convert | None) -> Sequence[Span]:
    if convert is None:
        return spans
    return [replace(span, start=convert(span.start), end=convert(span.end)) for span in spans]


def same_words(first: str, second: str) -> bool:
    """Compare two texts but for white space and composition, which tools rewrite in quotes."""
    return first == second or normalize("NFC", first).split() == normalize("NFC", second).split()


def check_quotes(
    reading: Reading,
    text: str,
    spans: Sequence[Span],
    quotes: Sequence[str | None],
    line: int | None,
    lines: Sequence[int] = (),
    same: Callable[[str, str], bool] = same_words,
) -> Sequence[Span]:
    """The spans, counted in the way that makes every one hold the text quoted with it.

    `lines` gives each span's own line, where it has one.
    """

    def mismatches(candidates: Sequence[Span]) -> list[int]:
        return [
            index
            for index, (span, quoted) in enumerate(zip(candidates, quotes, strict=True))
            if quoted is not None and not same(text[max(span.start, 0) : span.end], quoted)
        ]

    wrong = mismatches(spans)
    if not wrong:
        return spans
    line_ends = [match.start() + 1 for match in re.finditer("\r\n", text)]
    composing = [match.start() for match in _COMPOSING.finditer(text)]
    countings: dict[Message, Convert | None] = {
        Message("they count UTF-16 units"): converter(text, UTF16),
        Message("they count a Windows line end as one character"): _skipping(line_ends),
        Message("they count a letter and its hamza or accent as one character"): _skipping(
            composing
        ),
    }
    if (reading.companion or reading.source).first_bytes(3) == "\ufeff".encode():
        countings[Message("they count the byte order mark")] = lambda offset: max(offset - 1, 0)
    for reason, convert in countings.items():
        try:
            moved = converted(spans, convert)
        except InputError:
            continue
        if not mismatches(moved):
            reading.note("offset-unit", reason, line)
            return moved
    span = spans[wrong[0]]
    cause = Message(
        "the span %(span)s says that it is %(words)s",
        span=describe(text, span),
        words=quote(quotes[wrong[0]]),
    )
    if len(wrong) > 1:
        cause = Message(
            "%(first)s, and %(count)s more spans differ too", first=cause, count=len(wrong) - 1
        )
    cause = Message("%(mismatch)s; was the text changed after annotation?", mismatch=cause)
    raise InputError("span-text", cause, line=lines[wrong[0]] if lines else line)


def to_offset(name: str, value: str) -> int:
    if not (value.isdecimal() and len(value) < 12):
        raise InputError(
            "span-range",
            Message("%(name)s=%(value)s is not an offset", name=name, value=quote(value)),
        )
    return int(value)
