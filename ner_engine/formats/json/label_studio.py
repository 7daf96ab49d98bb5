"""Label Studio's JSON and JSON-MIN."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import filterfalse
from typing import IO, Final
from xml.sax.saxutils import quoteattr

from ner_engine.document import Document, Span
from ner_engine.errors import InputError, Message
from ner_engine.formats.common.attributes import from_text, read_attributes
from ner_engine.formats.common.reading import IGNORE, Reading, quote
from ner_engine.formats.common.writing import Writing
from ner_engine.formats.fields.leftovers import check_leftovers, looks_like
from ner_engine.formats.fields.shapes import read_records
from ner_engine.formats.fields.spans import Quoted, locate, quoted_span
from ner_engine.formats.json.records import (
    Record,
    expect,
    json_line,
    objects,
    peek_records,
    read_wifaq_fields,
    records,
    wifaq_fields,
)

# Label Studio refuses an annotation by a user whom it does not know, so the name travels here.
_ANNOTATOR_KEY: Final = "wifaq_annotator"
_OWN_KEY: Final = re.compile(r"wifaq_|(?:meta|annotator|created_at|updated_at)$")
_ATTRIBUTES_KEY: Final = "wifaq_attributes"
_CONTROLS: Final = {
    "choices": "choices",
    "textarea": "text",
    "rating": "rating",
    "number": "number",
}
_TASK_KEYS: Final = {"data", "meta", "annotations", "completions", "predictions", "drafts"}
_OWN_NAMES: Final = ("label", "text")  # of the tags in `labelling_config`
_ADDRESS: Final = re.compile(r"(?:\w+://|/data/)\S*")


def read(reading: Reading) -> Iterator[Document]:
    first = next(peek_records(reading.source, reading.fields), {})
    if not isinstance(first.get("data"), dict):  # JSON-MIN, a flat record for each annotation
        reading.fields = {_text_key(reading, first): "text", **reading.fields} if first else {}
        yield from read_records(reading, records(reading))
        return
    survey = cache(lambda: _survey(reading))
    for line, task in records(reading):
        with reading.record(line):
            yield _document(reading, line, task, survey)


def _survey(reading: Reading) -> tuple[int, bool]:
    """Count the file's annotators, and tell whether its predictions are to be read instead."""
    names: set[str | None] = set()
    has_predictions = False
    for task in peek_records(reading.source, reading.fields):
        annotations = task.get("annotations", task.get("completions"))
        if isinstance(annotations, list):
            names |= {_annotator(one) for one in annotations if isinstance(one, dict)}
        has_predictions = has_predictions or bool(_predictions(task))
    return len(names - {None}), has_predictions and (reading.predictions or not names)


def _predictions(task: Record) -> list[Record]:
    """Return the predictions that the task holds. An export may give only their ids."""
    listed = task.get("predictions")
    return [one for one in listed if isinstance(one, dict)] if isinstance(listed, list) else []


