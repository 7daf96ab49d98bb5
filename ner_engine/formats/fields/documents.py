"""Read records that are whole documents, and rows that are each a span of one."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any, Final

from ner_engine.document import Document, Range, Span
from ner_engine.errors import InputError, Message
from ner_engine.formats.common.attributes import LINK, read_attributes
from ner_engine.formats.common.offsets import check_quotes
from ner_engine.formats.common.reading import Reading, quote
from ner_engine.formats.fields.leftovers import (
    check_leftovers,
    check_meta,
    is_labelled_name,
    looks_like,
    numbers,
)
from ner_engine.formats.fields.names import (
    DOCUMENT,
    SPAN,
    SPAN_ROW,
    Numbered,
    Record,
    by_role,
    plain_name,
)
from ner_engine.formats.fields.spans import Quoted, locate, parse_spans, quoted_span, spans_in
from ner_engine.formats.json.records import expect, identifier, storable
from ner_engine.formats.subtypes import SUBTYPE, split_label
from ner_engine.formats.texts.inline import read_markup
from ner_engine.formats.tokens.sentences import INVISIBLE, place_words
from ner_engine.tagging_scheme import OUTSIDE

# Converts a record's spans to code points, given its line, the record and its text.
ToCodePoints = Callable[[int, Record, str, Sequence[Span]], Sequence[Span]]

_USUAL_ATTRIBUTES: Final = (SUBTYPE, LINK, "value", "unit")
_LEFT_OUT: Final = {
    "relations": "relation",
    "Comments": "attribute",
    "cats": "other-annotation",
    "versions": "other-annotation",  # what a reviewer in Prodigy chose from
}


def documents(
    reading: Reading, records: Iterable[Numbered], convert: ToCodePoints | None = None
) -> Iterator[Document]:
    for line, record in records:
        with reading.record(line):
            document = to_document(reading, line, record, convert)
            if not (document.labelled or document.layers or document.tokens):
                text, spans = read_markup(reading, document.text, line)
                if spans:
                    marked = reading.document(line, text, spans)
                    document = replace(document, text=text, spans=marked.spans, labelled=True)
            yield document


def to_document(
    reading: Reading, line: int, record: Record, convert: ToCodePoints | None = None
) -> Document:
    values, rest = by_role(reading, record, DOCUMENT)
    text = expect(values.get("text", record.get("text")), str, '"text"')
    for key in _LEFT_OUT.keys() & rest.keys():
        for item in rest.pop(key) if isinstance(rest[key], list) else ():
            reading.note(_LEFT_OUT[key], f"{key} {quote(item)}", line)
    check_leftovers(reading, line, rest, text)
    if not values.keys() & {"spans", "layers"}:
        check_meta(reading, line, values.get("meta", {}), text)
    given = any(items not in (None, "") for items in values.get("spans", {}).values())
    found = spans_in(reading, line, values)
    spans = locate(reading, line, text, found)
    if convert and not any(words for _, words in found):
        spans = convert(line, record, text, spans)
    if any(span.attributes for span in spans):
        spans = check_quotes(
            reading, text, spans, [_shifted_quote(text, span) for span in spans], line
        )
    if not given and rest and is_labelled_name(list(rest.values()), text):
        refuse_span_row(reading, line, rest)
    tokens = _tokens(reading, line, text, values.get("tokens"), has_spans=given)
    if reading.is_table and not given and tokens is None:  # there are no offsets to honour
        text = text.replace("\r\n", "\n").replace("\r", "\n").strip()
    return reading.document(
        line,
        text,
        spans if _is_annotated(reading, line, record, given, bool(found)) else None,
        layers={
            name: locate(reading, line, text, parse_spans(reading, line, "layers", items))
            for name, items in values.get("layers", {}).items()
        },
        tokens=tokens,
        sentences=_ranges(text, values.get("sentences"), '"sentences"'),
        columns=_columns(values.get("columns", {}), len(tokens or ())),
        attributes=read_attributes(reading, line, values.get("attributes", {})),
        covers=_covers(reading, values.get("covers")),
        **_about(reading, record, values, rest),
    )


def _shifted_quote(text: str, span: Span) -> str | None:
    """Return an attribute that is the span's words under another name, but for a small shift."""
    near, length = text[max(span.start - 2, 0) : span.end + 2], span.end - span.start
    values = (value for value in span.attributes.values() if isinstance(value, str))
    return next((value for value in values if len(value) == length > 2 and value in near), None)


