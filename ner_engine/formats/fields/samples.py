"""Judge a file's first records together, for misreadings that no single one would show."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain, islice, starmap
from typing import Any, Final

from ner_engine.document import Document, Span
from ner_engine.errors import InputError, Message
from ner_engine.formats.common.offsets import same_words
from ner_engine.formats.common.reading import METADATA, Reading, describe
from ner_engine.formats.fields.documents import refuse_span_row
from ner_engine.formats.fields.leftovers import has_offsets, numbers, split_names
from ner_engine.formats.fields.names import SYNONYMS, Record, plain_name
from ner_engine.formats.meta import origin

Sample = list[tuple[int, Record, Record]]  # each record's line, values by role, and leftovers
Cells = list[tuple[Any, str]]  # a field's values, each with its record's text

_FIRST_DOCUMENTS: Final = 10
_NAME_WORDS: Final = 6
_CLASS: Final = re.compile(r"\D{1,60}")
# Fields of news and posts that repeat words of the text without being annotation.
_ABOUT_THE_TEXT: Final = re.compile(
    "(?i:title|headline|summary|description|^lead|author|writer|source|url|keyword|hashtag|query"
    "|topic|city|country|^tags?$)|عنوان|ملخص|كاتب|مصدر|مفتاح|موضوع|مدينة|دولة"
)
_BEFORE_A_CLASS: Final = re.compile("[:=()]")
_LAST_LETTER: Final = re.compile(r"(?<=\w)\w\b")
_SECOND_LETTER: Final = re.compile(r"(?<=\b[^\Wوفبلك])\w")  # the first is no clitic
_INSIDE_A_WORD: Final = re.compile(r"(?<=\w)\w|(?<=\s)")


def check_for_classes(reading: Reading, sample: Sample) -> None:
    """Stop if each text is one word, and a leftover field sorts the words into a few classes."""
    if not sample[2:] or any(
        "spans" in v or " " in v.get("text", "").strip() for _, v, _ in sample
    ):
        return
    for name in (name for name in sample[0][2] if name not in reading.fields):
        cells = {str(rest.get(name)) for _, _, rest in sample}
        are_few = sample[5:] and len(cells) <= len(sample) / 2 and not numbers(cells)
        if len(cells) > 1 and (are_few or ("0" in cells and plain_name(name) in SYNONYMS["tags"])):
            raise reading.unsettled([name], "tags", sample[0][0])


def check_for_names(reading: Reading, sample: Sample) -> None:
    """Stop if a leftover field has names out of the text, beside their classes or other names."""
    if not sample or any("spans" in values for _, values, _ in sample):
        return
    columns: dict[str, Cells] = {}
    for _, values, rest in sample:
        for name in filter(rest.get, rest):
            if not (name in reading.fields or _ABOUT_THE_TEXT.search(name)):
                reading.account(name, None, rest[name])
                columns.setdefault(name, []).append((rest[name], values.get("text", "")))
    names = [name for name, cells in columns.items() if _are_names(cells)]
    classes = [
        name
        for name, cells in columns.items()
        if name not in names and all(_CLASS.fullmatch(str(cell)) for cell, _ in cells)
    ]
    line, _, rest = sample[0]
    chosen = {reading.fields.get(name): name for name in rest}
    if "entity" in chosen:
        raise reading.unsettled(
            classes or [chosen["entity"]], "label" if classes else "spans", line
        )
    if not names:
        return
    cells = columns[names[0]]
    if names[1:] or any(_has_classes(cell) for cell, _ in cells):
        raise reading.unsettled(names, "spans", line)
    has_row_for_each = len({(str(c), text) for c, text in cells}) > len({text for _, text in cells})
    if classes or "label" in chosen or has_row_for_each:
        raise reading.unsettled(names + classes, f"entity|label|spans|{METADATA}", line)


def _are_names(cells: Cells) -> bool:
    """Tell names from a few values, such as a paper's town, that many texts happen to mention."""
    is_varied = 5 * len({str(cell) for cell, _ in cells}) > len(cells) or _has_classes(cells[0][0])
    return is_varied and sum(starmap(_has_name, cells)) > 0.6 * len(cells)


