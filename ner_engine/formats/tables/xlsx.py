"""Excel workbooks. Each sheet is a table."""

import re
import warnings
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import datetime, time
from itertools import chain, islice
from typing import IO, Any, Final

from openpyxl import Workbook, load_workbook

from ner_engine.document import Document
from ner_engine.errors import Message
from ner_engine.formats.common.reading import Reading, quote
from ner_engine.formats.common.writing import Writing
from ner_engine.formats.fields.leftovers import looks_like
from ner_engine.formats.files.source import Source
from ner_engine.formats.tables.header import TITLE_ROWS, find_header
from ner_engine.formats.tables.rows import HEADER, Cells, read_table, table_rows

_CELL_UNITS: Final = 32_767
_SHEET_ROWS: Final = 1_048_576
_USUAL_COLUMNS: Final = 64
# Excel writes _x000D_ for a character that XML would lose, and openpyxl leaves that to us.
_ESCAPED: Final = re.compile(r"_x(00[01][0-9A-F]|005F|FFF[EF])_", re.IGNORECASE)
_NEEDS_ESCAPE: Final = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4})")


def read(reading: Reading) -> Iterator[Document]:
    with reading.source.open() as stream:
        sheets = []
        for title, cells in open_sheets(reading.source, stream):
            top = list(islice(cells, TITLE_ROWS))
            if any(map(any, rows := [row for _, row in top])):
                is_table = find_header(rows, reading.fields)[1] or looks_like(rows, "")
                sheets.append((title, chain(top, cells), is_table))
        for title, cells, is_table in sheets:
            if is_table or not any(other for *_, other in sheets):
                yield from read_table(reading, cells)
            else:
                reading.note(
                    "skipped-file",
                    Message("the sheet %(name)s has no header row", name=quote(title)),
                )


def open_sheets(source: Source, stream: IO[bytes]) -> list[tuple[str, Iterator[Cells]]]:
    """Return each sheet's name and rows."""
    with source.reporting(Exception), warnings.catch_warnings(action="ignore"):  # about styles
        sheets = load_workbook(stream, read_only=True, data_only=True).worksheets
    return [(sheet.title, _cells(source, sheet)) for sheet in sheets]


def _cells(source: Source, sheet: Any) -> Iterator[Cells]:
    with source.reporting(Exception):  # the library passes on whatever fault it meets
        sheet.reset_dimensions()  # some programs state them wrongly
        for number, row in enumerate(islice(sheet.values, _SHEET_ROWS), 1):
            yield number, [_as_text(value) for value in row[: _width(row)]]


def _width(row: Sequence[object]) -> int:
    """How many cells to read. One styled cell far to the right pads a row with thousands."""
    filled, width = len(row) - row.count(None), _USUAL_COLUMNS
    while (start := row[:width]) and len(start) - start.count(None) < filled:
        width *= 2
    return width


def _as_text(value: object) -> str:
    match value:
        case None:
            return ""
        case float() if value.is_integer():
            return str(int(value))
        case datetime() if value.time() == time():
            return str(value.date())
    return _ESCAPED.sub(lambda match: chr(int(match[1], 16)), str(value))


def why_unwritable(document: Document) -> Message | None:
    """Say why a sheet cannot hold the document, or return None if it can."""
    cells = map(_as_cell, table_rows(replace(document, spans=(), layers={}))[0])
    if any(len(str(cell).encode("utf-16-le")) > 2 * _CELL_UNITS for cell in cells):
        return Message("left out: a cell holds %(count)s characters", count=f"{_CELL_UNITS:,}")
    return None


def write(documents: Iterable[Document], out: IO[bytes], writing: Writing) -> None:
    workbook = Workbook(write_only=True)
    sheet, used = _new_sheet(workbook), 1
    try:
        for document in documents:
            rows = [list(map(_as_cell, row)) for row in table_rows(document)]
            if used + len(rows) > _SHEET_ROWS:
                sheet, used = _new_sheet(workbook), 1
            used += len(rows)
            for row in rows:
                sheet.append(row)
    except BaseException:
        sheet.close()  # or openpyxl prints a traceback when it is collected
        raise
    workbook.save(out)


def _new_sheet(workbook: Workbook) -> Any:
    sheet = workbook.create_sheet()
    sheet.append(HEADER)
    return sheet


def _as_cell(value: str | int) -> str | int | None:
    if isinstance(value, int):
        return value
    return _NEEDS_ESCAPE.sub(lambda match: f"_x{ord(match[0]):04X}_", value) or None
