"""Read a list of spans, in any of the shapes that tools and language models write."""

import re
import sys
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import zip_longest
from typing import Any, Final

import orjson

from ner_engine.document import NO_ATTRIBUTES, Remarks, Span
from ner_engine.errors import InputError, Message
from ner_engine.formats import limits
from ner_engine.formats.common.attributes import read_attributes
from ner_engine.formats.common.offsets import check_quotes, same_words
from ner_engine.formats.common.reading import Reading, quote
from ner_engine.formats.fields.leftovers import TWO_NUMBERS, numbers, split_names
from ner_engine.formats.fields.names import SPAN, Record, find_roles
from ner_engine.formats.tokens.tags import CAPITAL_LABEL, USUAL_LABEL
from ner_engine.tagging_scheme import OUTSIDE, clean_tag
from ner_engine.text.normalise import search_key

Quoted = tuple[Span, str | None]  # with the words that the file says it holds

_NO_OFFSET: Final = -1
_PLAIN_SPAN: Final = {"start", "end", "label"}  # the commonest keys, which need no look-up
_PIPELINE_TOKEN: Final = {"entity", "score", "index", "word"}
_REMARKS: Final = ("origin", "unsure", "comment")
_ORIGINS: Final = ("hand", "accepted", "edited")
_LABEL_AND_NAME: Final = re.compile(r"([A-Z_]+): (.+)")
_BARE_NAME: Final = re.compile(r"[^][{}()<>:=/]{1,300}")
_NAME_AND_LABEL: Final = re.compile(rf"({_BARE_NAME.pattern})[:=(]({_BARE_NAME.pattern})\)?")
_PIECE_MARKS: Final = re.compile(r"##|[▁\s]")


def make_span(start: Any, end: Any, label: Any, confidence: Any = None) -> Span:
    if type(start) is not int or type(end) is not int:
        start, end = _whole_number(start), _whole_number(end)
    if type(label) is int:
        label = str(label)
    if type(label) is not str or not label.strip():
        cause = Message("the span %(start)s-%(end)s has no label", start=start, end=end)
        raise InputError("label", cause)
    if isinstance(confidence, str):
        with suppress(ValueError):
            confidence = float(confidence) if confidence else None
    if confidence is not None and not (type(confidence) in (int, float) and 0 <= confidence <= 1):
        found = quote(confidence)
        cause = Message("the confidence %(confidence)s is not from 0 to 1", confidence=found)
        raise InputError("field", cause)
    return Span(start, end, sys.intern(label.strip()), confidence)  # one string for each class


def _whole_number(value: object) -> int:
    """Read an offset that a spreadsheet or a script has turned into a float or a string."""
    with suppress(ValueError):
        if (number := float(str(value))).is_integer() and abs(number) < 2**53:
            return int(number)
    found = Message("missing") if value in (None, "") else quote(value)
    cause = Message("an offset must be a whole number, but is %(found)s", found=found)
    raise InputError("span-range", cause)


def quoted_span(
    start: Any, end: Any, label: Any, words: Any, confidence: Any = None, length: Any = None
) -> Quoted:
    words = words if words and isinstance(words, str) else None
    if length not in (None, ""):
        end = _whole_number(start) + _whole_number(length)
    elif words and start in (None, "") and end in (None, ""):
        start = end = _NO_OFFSET
        if label in (None, ""):
            raise InputError("label", Message("%(name)s has no label", name=quote(words)))
    return make_span(start, end, label, confidence), words


def spans_in(reading: Reading, line: int, values: Record) -> list[Quoted]:
    """Read the spans of every field that has that role among a record's values."""
    given = (
        (name, items) for name, items in values.get("spans", {}).items() if items not in (None, "")
    )
    return [each for name, items in given for each in parse_spans(reading, line, name, items)]


