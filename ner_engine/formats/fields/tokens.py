"""Read records that list a sentence's tokens, and rows that are each one token."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, pairwise
from typing import Any, Final

from ner_engine.errors import InputError, Message
from ner_engine.formats.common.reading import Reading
from ner_engine.formats.fields.leftovers import check_leftovers, numbers
from ner_engine.formats.fields.names import (
    TOKEN_LIST,
    TOKEN_ROW,
    Numbered,
    Record,
    by_role,
    plain_name,
)
from ner_engine.formats.fields.spans import parse_spans
from ner_engine.formats.json.records import expect, identifier
from ner_engine.formats.tokens.sentences import INVISIBLE, DocumentStart, Sentence
from ner_engine.formats.tokens.tags import (
    CAPITAL_LABEL,
    Row,
    Tags,
    are_bare,
    are_chunks,
    cut_long_run,
    levels_of,
)
from ner_engine.tagging_scheme import OUTSIDE, encode

_BROKEN_LIST: Final = re.compile(r"""\[(["']).*\1,""")
_OTHER_COLUMN: Final = re.compile(
    r"^[ux]?pos|^(?:lemma|feats|morph|lang|chunk|dep|head|misc)|id$|char$"
)


def as_list(value: Any) -> list[Any]:
    """Return a list as it is, and the words of a string."""
    is_spaced = isinstance(value, str) and not _BROKEN_LIST.search(value)
    return value.split() if is_spaced else expect(value, list, Message("a row's tokens or tags"))


def as_tags(value: Any) -> list[str]:
    """Return the tags in a list, or in a string that has spaces or commas between them."""
    if isinstance(value, list):
        return list(map(str, value))
    return re.findall(r"[^\s,[\]]+", str(value))  # a table leaves [5] as text


def _tags_for(reading: Reading, sample: list[str]) -> Tags:
    tags = Tags(reading, bare=are_bare([tag or OUTSIDE for tag in sample]))
    tags.find_outside(sample)
    return tags


def _columns(reading: Reading, line: int, rest: Record, is_tagged: bool) -> Record:
    """Check and name the leftover fields that have a value for each token."""
    for name, values in rest.items():
        cells = list(map(str, values))
        may_be_tags = any(map(CAPITAL_LABEL.fullmatch, cells)) or (
            any(cells) and not is_tagged and not _OTHER_COLUMN.search(plain_name(name))
        )
        if may_be_tags and name not in reading.fields:
            raise reading.unsettled([name], "tags", line)
        reading.leave(name, " ".join(cells).strip())
        if "chunk" not in name.lower() and not are_chunks(cells):
            check_leftovers(reading, line, {name: values if any(cells) else ""}, None)
    return {name.removesuffix("_tags").lower(): values for name, values in rest.items()}


def token_lists(
    reading: Reading, records: Iterable[Numbered], sample: Sequence[Record]
) -> Iterator[Sentence | DocumentStart]:
    given = (own for one in sample for own in one.get("tags", {}).values())
    tags = _tags_for(reading, [tag for own in given for tag in as_tags(own)])
    is_inclusive, current = _ends_are_inclusive(reading, sample), None
    for line, record in records:
        with reading.record(line):
            values, rest = by_role(reading, record, TOKEN_LIST)
            if values.get("tags") == {"ner": []}:  # GLiNER's sentence with no entities
                values["spans"] = values.pop("tags") | values.get("spans", {})
            if (name := identifier(values.get("document"))) != current:
                current = name
                yield DocumentStart(name)
            listed = as_list(values.get("tokens", values.get("text")))
            words = [expect(word, str, Message("a token")) for word in listed]
            layers = [
                _tag_list(reading, name, own, words) for name, own in values.get("tags", {}).items()
            ]
            for name, items in values.get("spans", {}).items():
                if layers and items and name not in reading.fields:
                    raise reading.unsettled([name], "spans", line)
                layers += _span_tags(reading, line, name, items, len(words), is_inclusive)
            aligned = {
                k: v for k, v in rest.items() if isinstance(v, list) and len(v) == len(words)
            }
            others = {name: value for name, value in rest.items() if name not in aligned}
            check_leftovers(reading, line, others, None)
            columns = _columns(reading, line, aligned, bool(layers))
            rows = [
                Row(
                    line,
                    word,
                    [own[i] for own in layers],
                    {k: str(v[i]) for k, v in columns.items()},
                )
                for i, word in enumerate(words)
            ]
            yield from tags.sentences(rows)
    tags.note_rare_labels()


def _tag_list(reading: Reading, name: str, written: Any, words: list[str]) -> list[str]:
    tags = as_tags(written)
    if len(tags) != len(words):
        cause = Message(
            "there are %(words)s tokens but %(tags)s tags; correct them, or give "
            "--field %(name)s=ignore",
            words=len(words),
            tags=len(tags),
            name=name,
        )
        raise InputError("field", cause)
    if number := next((t for t in tags if t.isdecimal() and t not in reading.label_map), None):
        cause = Message(
            "the tag %(number)s is a number, and the file does not name it; map each to "
            "its name, as in 0<TAB>O and 1<TAB>B-PER",
            number=number,
        )
        raise InputError("tag", cause)
    return tags


def _ends_are_inclusive(reading: Reading, sample: Sequence[Record]) -> bool:
    """Tell whether a span's end is its last token, as in GLiNER's `ner`, or the one after."""
    inclusive = False
    for record in sample:
        for name, items in record.get("spans", {}).items():
            for span, _ in parse_spans(reading.quiet(), 0, name, items):
                if span.end in (span.start, len(record.get("tokens", ()))):
                    return span.end == span.start
                inclusive = name == "ner" or "tokenized_text" in reading.report.fields
    return inclusive


def _span_tags(
    reading: Reading, line: int, name: str, items: Any, length: int, is_inclusive: bool
) -> list[list[str]]:
    """Turn spans that count tokens into a list of tags for each, the outermost first."""
    found = parse_spans(reading, line, name, items)
    entities = sorted(
        {(s.start, s.end + is_inclusive, s.label) for s, _ in found}, key=lambda e: (e[0], -e[1])
    )
    for start, end, _ in entities:
        if not 0 <= start < end <= length:
            cause = Message(
                "the span %(start)s-%(end)s is outside the %(length)s tokens",
                start=start,
                end=end - is_inclusive,
                length=length,
            )
            raise InputError("span-range", cause)
    return [encode(level, length) for level in levels_of(entities)]


def _cell(value: object) -> str:
    return "" if value is None else str(value).strip(INVISIBLE)


def _row_tags(row: Record) -> list[str]:
    return list(map(_cell, row.get("tags", {}).values()))


def _written_tokens(records: Iterable[Numbered]) -> Iterator[Numbered]:
    """Pass over the words of a multiword token, which Stanza lists after the tagged whole."""
    words = range(0)
    for line, record in records:
        match numbers(re.findall(r"[\d.]+", str(record.get("id")))):
            case [first, last]:
                words = range(first, last + 1)
                record = (
                    record | {"id": f"{first}-{last}"} if type(record["id"]) is list else record
                )
            case [number] if words and number == words[0]:
                words = words[1:]
                continue
            case _:
                words = range(0)
        yield line, record


def token_rows(
    reading: Reading, records: Iterable[Numbered], sample: Sequence[Record]
) -> Iterator[Sentence | DocumentStart]:
    tags = _tags_for(reading, [tag for row in sample for tag in _row_tags(row)])
    current = ""
    for (document, _), run in groupby(_placed(reading, records, sample), key=lambda pair: pair[0]):
        if document != current:
            yield DocumentStart(current := document)
        for rows in cut_long_run(reading, (row for _, row in run), lambda row: row):
            yield from tags.sentences(rows)
    tags.note_rare_labels()


def _placed(
    reading: Reading, records: Iterable[Numbered], sample: Sequence[Record]
) -> Iterator[tuple[tuple[str, int], Row]]:
    """Yield each token with its document, and a number that changes with its sentence.

    A sentence starts at a new sentence value, or else at a blank row or a restarting id.
    """
    ids = [str(row["id"]) for row in sample if "id" in row]
    id_is_sentence = any(second in ("", first) for first, second in pairwise(ids) if first)
    sentence, document, count = "", "", 0
    last_number: list[int] = []
    for line, record in _written_tokens(records):
        if not record:
            count += not any("sentence" in one for one in sample[:1])
            continue
        values, rest = by_role(reading, record, TOKEN_ROW)
        own_tags = _row_tags(values)
        row = {role: _cell(value) for role, value in values.items()}
        word = row.pop("tokens" if "tokens" in row else "text", "")
        named = row.get("sentence", row.get("text", row.get("id") if id_is_sentence else None))
        number = [] if named is not None else numbers([row.get("id")])
        count += named not in (None, "", sentence) or [] < number <= last_number
        sentence, document, last_number = named or sentence, row.get("document") or document, number
        cells = _columns(reading, line, {name: [rest[name]] for name in rest}, bool(own_tags))
        columns = {name: _cell(value) or "_" for name, (value,) in cells.items()}
        yield (document, count), Row(line, word, own_tags, columns)
