"""Tell what each record of a table or JSON file stands for, and read the records as that."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import chain, groupby, islice
from typing import Final

from ner_engine.document import Document
from ner_engine.errors import InputError, Message
from ner_engine.formats.common.reading import Reading, quote
from ner_engine.formats.fields.documents import (
    ToCodePoints,
    documents,
    span_rows,
)
from ner_engine.formats.fields.leftovers import encloses_words
from ner_engine.formats.fields.names import (
    BREAK,
    DOCUMENT,
    SPAN_ROW,
    TOKEN_LIST,
    TOKEN_ROW,
    Numbered,
    Record,
    Shape,
    by_role,
    find_roles,
)
from ner_engine.formats.fields.samples import (
    check_first_spans,
    check_for_classes,
    check_for_names,
    check_for_offsets,
    lists_of_metadata,
)
from ner_engine.formats.fields.spans import spans_in
from ner_engine.formats.fields.tokens import as_tags, token_lists, token_rows
from ner_engine.formats.files.corpus_file import CorpusFile
from ner_engine.formats.files.layers import merge_layers
from ner_engine.formats.json.prodigy import join_answers
from ner_engine.formats.tokens.sentences import to_documents
from ner_engine.formats.tokens.tags import ENTITY_TAG, PREFIXES, are_bare, are_chunks
from ner_engine.tagging_scheme import clean_tag

_SAMPLE: Final = 100  # records, from which the shape is told
_START_TIME: Final = re.compile(r"-?\d{4}-\d\d-\d\d_\d\d-\d\d-\d\d$")  # Prodigy's nameless sessions


def read_records(
    reading: Reading, records: Iterator[Numbered], convert: ToCodePoints | None = None
) -> Iterator[Document]:
    records = join_answers(reading, records)
    head = list(islice(records, _SAMPLE))
    first = [(line, record) for line, record in head if record]
    reading.fields = {**_sole_tags(reading.quiet(), [r for _, r in first]), **reading.fields}
    quiet = reading.quiet()
    has_token_objects = not reading.is_table and any(record is BREAK for _, record in head)
    shape = TOKEN_ROW if has_token_objects else _find_shape(quiet, [record for _, record in first])
    split = [(line, *by_role(quiet, record, shape)) for line, record in first]
    sample = [values for _, values, _ in split]
    for _, record in first[:3]:  # so that a refusal has samples to show
        by_role(reading, record, shape)
    if first and not any(values.keys() & {"text", "tokens"} for values in sample):
        cause = Message(
            'no "text" or "tokens" is among %(names)s; '
            "say which is which (--field NAME=text, tokens or records)",
            names=", ".join(map(quote, islice(first[0][1], 30))),
        )
        raise InputError("header", cause, line=1)
    check_for_offsets(reading, split)
    if shape is DOCUMENT:
        check_for_classes(reading, split)
        check_for_names(reading, split)

    def read(own: Iterable[Numbered]) -> Iterator[Document]:
        if shape is TOKEN_ROW or shape is TOKEN_LIST:
            sentences = token_rows if shape is TOKEN_ROW else token_lists
            return to_documents(reading, sentences(reading, own, sample))
        found = span_rows(reading, own) if shape is SPAN_ROW else documents(reading, own, convert)
        return check_first_spans(reading, found)

    rows = (each for each in chain(head, records) if each[1] is not BREAK or shape is TOKEN_ROW)
    if shape is DOCUMENT and (about := lists_of_metadata(reading, [r for _, r in first])):
        rows = ((n, {k: v for k, v in r.items() if v != [] or k not in about}) for n, r in rows)
    is_work = (
        any(r.keys() & {"spans", "tags"} for r in sample)
        or "annotation_id" in reading.report.fields
    )
    if shape is SPAN_ROW or not (is_work and any("annotator" in values for values in sample)):
        yield from read(rows)
        return
    people: list[str] = [""]

    def annotator(row: Numbered) -> str:
        if row[1]:
            name = str(by_role(quiet, row[1], shape)[0].get("annotator") or "").strip()
            people[0] = _START_TIME.sub("", name)
        return people[0]

    yield from _merge(reading, ((name, read(own)) for name, own in groupby(rows, annotator)))


def _merge(reading: Reading, work: Iterable[tuple[str, Iterable[Document]]]) -> Iterator[Document]:
    """Join annotators' records of the same text. If there is one annotator, theirs is agreed."""
    names: set[str] = set()

    def versions() -> Iterator[tuple[CorpusFile, Iterable[Document]]]:
        for name, own in work:
            for document in own:
                names.add(name if document.labelled else "")
                yield CorpusFile(reading.source, annotator=name or None), [document]

    for document in merge_layers(versions(), reading.report):
        if document.layers and not document.labelled and len(names - {""}) == 1:
            document = replace(document, spans=next(iter(document.layers.values())), labelled=True)
        yield document