def refuse_span_row(reading: Reading, line: int, rest: Record) -> None:
    """Stop at leftover fields that together look like a span, unless the user settled them."""
    if names := [name for name in rest if name not in reading.fields and rest[name] != ""]:
        raise reading.unsettled(names, "start|end|label|entity", line)


def _is_annotated(reading: Reading, line: int, record: Record, stated: bool, marked: bool) -> bool:
    """Tell whether someone finished the text, by the signs that each tool leaves."""
    if record.get("answer") in ("reject", "ignore"):  # Prodigy
        reading.note(
            "unfinished", Message("the answer is %(answer)s", answer=record["answer"]), line
        )
        return False
    if record.get("answer") == "accept":
        return stated or record.get("_view_id") in ("ner_manual", "spans_manual")
    is_export = "Comments" in record or "annotation_approver" in record  # doccano
    if is_export and not (marked or reading.is_member or record.get("annotation_approver")):
        reading.note(
            "unfinished", Message("nothing is marked, so it may never have been opened"), line
        )
        return False
    return stated or record.get("annotation_id") not in (None, "")  # Label Studio


def _about(reading: Reading, record: Record, values: Record, rest: Record) -> Record:
    """Return the id, the split and the metadata, which the leftover fields join."""
    name = record.get("wifaq_id") or values.get("id")
    if values.get("annotator") and "spans" not in values and "annotation_id" not in record:
        rest = rest | {"annotator": values["annotator"]}
    if reading.is_table:
        name = name and str(name).strip()
        rest = {key: v.strip() if isinstance(v, str) else v for key, v in rest.items() if v != ""}
    meta = storable(rest | values.get("meta", {}))
    return {"id": identifier(name) or None, "split": values.get("split"), "meta": meta}


def _tokens(
    reading: Reading, line: int, text: str, items: Any, has_spans: bool
) -> list[Range] | None:
    if items and isinstance(items[0], str):
        places = place_words([str(word) for word in items], text)
        if places is None:
            reading.note("other-annotation", Message("tokens that do not spell the text"), line)
        return places
    if items and all(isinstance(item, dict) for item in items):
        if not has_spans and any(looks_like(v, text) for item in items for v in item.values()):
            raise reading.unsettled(["tokens"], "tags", line)
        items = [(item.get("start"), item.get("end")) for item in items]
        return [(a, b) for a, b in _ranges(text, items, '"tokens"') or () if text[a:b].strip()]
    return _ranges(text, items, '"tokens"')


def _covers(reading: Reading, labels: object) -> frozenset[str] | None:
    if labels is None:
        return None
    named = (
        expect(label, str, Message('a class in "covers"'))
        for label in expect(labels, list, '"covers"')
    )
    mapped = (reading.label_map.get(label, label) for label in named)
    if reading.subtypes is None:
        return frozenset(mapped)
    return frozenset(split_label(label, reading.subtypes)[0] for label in mapped)


def _ranges(text: str, items: Any, what: str) -> list[Range] | None:
    if items is None:
        return None
    cause = Message(
        "%(what)s must be [start, end] pairs inside the text, in order and not overlapping",
        what=what,
    )
    try:
        ranges = [(start, end) for start, end in items]
    except (TypeError, ValueError):
        raise InputError("field", cause) from None
    reached = 0
    for start, end in ranges:
        if type(start) is not int or type(end) is not int or not reached <= start < end:
            raise InputError("field", cause)
        reached = end
    if reached > len(text):
        raise InputError("field", cause)
    return ranges