def _document(
    reading: Reading, line: int, task: Record, survey: Callable[[], tuple[int, bool]]
) -> Document:
    data = expect(task.get("data"), dict, '"data"')
    key = _text_key(reading, data)
    text, predictions = data[key], _predictions(task)
    fields = read_wifaq_fields({"id": task.get("id"), **data}, {key, _ATTRIBUTES_KEY})
    answers = dict(expect(data.get(_ATTRIBUTES_KEY) or {}, dict, f'"{_ATTRIBUTES_KEY}"'))
    role = reading.fields.get("predictions")
    predicted = role == "spans" or (
        not role and (reading.predictions or predictions) and survey()[1]
    )
    for name, value in data.items():
        reading.account(name, "text" if name == key else None, value)
    rest = {name: data[name] for name in data if name != key and not _OWN_KEY.match(name)}
    for name in task.keys() - _TASK_KEYS:
        if looks_like(task[name], text):
            reading.account(name, None, task[name])
            rest[name] = task[name]
    check_leftovers(reading, line, rest, text)
    if "predictions" in task:
        reading.account("predictions", "spans" if predicted else None, task["predictions"])
    for _ in expect(task.get("predictions") or [], list, '"predictions"')[
        bool(predicted and predictions) :
    ]:
        reading.note(
            "prediction", Message("a model's output; --field predictions=spans reads it"), line
        )
    if predicted:
        if predictions:
            reading.note("predicted", str(predictions[-1].get("model_version") or ""), line)
        found = _spans(reading, line, text, predictions[-1], is_model=True) if predictions else None
        fields["attributes"] = read_attributes(reading, line, answers)
        return reading.document(line, text, found, **fields)
    for _ in expect(task.get("drafts") or [], list, '"drafts"'):
        reading.note("unfinished", Message("a draft"), line)
    agreed: Sequence[Span] | None = None
    layers: dict[str, Sequence[Span]] = {}
    annotations = objects(task.get("annotations", task.get("completions")), '"annotations"')
    for annotation in annotations:
        name = _annotator(annotation)
        if annotation.get("was_cancelled") or annotation.get("skipped"):
            reading.note("unfinished", Message("skipped by %(name)s", name=name or "?"), line)
            continue
        is_agreed = len(annotations) == 1 or (annotation.get("ground_truth") and agreed is None)
        spans = _spans(reading, line, text, annotation, answers=answers if is_agreed else None)
        if annotation.get("result") and not any(map(_marks_text, annotation["result"])):
            continue  # work of another kind, such as a text's category, says nothing of entities
        if annotation.get("ground_truth") and agreed is None:
            agreed = spans
            if name is None:
                continue
        name = name or "unnamed"
        layers[f"{name} ({len(layers) + 1})" if name in layers else name] = spans
    is_lone = agreed is None and len(layers) == 1 and _ANNOTATOR_KEY not in annotations[0]
    if is_lone and survey()[0] <= 1:
        agreed = next(iter(layers.values()))
    if list(layers) == ["unnamed"] and agreed == layers["unnamed"]:
        layers = {}
    fields["attributes"] = read_attributes(reading, line, answers)
    return reading.document(line, text, agreed, layers=layers, **fields)


def _text_key(reading: Reading, data: Record) -> str:
    """Find the key of a task's text, which each project names as it likes."""
    keys = [
        key
        for key, value in data.items()
        if isinstance(value, str) and not _ADDRESS.fullmatch(value) and not _OWN_KEY.match(key)
    ]
    if chosen := [key for key in keys if reading.fields.get(key) == "text"]:
        return chosen[0]
    if not keys or ("text" in data and "text" not in keys):
        cause = Message(
            "the task holds no text, only %(values)s; export a project whose texts are inside "
            "its tasks",
            values=quote(", ".join(map(str, data.values()))),
        )
        raise InputError("field", cause)
    return "text" if "text" in keys else max(keys, key=lambda key: len(data[key]))


def _annotator(annotation: Record) -> str | None:
    who = annotation.get(_ANNOTATOR_KEY, annotation.get("completed_by"))
    if isinstance(who, dict):
        who = who.get("email") or who.get("id")
    return None if who in (None, "") else str(who)


def _marks_text(result: Record) -> bool:
    return result.get("type", "labels") in ("labels", "hypertextlabels", "paragraphlabels")


def _results_of(work: Record) -> list[Record]:
    """Return the results, with a taxonomy's leaves as the labels of a region that has no others."""
    results = objects(work.get("result"), '"result"')
    regions = [one.get("id") for one in results if _marks_text(one)]
    for one in results:
        match one.get("value"):
            case {"start": _, "taxonomy": list(paths)} if one.get("id") not in regions:
                leaves = [path[-1] for path in paths if path and isinstance(path, list)]
                one["type"], one["value"]["labels"] = "labels", leaves
            case {"start": _, "labels": _}:
                one["type"] = "labels"
    return results


def _is_wanted(reading: Reading, line: int, result: Record, labels: list[object]) -> bool:
    """Tell whether a result's set of labels is read. Of several sets, the user says which."""
    name = str(result.get("from_name"))
    if name in reading.fields and reading.choose(name, None, labels) == IGNORE:
        reading.leave(name, labels)
        return False
    seen: Record = reading.remember(_is_wanted, dict)
    seen.setdefault(name, labels)
    if len(seen) > 1 and (names := [one for one in seen if one not in reading.fields]):
        for one in names:
            reading.account(one, None, seen[one])
        raise reading.unsettled(names, "spans", line)
    return True


