"""The records of a JSON Lines file or of a JSON array, one at a time, and their fields."""

import json
import re
from collections.abc import Container, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from typing import Any, Final, TypeVar

import orjson

from ner_engine.document import Document
from ner_engine.errors import InputError, Message
from ner_engine.formats import limits
from ner_engine.formats.common.reading import Reading, TooManyBadRecords, quote
from ner_engine.formats.fields.names import Numbered, Record, holds_regions
from ner_engine.formats.fields.nested import unwrap
from ner_engine.formats.files.source import Source
from ner_engine.formats.meta import own_meta
from ner_engine.formats.report import Report

T = TypeVar("T")

_KIND_NAMES: Final[dict[type, Message]] = {
    str: Message("a string"),
    list: Message("a list"),
    dict: Message("an object"),
}
_BETWEEN_VALUES: Final = re.compile(r"[\s,]*")
_OPEN_LIST: Final = re.compile(r'\{\s*"[^"]*"\s*:\s*\[\s*\n')
_NAN: Final = re.compile(r'("(?:[^"\\]|\\.)*+"?)|NaN')  # outside strings; json.dumps writes it
_WHOLE_LINE: Final = re.compile(r"^\{.*\}\s*$", re.MULTILINE)


def records(reading: Reading) -> Iterator[Numbered]:
    head = reading.source.head().lstrip()
    is_array = head.startswith("[") and not re.match(r'\[\s*"', head)
    is_indented = re.match(r"\{(?:.*\[)?\s*\n", head) and not _WHOLE_LINE.search(head)
    spread_out = is_array or is_indented or _OPEN_LIST.match(head)
    for line, value in _values(reading) if spread_out else _lines(reading):
        for record in unwrap(reading, line, value):
            yield line, record


def _lines(reading: Reading) -> Iterator[tuple[int, Any]]:
    for number, line in reading.source.lines():
        if not line or line.isspace():
            reading.note("blank-line", Message("the line is blank"), number)
            reading.report.counts["blank-line"] += line.count("\n")
            continue
        try:
            written = _NAN.sub(lambda found: found[1] or "null", line) if "NaN" in line else line
            yield number, orjson.loads(written.lstrip("\ufeff"))
        except orjson.JSONDecodeError as error:
            reading.reject(
                "json",
                Message(
                    "this is not JSON: %(detail)s, at column %(column)s",
                    detail=error.msg,
                    column=error.colno,
                ),
                number,
            )


def _values(reading: Reading) -> Iterator[tuple[int, Any]]:
    """The items of an array, or values that follow one another, without holding the file."""
    source, decoder = reading.source, json.JSONDecoder()
    chunks = source.chunks(None)
    buffer, position, line, in_array = "", 0, 1, False
    while True:
        start = _BETWEEN_VALUES.match(buffer, position).end()  # type: ignore[union-attr]
        line += buffer.count("\n", position, start)
        position = start
        if buffer.startswith("]" if in_array else "[", position):
            position, in_array = position + 1, not in_array
            continue
        try:
            value, end = decoder.raw_decode(buffer, position)
        except json.JSONDecodeError as error:
            rest = buffer[position:]
            more = "".join(islice(chunks, 1 + len(rest) // 2**16))
            if more and len(rest) <= limits.RECORD_CHARACTERS:
                buffer, position = rest + more, 0
                continue
            if not rest and not in_array:
                return
            cause = (
                Message("this is not JSON: %(detail)s", detail=error.msg)
                if rest
                else Message("the file ends before its last ]")
            )
            raise source.error(
                "json", cause, line + buffer.count("\n", position, error.pos)
            ) from None
        except (RecursionError, ValueError) as error:
            raise source.error(
                "json", Message("a value is too deeply nested or too long"), line
            ) from error
        with reading.record(line):
            yield line, storable(value)
        line += buffer.count("\n", position, end)
        position = end


def storable(value: T) -> T:
    """Return the value, or raise InputError if it could not be written out as JSON."""
    try:
        orjson.dumps([[[value]]])  # writers put it a few levels down
    except orjson.JSONEncodeError as error:
        raise InputError(
            "json", Message("the record cannot be stored: %(detail)s", detail=error)
        ) from error
    return value


def peek_records(source: Source, fields: Mapping[str, str] | None = None) -> Iterator[Record]:
    """The good records, for looking ahead. The reader meets the bad ones, and reports them."""
    with suppress(InputError, TooManyBadRecords):
        for _, record in records(Reading(replace(source), Report(), fields=fields or {})):
            yield record


def recognise(source: Source, fields: Mapping[str, str] | None = None) -> str:
    names = map(_format_of, islice(peek_records(source, fields), 200))
    return next(filter(None, names), "jsonl")


def _format_of(record: Record) -> str | None:
    if "layers" in record or ("spans" in record and "ner_tags" not in record):
        return "jsonl"
    if "wifaq_offsets" in record:
        return "doccano"
    if "tokens" in record and ("text" not in record or record.keys() & {"ner_tags", "tags", "ner"}):
        return "huggingface"
    if isinstance(record.get("data"), dict) or "annotation_id" in record:
        return "label-studio"
    if any(map(holds_regions, record.values())):
        return "label-studio"
    keys = ("label", "labels", "entities", "annotations")
    return "doccano" if any(isinstance(record.get(key), list) for key in keys) else None


def expect(value: object, kind: type[T], what: Message | str) -> T:
    if not isinstance(value, kind):
        found = Message("missing") if value is None else quote(value)
        kind_name = _KIND_NAMES[kind]
        raise InputError(
            "field",
            Message(
                "%(what)s must be %(kind_name)s, but is %(found)s",
                what=what,
                kind_name=kind_name,
                found=found,
            ),
        )
    return value


def objects(value: object, what: str) -> list[Record]:
    """A list of objects, which may be missing."""
    items = expect(value or [], list, what)
    return [expect(item, dict, Message("each item of %(what)s", what=what)) for item in items]


def identifier(value: object) -> str | None:
    if value is not None and type(value) not in (str, int):
        raise InputError(
            "field",
            Message("the id %(value)s is not a string or a whole number", value=quote(value)),
        )
    return None if value is None else str(value)


def wifaq_fields(document: Document) -> Record:
    """The id, split and metadata, under keys that another tool hands back untouched."""
    fields = {"wifaq_id": document.id, "wifaq_split": document.split, "meta": own_meta(document)}
    return {key: value for key, value in fields.items() if value}


def read_wifaq_fields(record: Record, own_keys: Container[str]) -> Record:
    """The reverse of `wifaq_fields`. Keys that are not the format's own are metadata too."""
    rest = {key: value for key, value in record.items() if key not in own_keys}
    name = rest.pop("id", None)
    name, split = rest.pop("wifaq_id", name), rest.pop("wifaq_split", None)
    if isinstance(rest.get("meta"), dict):
        inner = rest.pop("meta")
        rest |= inner
    return {"id": identifier(name), "split": split, "meta": storable(rest)}


def json_line(record: Record) -> bytes:
    return orjson.dumps(record, option=orjson.OPT_APPEND_NEWLINE | orjson.OPT_SERIALIZE_NUMPY)