def parse_spans(reading: Reading, line: int, name: str, items: Any) -> list[Quoted]:
    """Read the value of the field `name`, without looking at the text."""
    if isinstance(items, str):
        items = _from_string(items, name in reading.fields)
    if isinstance(items, dict) and _pairs_names_and_labels(items):
        items = list(items.items())
    if isinstance(items, dict) and all(isinstance(own, list) for own in items.values()):
        if "label" in find_roles(reading, items, SPAN, f"{name}.").values():
            # Hugging Face's datasets keep a list for each key of the spans.
            items = [dict(zip(items, row, strict=True)) for row in zip_longest(*items.values())]
        else:
            items = [_with_label(one, label) for label, own in items.items() for one in own]
    if not isinstance(items, list):
        cause = Message(
            "%(value)s is not a list of spans; correct it, or give --field %(name)s=ignore",
            value=quote(items),
            name=name,
        )
        raise InputError("field", cause)
    found: list[Quoted] = []
    is_usual = f"{name}.label" in reading.report.fields and not reading.fields
    has_lengths = reading.fields.get(f"{name}.end") == "length"
    for item in items:
        match item:
            case dict() if is_usual and item.keys() == _PLAIN_SPAN and type(item["label"]) is str:
                found.append((make_span(item["start"], item["end"], item["label"]), None))
            case [start, end, label] if has_lengths:
                found += _from_object(
                    reading, line, name, {"start": start, "end": end, "label": label}
                )
            case dict():
                found += _from_object(reading, line, name, item)
            case [start, end, label]:
                if type(start) is str and type(label) is int and not start.isdecimal():
                    label, start, end = item
                found.append((make_span(start, end, label), None))
            case [int(start), int(end), str(label), str(words)]:
                found.append(quoted_span(start, end, label, words))
            case [str(words), str(label)]:
                if USUAL_LABEL.fullmatch(words) and not USUAL_LABEL.fullmatch(label):
                    label, words = item
                found.append(quoted_span(None, None, label, words))
            case str() if named := _LABEL_AND_NAME.fullmatch(item):
                found.append(quoted_span(None, None, *named.groups()))
            case str() if name in reading.fields:  # the field is named for the class
                found.append(quoted_span(None, None, name, item))
            case _:
                cause = Message('%(item)s is not a span such as [4, 8, "PER"]', item=quote(item))
                raise InputError("field", cause)
    return found


def _from_string(written: str, may_be_bare: bool) -> Any:
    """Read spans that a language model or a person wrote out, or else return the string."""
    with suppress(orjson.JSONDecodeError):
        return orjson.loads(written.strip().removeprefix("```json").strip("`"))
    names = split_names(written)
    if TWO_NUMBERS.search(written):
        return written
    if all(pairs := list(map(_NAME_AND_LABEL.fullmatch, names))):  # in either order
        return [list(map(str.strip, pair.groups())) for pair in pairs if pair]
    are_bare = all(map(_BARE_NAME.fullmatch, names)) and not CAPITAL_LABEL.search(written)
    return names if may_be_bare and are_bare else written


def _pairs_names_and_labels(items: Record) -> bool:
    if not (items and all(isinstance(value, str) for value in items.values())):
        return False
    are_keys_known = all(USUAL_LABEL.fullmatch(key) or not key.isascii() for key in items)
    return are_keys_known or all(map(USUAL_LABEL.fullmatch, items.values()))


def _with_label(item: object, label: str) -> object:
    """Complete a name or a pair of offsets that is listed under its class."""
    match item:
        case str():
            return [item, label]
        case [int(start), int(end)]:
            return [start, end, label]
    return item


def _from_object(reading: Reading, line: int, name: str, item: Record) -> Iterator[Quoted]:
    keys, rest = reading.remember((name, *item), lambda: _find_keys(reading, line, name, item))
    label, start, end, length, words, confidence = map(item.get, keys)
    if item.get("answer") in ("reject", "ignore"):
        reading.note("rejected", f"{label} {start}-{end}", line)
        return
    if isinstance(start, list) and len(start) == 2:
        start, end = start
    if item.keys() >= _PIPELINE_TOKEN and not clean_tag(str(label)):  # its model has no prefixes
        label = f"I-{label}"
    remarks = _remarks(reading, line, item) if rest else None
    others = {key: item[key] for key in rest if key not in _REMARKS}
    attributes = read_attributes(reading, line, others) if others else NO_ATTRIBUTES
    for one in label if label and isinstance(label, list) else [label]:
        span, quoted = quoted_span(start, end, one, words, confidence, length)
        yield replace(span, remarks=remarks, attributes=attributes) if rest else span, quoted


def _find_keys(reading: Reading, line: int, name: str, item: Record) -> tuple[list[Any], list[str]]:
    """Return the key for each role of SPAN, and the keys that are left over."""
    roles = find_roles(reading, item, SPAN, f"{name}.")
    for key, value in item.items():
        reading.account(f"{name}.{key}", roles.get(key), value)
    keys = {role: key for key, role in roles.items()}
    rest = [key for key in item if key not in roles]
    open_keys = [key for key in rest if f"{name}.{key}" not in reading.fields]
    numeric = [key for key in open_keys if numbers([item[key]]) or isinstance(item[key], list)]
    wordy = [key for key in open_keys if key not in numeric]
    # "entity" holds the label in a pipeline's output, which has the name under "word".
    is_sure = "entity" in keys or not wordy or USUAL_LABEL.fullmatch(str(item.get("entity")))
    has_label = "label" in keys and (keys["label"] != "entity" or is_sure)
    has_end = keys.keys() & {"end", "length"} or isinstance(item.get(keys.get("start", "")), list)
    missing = {
        "start": "start" not in keys and numeric,
        "end": not has_end and numeric,
        "label": not has_label and (wordy or numeric),
        "entity": not keys.keys() & {"start", "entity"} and wordy,
    }
    for role, candidates in missing.items():
        if candidates:
            raise reading.unsettled([f"{name}.{key}" for key in candidates], role, line)
    return [keys.get(role) for role in SPAN], rest