def _attributes(
    reading: Reading, line: int, results: list[Record], answers: Record | None
) -> dict[str, Record]:
    """Return what each region's controls hold, by its id, and put the text's own in `answers`."""
    regions: dict[str, Record] = {str(one.get("id")): {} for one in results if _marks_text(one)}
    for result in filterfalse(_marks_text, results):
        kind, value = str(result["type"]), result.get("value")
        owner = None
        if kind in _CONTROLS and isinstance(value, dict):
            owner = regions.get(str(result.get("id", ""))) if "start" in value else answers
        if owner is None or not isinstance(value, dict):
            note = "relation" if kind == "relation" else "other-annotation"
            reading.note(note, quote(kind), line)
            continue
        held = value.get(_CONTROLS[kind])
        held = held[0] if isinstance(held, list) and len(held) == 1 else held
        owner[str(result.get("from_name", kind))] = from_text(held) if type(held) is str else held
    return regions


def _spans(
    reading: Reading,
    line: int,
    text: str,
    work: Record,
    is_model: bool = False,
    answers: Record | None = None,
) -> Sequence[Span]:
    found: list[Quoted] = []
    results = _results_of(work)
    regions = _attributes(reading, line, results, answers)
    for result in filter(_marks_text, results):
        value = expect(result.get("value"), dict, '"value"')
        labels = expect(value.get(result.get("type", "labels")) or [], list, '"labels"')
        if labels and "from_name" in result and not _is_wanted(reading, line, result, labels):
            continue
        if not labels:
            reading.note("no-label", quote(value.get("text")), line)
        score = value.get("score", result.get("score", work.get("score"))) if is_model else None
        score = score if isinstance(score, int | float) and 0 <= score <= 1 else None
        place = (value.get("start"), value.get("end"))
        given = regions[str(result.get("id"))]
        attributes = read_attributes(reading, line, given)
        for label in labels:
            span, words = quoted_span(*place, label, value.get("text"), score)
            found.append((replace(span, attributes=attributes) if given else span, words))
    return locate(reading, line, text, found)


def write(documents: Iterable[Document], out: IO[bytes], writing: Writing) -> None:
    out.write(b"[\n")
    for index, document in enumerate(documents):
        annotations = [
            {"result": _results(document, spans, writing), _ANNOTATOR_KEY: name}
            for name, spans in document.layers.items()
        ]
        if document.states_spans:
            gold = {"result": _results(document, document.spans, writing), "ground_truth": True}
            annotations.insert(0, gold)  # type: ignore[arg-type]
        data = {"text": document.text, **wifaq_fields(document)}
        if document.attributes:
            data[_ATTRIBUTES_KEY] = dict(document.attributes)
        task = {"data": data, "annotations": annotations}
        out.write(b"," * bool(index) + json_line(task))
    out.write(b"]\n")


def _results(document: Document, spans: Iterable[Span], writing: Writing) -> list[Record]:
    """Write each span as a region, and each attribute as a text area on that region."""
    results = []
    for number, span in enumerate(spans, 1):
        words = document.text[span.start : span.end]
        held = writing.held_attributes(document, span, lambda name, _: name not in _OWN_NAMES)
        controls: list[tuple[str, str, Record]] = [
            ("label", "labels", {"text": words, "labels": [span.label]}),
            *((name, "textarea", {"text": [value]}) for name, value in held.items()),
        ]
        results += [
            {
                "id": f"r{number}",
                "from_name": name,
                "to_name": "text",
                "type": kind,
                "value": {"start": span.start, "end": span.end, **value},
            }
            for name, kind, value in controls
        ]
    return results


def labelling_config(labels: Iterable[str], attributes: Iterable[str] = ()) -> str:
    """The project set-up that the written tasks expect, given the names of spans' attributes."""
    rows = "".join(f"    <Label value={quoteattr(label)}/>\n" for label in labels)
    areas = "".join(
        f'  <TextArea name={name} placeholder={name} toName="text" perRegion="true"/>\n'
        for name in (quoteattr(name) for name in attributes if name not in _OWN_NAMES)
    )
    return (
        f'<View>\n  <Labels name="label" toName="text">\n{rows}  </Labels>\n{areas}'
        '  <View style="direction: rtl"><Text name="text" value="$text"/></View>\n</View>\n'
    )