def _sole_tags(reading: Reading, records: Sequence[Record]) -> dict[str, str]:
    """Give its role to a field of any name, if it alone holds nothing but tags such as B-PER.

    A field of nothing but B, I and O shares the role with the one that is named for classes.
    """
    values: dict[str, set[str]] = {}
    for record in records:
        if by_role(reading, record, TOKEN_LIST)[0].get("spans"):
            return {}
        for name, value in record.items():
            values.setdefault(name, set()).update(map(str.upper, as_tags(value) or ["O"]))
    for name, own in values.items():
        if "O" in own and own & {"B", "I"} and own - {"O"} <= PREFIXES:
            roles = find_roles(reading, dict.fromkeys(values.keys() - {name}, ""), TOKEN_ROW)
            return {one: "tags" for one in values if one == name or roles.get(one) == "tags"}
    if any("tags" in by_role(reading, one, TOKEN_LIST)[0] for one in records):
        return {}
    names = [
        name
        for name, own in values.items()
        if all(map(_is_tag, own)) and "O" in own and any(map(ENTITY_TAG.fullmatch, own))
    ]
    return {names[0]: "tags"} if len(names) == 1 and not are_chunks([*values[names[0]]]) else {}


def _find_shape(reading: Reading, records: Sequence[Record]) -> Shape:
    def seen_as(shape: Shape) -> list[Record]:
        return [by_role(reading, record, shape)[0] for record in records]

    whole = seen_as(DOCUMENT)
    has_spans = any(items for one in whole for items in one.get("spans", {}).values())
    cells = seen_as(SPAN_ROW)
    roles = {"end" if role == "length" else role for row in cells for role in row}
    roles &= {"text", "start", "end", "label", "entity"}
    has_names = roles == {"text", "label", "entity"} and not any(
        _is_tag(r.get("label")) for r in cells
    )
    if not has_spans and (has_names or roles >= {"start", "end", "label"}):
        return SPAN_ROW
    if any(_lists_tokens(reading, one) for one in seen_as(TOKEN_LIST)):
        return TOKEN_LIST
    rows = seen_as(TOKEN_ROW)
    words = [str(row.get("tokens", row.get("text", " "))).split() for row in rows]
    tagged = any(_is_tag(tag) for row in rows for tag in row.get("tags", {}).values())
    is_named = any("tokens" in row and "text" not in row for row in rows)
    # Single words with an O beside some, or a 0 beside most, have tags under some name.
    zeros = sum("0" in map(str, record.values()) for record in records)
    tagged = tagged or "tags" in reading.fields.values()
    tagged = tagged or any("O" in r.values() for r in records) or 2 * zeros > len(records) > 5
    if is_named or (tagged and sum(len(own) > 1 for own in words) * 2 < len(words)):
        return TOKEN_ROW
    return DOCUMENT


def _is_tag(value: object) -> bool:
    return clean_tag(str(value).strip()) is not None


def _lists_tokens(reading: Reading, record: Record) -> bool:
    """Tell whether a record is a list of tokens, with tags or with spans that count tokens."""
    tokens, text = record.get("tokens"), record.get("text")
    has_list = isinstance(tokens, list) or isinstance(text, list)
    for name, tags in record.get("tags", {}).items():
        own = as_tags(tags)
        if isinstance(tags, list) and tags and (has_list or any(map(_is_tag, tags))):
            return True
        is_chosen = name in reading.fields and len(own) == len(str(tokens or text).split())
        if own[1:] and (is_chosen or all(map(_is_tag, own)) or ("O" in own and are_bare(own))):
            return True
    is_gliner = "tokenized_text" in reading.report.fields and "ner" in record.get("spans", {})
    if is_gliner or not (isinstance(tokens, list) and isinstance(text, str)):
        return has_list
    with suppress(InputError):
        spans = [span for span, _ in spans_in(reading, 0, record)]
        fit_text = any(s.end > len(tokens) or encloses_words(text, s.start, s.end) for s in spans)
        return bool(spans) and min(s.start for s in spans) >= 0 and not fit_text
    return False
