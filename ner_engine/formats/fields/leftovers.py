"""Stop a reading that would leave annotation behind in a column or key that has no role."""

import re
from collections.abc import Iterable
from itertools import combinations, pairwise
from typing import Any, Final

from ner_engine.errors import Message
from ner_engine.formats.common.reading import Reading, quote
from ner_engine.formats.fields.names import SYNONYMS, Record, is_tweet_markup, plain_name
from ner_engine.formats.tokens.tags import CAPITAL_LABEL, ENTITY_TAG, USUAL_LABEL
from ner_engine.tagging_scheme import OUTSIDE

_WRITTEN_SPANS: Final = re.compile(
    rf"""\[\s*(?:\{{\s*["']|[(\[]\s*\d+\s*,)|\{{\s*["'](?:{USUAL_LABEL.pattern})["']\s*:\s*\["""
)
TWO_NUMBERS: Final = re.compile(r"\b\d{1,6}\W{1,2}\d{1,6}\b")
_OFFSET_NAMES: Final = frozenset(SYNONYMS["start"] + SYNONYMS["end"])
_LIST_OF_NAMES: Final = re.compile(
    r"persons?|people|locations|places|organi[sz]ations|orgs|names|(?:ال)?(?:[أا]شخاص|[أا]ماكن|منظمات)"
)
_BRACKETED_LABEL: Final = re.compile(rf"[<(\[](?:{USUAL_LABEL.pattern})[>)\]]")
_LABEL_KEY: Final = re.compile(r"(?i:type|class|label|kind|category)$")
_BETWEEN_NAMES: Final = re.compile("[,;|،؛\n]")
_MOST_PARTS: Final = 20  # of one span
_DEEPEST: Final = 8


def check_leftovers(reading: Reading, line: int, rest: Record, text: str | None) -> None:
    """List the fields that are left over. `text` is None where offsets would count tokens."""
    for name, value in rest.items():
        chosen = reading.fields.get(name)
        if chosen in ("tags", "spans") and value:
            cause = Message(
                "%(value)s cannot be read as %(role)s here; rewrite it, or give "
                "--field %(name)s=ignore",
                value=quote(value),
                role=chosen,
                name=name,
            )
            raise reading.unsettled([name], chosen, line, cause)
        if not chosen and (role := looks_like(value, text) or _written_out(name, rest, text)):
            raise reading.unsettled([name], role, line)
        reading.leave(name, value)


def check_meta(reading: Reading, line: int, meta: Record, text: str) -> None:
    """Stop at annotation that a record with no spans keeps among its metadata."""
    for name, value in meta.items():
        if looks_like(value, text):
            cause = Message(
                "%(name)s in the metadata looks like annotation; move it beside the text, or "
                "leave the metadata out (--field meta=ignore)",
                name=quote(name),
            )
            raise reading.unsettled(["meta"], "spans", line, cause)


def _written_out(name: str, rest: Record, text: str | None) -> str | None:
    """Return tags or spans for a field that holds those in a notation of its own."""
    if not (text and rest[name]):
        return None
    written = str(rest[name])
    parts = re.findall(r"\w+", written)
    if "0" in parts and len(parts) == len(numbers(parts)) == len(text.split()) > 3:
        return "tags"
    if parts.count(OUTSIDE) > max(len(parts) / 4, 1):
        return "tags"
    has_names = _LIST_OF_NAMES.fullmatch(plain_name(name)) or _BRACKETED_LABEL.search(written)
    if has_names and any(part in text for part in parts if part[2:] and part.isalpha()):
        return "spans"
    if written == "MISC" or not CAPITAL_LABEL.search(f"{name} {written}"):  # also a topic
        return None
    if OUTSIDE in parts:
        return "tags"
    words = re.findall(r"[^\W\d]{3,}", str([*rest.values()]))
    is_placed = TWO_NUMBERS.search(written) or not set(text.split()).isdisjoint(words)
    role = "label" if CAPITAL_LABEL.fullmatch(written) else "spans"
    return role if is_placed else None


def looks_like(value: Any, text: str | None, depth: int = 0) -> str | None:
    """Return tags or spans if the value, or anything in it, has the look of those."""
    if isinstance(value, str):
        if ENTITY_TAG.fullmatch(value):
            return "tags"
        return "spans" if _WRITTEN_SPANS.match(value.removeprefix("```json").lstrip()) else None
    if not isinstance(value, list | dict) or depth == _DEEPEST:
        return None
    if isinstance(value, dict):
        value = {key: part for key, part in value.items() if not is_tweet_markup(key, part)}
    parts = list(value.values()) if isinstance(value, dict) else value
    if isinstance(value, list) and OUTSIDE in value and _has_label(value):
        return "tags"
    match value:
        case [int(), int(), str()] | [str(), int(), int()]:
            return "spans"
        case [dict(first), *_] if text and any(map(_LABEL_KEY.search, map(str, first))):
            if any(isinstance(p, str) and p[2:] and p in text[:-1] for p in first.values()):
                return "spans"  # names, with labels of any kind
        case dict() if text and any(
            key in text and value[key] for key in value if not key.isascii()
        ):
            if _has_label(parts) or all(isinstance(part, list) for part in parts):
                return "spans"  # names, each with its label or its places
        case dict() if _has_label(value) and any(isinstance(part, list) for part in parts):
            return "spans"
    if len(parts) <= _MOST_PARTS and (is_labelled_name(parts, text) or has_offsets(value, text)):
        return "spans"
    return next(filter(None, (looks_like(part, text, depth + 1) for part in parts)), None)


def _has_label(parts: Iterable[object]) -> bool:
    return any(isinstance(part, str) and USUAL_LABEL.fullmatch(part) for part in parts)


def is_labelled_name(parts: list[Any], text: str | None) -> bool:
    """Tell whether a usual label stands beside two numbers or a piece of the text."""
    quotes = (p for p in parts if isinstance(p, str) and p[1:] and p in (text or ""))
    return _has_label(parts) and (len(numbers(parts)) > 1 or any(quotes))


def has_offsets(value: list[Any] | Record, text: str | None) -> bool:
    """Tell whether, beside a string, two numbers are named as offsets or enclose whole words."""
    parts = list(value.values()) if isinstance(value, dict) else value
    if not any(isinstance(part, str) and part and not part.isdecimal() for part in parts):
        return False
    is_named = isinstance(value, dict) and not _OFFSET_NAMES.isdisjoint(map(plain_name, value))
    found = numbers(parts)[:_MOST_PARTS]
    with_lengths = [(start, start + length) for start, length in pairwise(found) if length]
    return any(
        text is None or (end <= len(text) and (is_named or encloses_words(text, start, end)))
        for start, end in (*combinations(sorted(set(found)), 2), *with_lengths)
    )


def encloses_words(text: str, start: int, end: int) -> bool:
    inside, around = text[start:end], text[max(start - 1, 0) : start] + text[end : end + 1]
    return inside[:1].isalnum() and inside == inside.rstrip() and not any(map(str.isalnum, around))


def split_names(cell: str) -> list[str]:
    return list(filter(None, map(str.strip, _BETWEEN_NAMES.split(cell))))


def numbers(parts: Iterable[object]) -> list[int]:
    written = (str(part).removesuffix(".0") for part in parts if type(part) in (int, float, str))
    return [int(part) for part in written if len(part) < 8 and part.isdecimal()]