def _has_name(cell: object, text: str) -> bool:
    """Tell whether a cell, or something listed in it, is a few words of the text."""
    if isinstance(cell, dict):  # its plain values are rather about the author, or the like
        cell = [*cell, *(part for part in cell.values() if isinstance(part, list))]
    if isinstance(cell, list):
        parts = ([*part.values()] if isinstance(part, dict) else part for part in cell)
        return any(_has_name(part, text) for part in parts)
    names = split_names(_BEFORE_A_CLASS.sub(",", cell)) if isinstance(cell, str) else []
    is_short = all(len(name.split()) <= _NAME_WORDS for name in names) and cell != text
    return is_short and not numbers(names) and any(name[2:] and name in text for name in names)


def _has_classes(cell: object) -> bool:
    first = cell[0] if isinstance(cell, list) else cell
    return isinstance(first, dict | list) or bool(_BEFORE_A_CLASS.search(str(first)))


def lists_of_metadata(reading: Reading, records: Sequence[Record]) -> set[str]:
    """Return the fields whose empty lists say nothing of entities, such as an article's tags."""
    firsts: dict[str, set[type]] = {}
    for record in records:
        for name in (name for name in record if isinstance(record[name], list)):
            firsts.setdefault(name, set()).update(map(type, record[name][:1]))
    return {
        name
        for name, kinds in firsts.items()
        if name not in reading.fields
        and (
            (kinds <= {str} and plain_name(name) in ("tags", "mentions"))
            or (kinds == {str} and plain_name(name) in ("label", "labels"))
        )
    }


def check_for_offsets(reading: Reading, sample: Sample) -> None:
    """Stop if leftover fields hold what look like a span's offsets in most of the rows."""
    text, votes = "", []
    for line, values, rest in sample:
        text = str(values.get("text") or text)
        open_fields = {name: rest[name] for name in rest if name not in reading.fields}
        parts = open_fields | {role: values[role] for role in values.keys() & {"label"}}
        is_placed = values.keys() & {"spans", "start", "tags"}
        if len(numbers(open_fields.values())) > 1 and not is_placed:
            votes.append((line, open_fields) if has_offsets(parts, text) else None)
    if 2 * votes.count(None) < len(votes):
        refuse_span_row(reading, *next(filter(None, votes)))


def check_first_spans(reading: Reading, found: Iterator[Document]) -> Iterator[Document]:
    """Stop if the first documents' spans have their own words for labels, or odd offsets."""
    head = list(islice(found, _FIRST_DOCUMENTS))
    spans = [(one.text, s) for one in head for s in chain(one.spans, *one.layers.values())]
    quoting = [(text, s) for text, s in spans if same_words(text[s.start : s.end], s.label)]
    if 2 * len(quoting) > len(spans):
        cause = Message(
            "spans such as %(span)s have their own words in place of a label; add the labels, "
            "or say which class each word stands for (--map)",
            span=describe(*quoting[0]),
        )
        raise InputError("label", cause, *origin(head[0]))
    if not reading.offsets and (fault := _fault_in_offsets(spans)):
        raise InputError("offset-unit", fault, *origin(head[0]))
    yield from chain(head, found)


def _fault_in_offsets(spans: list[tuple[str, Span]]) -> Message | None:
    if spans[3:] and all(_LAST_LETTER.match(text, span.end) for text, span in spans):
        return Message(
            "each span stops a letter short, as %(span)s does; add 1 to each end, or read "
            "them as they are (--offsets code-points)",
            span=describe(*spans[0]),
        )
    late = [(text, span) for text, span in spans if _SECOND_LETTER.match(text, span.start)]
    if (
        spans[3:]
        and late
        and all(text[span.start - 1 : span.start].isalpha() for text, span in spans)
    ):
        return Message(
            "each span starts a letter late, as %(span)s does; count from 0, or read "
            "them as they are (--offsets code-points)",
            span=describe(*late[0]),
        )
    cut = [(text, span) for text, span in spans if _INSIDE_A_WORD.match(text, span.end)]
    if len(cut) > max(len(spans) / 2, 1) and all(s.end <= len(t.split()) for t, s in spans):
        return Message(
            "the offsets seem to count words, since %(span)s cuts one; add the list of tokens, "
            "or read them as they are (--offsets code-points)",
            span=describe(*cut[0]),
        )
    return None
