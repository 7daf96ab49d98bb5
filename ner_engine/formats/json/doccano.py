"""doccano JSONL, in all its shapes. Its editor counts UTF-16 units, or graphemes by an option."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from typing import IO, Final

from ner_engine.document import Document, Span
from ner_engine.errors import InputError, Message
from ner_engine.formats.common.offset_units import best_fit, candidates, question
from ner_engine.formats.common.offsets import CODE_POINTS, UNITS, UTF16, Utf16, converted, converter
from ner_engine.formats.common.reading import Reading
from ner_engine.formats.common.writing import Writing
from ner_engine.formats.fields.names import DOCUMENT, Numbered, by_role
from ner_engine.formats.fields.shapes import read_records
from ner_engine.formats.fields.spans import spans_in
from ner_engine.formats.json.records import (
    Record,
    json_line,
    peek_records,
    records,
    wifaq_fields,
)

_UNIT_KEY: Final = "wifaq_offsets"
_EXPORT_KEY: Final = "Comments"  # doccano adds it to all that it exports
# doccano fills a key that a record lacks with NaN, which it then cannot store.
_BLANKS: Final[Record] = {"wifaq_id": "", "wifaq_split": "", "meta": {}}


def read(reading: Reading) -> Iterator[Document]:
    return read_records(reading, _by_user(records(reading)), _Units(reading).settle)


def _by_user(numbered: Iterable[Numbered]) -> Iterator[Numbered]:
    """Split each record of an old export, whose spans name their users, into one for each user."""
    for line, record in numbered:
        if not isinstance(items := record.get("annotations"), list):
            yield line, record
            continue
        work: dict[str, list[object]] = {}
        for item in items:
            user = item.pop("user", None) if isinstance(item, dict) else None
            work.setdefault("" if user is None else str(user), []).append(item)
        for user, own in (work or {"": []}).items():
            yield line, record | {"annotations": own, "annotator": user or record.get("annotator")}


class _Units:
    """Settles the unit for each record, since a script's labels may sit beside the editor's."""

    def __init__(self, reading: Reading) -> None:
        self._reading = reading

    def settle(self, line: int, record: Record, text: str, spans: Sequence[Span]) -> Sequence[Span]:
        written_as = UTF16 if record.get(_UNIT_KEY) == UTF16 else None
        stated = self._reading.offsets or (None if _EXPORT_KEY in record else written_as)
        if stated:
            return converted(spans, converter(text, stated))
        readings = candidates(text, spans)
        chosen = best_fit(text, readings)
        if chosen is None:
            likely = self._elsewhere & {written_as} or self._elsewhere
            left = [each for each in readings if each.units & likely]
            if len(left) != 1:
                raise question(text, readings)
            chosen = left[0]
        if CODE_POINTS not in chosen.units:
            self._reading.note(
                "offset-unit",
                Message("they count %(unit)s", unit="/".join(sorted(chosen.units))),
                line,
            )
        return chosen.spans

    @cached_property
    def _elsewhere(self) -> set[str]:
        """The units that agree with every record of the file that settles its own."""
        units = set(UNITS)
        quiet = self._reading.quiet()
        for record in peek_records(quiet.source, quiet.fields):
            with suppress(InputError):
                document = by_role(quiet, record, DOCUMENT)[0]
                text, spans = document.get("text", ""), [s for s, _ in spans_in(quiet, 0, document)]
                if chosen := best_fit(text, candidates(text, spans)):
                    units &= chosen.units
        return units


def write(documents: Iterable[Document], out: IO[bytes], writing: Writing) -> None:
    for document in documents:
        record: Record = {"text": document.text}
        if document.states_spans:
            units = Utf16(document.text).to_units
            record["label"] = [[units(s.start), units(s.end), s.label] for s in document.spans]
        out.write(json_line(record | _BLANKS | wifaq_fields(document) | {_UNIT_KEY: UTF16}))