def _columns(columns: object, length: int) -> dict[str, list[str]]:
    checked = expect(columns, dict, '"columns"')
    for name, values in checked.items():
        if type(values) is not list or len(values) != length or set(map(type, values)) - {str}:
            raise InputError(
                "field",
                Message("the column %(name)s must have a string for each token", name=quote(name)),
            )
    return checked


def span_rows(reading: Reading, records: Iterable[Numbered]) -> Iterator[Document]:
    """Group the rows by document. A span's row repeats the text above, or leaves it blank."""
    group: list[tuple[int, Record, Record]] = []
    for line, record in records:
        row, rest = by_role(reading, record, SPAN_ROW)
        first = group[0][1] if group else {}
        repeats = (row.get("start", row.get("entity")) != "") and row.get("text") == first.get(
            "text"
        )
        continues = row.get("id") in ("", first.get("id")) and (repeats or not _cell(row, "text"))
        if group and not continues:
            yield from _from_rows(reading, group)
            group = []
        group.append((line, row, rest))
    yield from _from_rows(reading, group) if group else ()


def _cell(row: Record, role: str) -> str:
    return "" if row.get(role) is None else str(row[role]).strip(INVISIBLE)


def _span_columns(rows: list[tuple[int, Record, Record]]) -> set[str]:
    """Return the leftover columns that have an attribute's usual name, or differ between rows."""
    top = rows[0][2]
    return {
        name
        for _, row, rest in rows
        for name, value in rest.items()
        if value != ""
        and _cell(row, "label")
        and (plain_name(name) in _USUAL_ATTRIBUTES or value != top.get(name))
    }


def _attribute(column: str, cell: Any) -> tuple[str, Any]:
    name = plain_name(column) if plain_name(column) in _USUAL_ATTRIBUTES else column
    return name, cell.strip(INVISIBLE) if isinstance(cell, str) else cell


def _from_rows(reading: Reading, rows: list[tuple[int, Record, Record]]) -> Iterator[Document]:
    top, first, meta = rows[0]
    text, bad_before = str(first.get("text") or ""), reading.report.bad_count
    of_spans = _span_columns(rows)
    top_is_span = bool(_cell(first, "label"))
    if top_is_span:
        meta = {name: value for name, value in meta.items() if name not in of_spans}
    by_annotator: dict[str, dict[int, Quoted]] = {}
    for index, (line, row, rest) in enumerate(rows):
        rest = {name: value for name, value in rest.items() if value != ""}
        with reading.record(line):
            if rest:
                check_leftovers(reading, line, rest, text)
            label, start, end, length, words, confidence = (_cell(row, role) for role in SPAN)
            if rest and not (start or words):  # a row with no span has nowhere to keep them
                for name in (name for name in rest if rest[name] != meta.get(name)):
                    reading.note("attribute", f"{name} {quote(rest[name])}", line)
            if not (start or end or label or words):
                continue
            if not text:
                cause = Message("the span has no text, in its own row or the rows above")
                raise InputError("field", cause)
            around = [n for n in rest if n not in reading.fields and text in str(rest[n])]
            if around and max(numbers([start, end]), default=0) > len(
                text
            ):  # "text" is the entity's
                raise reading.unsettled(around, "text", line)
            own = by_annotator.setdefault(_cell(row, "annotator"), {})
            if start or label.upper() != OUTSIDE:
                span, quoted = quoted_span(start, end, label, words, confidence, length)
                if label == text[span.start : span.end]:  # "entity" is not the label here
                    refuse_span_row(reading, line, rest)
                given = dict(_attribute(name, rest[name]) for name in rest if name in of_spans)
                if given := given | row.get("attributes", {}):
                    span = replace(span, attributes=read_attributes(reading, line, given))
                own[index] = span, quoted
    if reading.report.bad_count == bad_before:
        with reading.record(top):
            layers = {
                name: locate(reading, top, text, list(own.values()), [rows[i][0] for i in own])
                for name, own in by_annotator.items()
            }
            about = _about(reading, {}, first | {"annotator": None}, meta)
            if not top_is_span:
                about["attributes"] = read_attributes(reading, top, first.get("attributes", {}))
            yield reading.document(top, text, layers.pop("", None), layers=layers, **about)