def _remarks(reading: Reading, line: int, item: Record) -> Remarks | None:
    """Read a span's remarks. Other tools use these keys too, so odd values are only listed."""
    comment = item.get("comment")
    is_text = isinstance(comment, str) and "\0" not in comment
    usable = {
        "origin": item.get("origin") in _ORIGINS,
        "unsure": isinstance(item.get("unsure"), bool),
        "comment": is_text and len(str(comment)) <= limits.COMMENT_CHARACTERS,
    }
    kept = {}
    for key in filter(item.get, usable):
        if usable[key]:
            kept[key] = item[key]
        else:
            reading.note("attribute", f"{key} {quote(item[key])}", line)
    return Remarks(**kept) if kept else None


def locate(
    reading: Reading, line: int, text: str, found: Sequence[Quoted], lines: Sequence[int] = ()
) -> Sequence[Span]:
    """Check spans against the words that they quote, and place those that have no offsets."""
    if not any(words for _, words in found):
        return _join_pieces(text, [span for span, _ in found])
    names = [(span, words) for span, words in found if words and span.end == _NO_OFFSET]
    if names:
        others = [each for each in found if not (each[1] and each[0].end == _NO_OFFSET)]
        if all(span.label in text and words not in text for span, words in names):  # label first
            names = [(replace(span, label=words), span.label) for span, words in names]
        tags = {clean_tag(span.label) for span, _ in names}
        are_words = OUTSIDE in tags and None not in tags
        placed = _join_pieces(text, list(_place(reading, line, text, names)), are_words)
        return [*locate(reading, line, text, others), *placed]
    spans, quotes = zip(*found, strict=True)
    same = same_on_page if any(span.confidence is None for span in spans) else _same_to_a_model
    return _join_pieces(text, check_quotes(reading, text, spans, quotes, line, lines, same))


def same_on_page(piece: str, quoted: str) -> bool:
    """Compare a span with a quote in which Label Studio may have spelled out a line break."""
    return same_words(piece, quoted) or same_words(piece, re.sub(r"\\[nr]", " ", quoted))


def _same_to_a_model(piece: str, quoted: str) -> bool:
    """Compare a span with the words that a model rebuilt from its normalised word pieces."""
    first, second = (_PIECE_MARKS.sub("", search_key(words)) for words in (piece, quoted))
    return first == second or "[UNK]" in quoted or same_on_page(piece, quoted)


def _join_pieces(text: str, pieces: Sequence[Span], are_words: bool = False) -> Sequence[Span]:
    """Join spans whose labels are tags, as a pipeline gives them when it does not group them."""
    if not (are_words or all(map(_is_tagged_piece, pieces))):
        return [one for one in pieces if one.label != OUTSIDE or one.confidence is None]
    spans: list[Span] = []
    for piece in (piece for piece in pieces if piece.label[2:]):
        last, label = spans[-1] if spans else None, piece.label[2:]
        gap = text[last.end : piece.start] if last and last.label == label else "another"
        in_word = not gap and not text[piece.start : piece.end][:1].isspace()
        if last and (in_word or (not gap.strip() and piece.label[0] in "IMEL")):
            confidence = last.confidence and min(last.confidence, piece.confidence or 0)
            spans[-1] = Span(last.start, piece.end, label, confidence)
        else:
            spans.append(replace(piece, label=label))
    return spans


def _is_tagged_piece(span: Span) -> bool:
    """With no confidence only a usual label counts, since a class may be called E-Mail."""
    is_likely = span.confidence is not None or USUAL_LABEL.fullmatch(span.label[2:])
    return bool(is_likely and clean_tag(span.label))


def _place(reading: Reading, line: int, text: str, names: list[tuple[Span, str]]) -> Iterator[Span]:
    from ner_engine.text.placing import place_names

    places = place_names(text, [words for _, words in names])
    for (span, words), place in zip(names, places, strict=True):
        reading.note("placed" if place else "not-placed", f"{span.label} {quote(words)}", line)
        if place:
            yield replace(span, start=place[0], end=place[1])
