"""Turn the rows of a table, whether CSV or XLSX, into records, and documents into rows."""

import ast
import re
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import chain, islice
from typing import Any, Final

import orjson

from ner_engine.document import Document
from ner_engine.errors import Message
from ner_engine.formats.common.reading import Reading, quote
from ner_engine.formats.fields.names import BREAK, Numbered
from ner_engine.formats.fields.shapes import read_records
from ner_engine.formats.meta import own_meta
from ner_engine.formats.tables.formulas import plain_cell, safe_cell
from ner_engine.formats.tables.header import TITLE_ROWS, column_names, column_role, find_header
from ner_engine.formats.tokens.sentences import INVISIBLE
from ner_engine.tagging_scheme import OUTSIDE

Cells = tuple[int, Sequence[str]]  # with the line or row that they are on

HEADER: Final = (
    "id",
    "text",
    "split",
    "meta",
    "annotator",
    "start",
    "end",
    "label",
    "entity",
    "attributes",
)
_NEVER_LISTS: Final = ("text", "id", "entity", "annotator")
# NumPy prints a list without commas.
_ITEM: Final = re.compile(r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+"|-?\d++""")
_PRINTED_ARRAY: Final = re.compile(rf"\[\s*+(?:(?:{_ITEM.pattern})[\s,]*+)++\]")


def read_table(reading: Reading, cells: Iterator[Cells]) -> Iterator[Document]:
    reading.is_table = True
    top = list(islice(cells, TITLE_ROWS))
    index, _ = find_header([row for _, row in top], reading.fields)
    for line, row in top[: max(index, 0)]:
        if title := " ".join(row).strip():
            reading.note("title-row", quote(title), line)
    header = top[index][1] if index >= 0 else [""] * max((len(row) for _, row in top), default=0)
    rows = (each for each in chain(top[index + 1 :], cells) if index < 0 or each[1] != header)
    return read_records(reading, _records(reading, header, rows))


def _records(reading: Reading, header: Sequence[str], rows: Iterable[Cells]) -> Iterator[Numbered]:
    names = column_names(header)
    may_be_list = [column_role(name, reading.fields) not in _NEVER_LISTS for name in names]
    for line, cells in rows:
        if not "".join(cells).strip(INVISIBLE):
            yield line, BREAK
        elif extra := "".join(cells[len(names) :]).strip():
            cause = Message(
                "%(cell)s is beyond the header's last column; is a cell missing quotes?",
                cell=quote(extra),
            )
            reading.reject("columns", cause, line)
        else:
            columns = zip(names, header, may_be_list, chain(cells, [""] * len(names)), strict=False)
            yield (
                line,
                {
                    name: cell and (_value(plain_cell(cell)) if is_parsed else plain_cell(cell))
                    for name, heading, is_parsed, cell in columns
                    if heading or cell or name in reading.fields
                },
            )


def _value(cell: str) -> Any:
    """Read a cell that holds a list or an object, as JSON, Python or NumPy writes one."""
    written = cell.strip()
    if written[:1] + written[-1:] not in ("[]", "{}") or re.fullmatch(r"\[\d+\]", written):
        return cell
    with suppress(orjson.JSONDecodeError):
        return orjson.loads(written)
    if _PRINTED_ARRAY.fullmatch(written):
        written = f"[{','.join(_ITEM.findall(written))}]"
    written = re.sub(r"(?<=\})\s+(?=\{')", ",", written)
    written = re.sub(r"\bnp\.\w+\(([^()]*)\)", r"\1", written)  # such as np.float32(0.9)
    faults = (ValueError, SyntaxError, TypeError, MemoryError, RecursionError)
    with suppress(*faults), warnings.catch_warnings(action="ignore"):
        return orjson.loads(orjson.dumps(ast.literal_eval(written)))
    return cell


def _as_json(values: Mapping[str, Any]) -> str:
    return orjson.dumps(dict(values)).decode() if values else ""


def table_rows(document: Document) -> list[list[str | int]]:
    """A row for the document, then one for each span. A lone O says that there are none."""
    name, text, meta = document.id or "", document.text, own_meta(document)
    rows: list[list[str | int]] = [
        [name, text, document.split or "", _as_json(meta), *[""] * 5, _as_json(document.attributes)]
    ]
    agreed = {"": document.spans} if document.states_spans else {}
    for annotator, spans in {**agreed, **document.layers}.items():
        owner = [name, "", "", "", annotator]
        rows += [
            [
                *owner,
                span.start,
                span.end,
                span.label,
                text[span.start : span.end],
                _as_json(span.attributes),
            ]
            for span in spans
        ] or [[*owner, "", "", OUTSIDE, "", ""]]
    return [list(map(safe_cell, row)) for row in rows]
