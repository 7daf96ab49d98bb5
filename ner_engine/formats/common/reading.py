"""What every reader does with a record: check it, tidy its spans and account for it."""

import heapq
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Any, Final, TypeVar

from ner_engine.document import Document, Range, Span
from ner_engine.errors import InputError, Message
from ner_engine.formats import limits
from ner_engine.formats.files.source import Source
from ner_engine.formats.files.split_names import SPLIT_NAMES
from ner_engine.formats.meta import ORIGIN
from ner_engine.formats.report import LISTED, Field, Report
from ner_engine.formats.subtypes import SUBTYPE, split_label
from ner_engine.spans import split_clashes, tidy_range
from ner_engine.tagging_scheme import OUTSIDE
from ner_engine.text.nul import holds_nul

T = TypeVar("T")

IGNORE: Final = "ignore"
METADATA: Final = "metadata"
# What a user may say that a column, key or layer holds.
ROLES: Final = (
    *("text", "tokens", "tags", "spans", "sentence", "document", "annotator", "id", "split"),
    *("records", "start", "end", "length", "label", "entity", "confidence", METADATA, IGNORE),
)
_UNSETTLED: Final = "unsettled-field"
_SAMPLES: Final = 3
NUL_IN_TEXT: Final = Message(
    "the text holds a NUL character; remove it, or name the encoding if it is UTF-16"
)
_STORED: Final = (
    Message("the id"),
    Message("the metadata"),
    Message("an annotator's name"),
    Message("a column"),
)


def quote(value: object) -> str:
    """A piece of the user's file, short and on one line, for a message."""
    shown = " ".join(str(value)[:500].encode(errors="replace").decode().split())
    return f'"{shown[:60]}…"' if len(shown) > 60 else f'"{shown}"'


def describe(text: str, span: Span) -> str:
    return f"{span.label} {span.start}-{span.end} {quote(text[span.start : span.end])}"


def describe_move(text: str, span: Span, start: int, end: int) -> Message:
    return Message("%(span)s is now %(place)s", span=describe(text, span), place=f"{start}-{end}")


def tidy_or_none(text: str, span: Span) -> Range | None:
    """The span's tidy range, or None if it is blank. Raises InputError if it leaves the text."""
    try:
        return tidy_range(text, span.start, span.end)
    except InputError as error:
        if error.code == "span-blank":
            return None
        raise


@dataclass(slots=True)
class Reading:
    """One source being read, with the user's choices."""

    source: Source
    report: Report
    label_map: Mapping[str, str] = field(default_factory=dict)
    fields: Mapping[str, str] = field(default_factory=dict)  # the role that the user gave a name
    subtypes: Mapping[str, str] | None = None  # for `split_label`; None leaves labels whole
    predictions: bool = False
    offsets: str | None = None
    skip_bad: bool = False
    divide_long: bool = False
    split: str | None = None  # for documents that state none
    companion: Source | None = None  # the text, where the annotations are a file of their own
    is_member: bool = False  # one person's file in a doccano export of several
    as_text: bool = False  # the user asked for plain text, whatever it holds
    is_table: bool = False
    _remembered: dict[Hashable, Any] = field(default_factory=dict, init=False)

    def quiet(self) -> "Reading":
        """Return a copy with a report of its own, for looking ahead."""
        return replace(self, report=Report())

    def remember(self, key: Hashable, work_out: Callable[[], T]) -> T:
        """Work something out once for all the records of this file that have the same keys."""
        if key not in self._remembered:
            if len(self._remembered) == LISTED:
                self._remembered.clear()
            self._remembered[key] = work_out()
        return self._remembered[key]

    def account(self, name: str, role: str | None, value: object) -> None:
        """Enter a column, key or layer in the report, with its role and its first values."""
        fields = self.report.fields
        if name not in fields and (len(fields) < LISTED or name in self.fields):
            fields[name] = Field(name.replace("\0", ""), role, self.source.name)
        if (
            (entry := fields.get(name))
            and len(entry.samples) < _SAMPLES
            and value not in (None, "", [])
        ):
            sample = quote(value)[1:-1].replace("\0", "")
            entry.samples += [sample] * (sample not in entry.samples)
            entry.role = role or entry.role

    def choose(self, name: str, usual: str | None, value: object) -> str | None:
        """Return the role that the user gave a field, or else its usual one, and account for it."""
        role = self.fields.get(name, usual)
        self.account(name, role, value)
        return role

    def leave(self, name: str, value: object) -> None:
        """List a field that is left over, once for all the files."""
        if value not in (None, "", [], {}) and name not in self.report.left_over:
            self.report.left_over.add(name)
            detail = Message("%(name)s, such as %(value)s", name=quote(name), value=quote(value))
            self.note("extra-field", detail)

    def unsettled(
        self, names: Sequence[str], role: str, line: int | None = None, cause: Message | None = None
    ) -> InputError:
        """Make the error for fields that look like annotation but have no role, and mark them."""
        entries = [self.report.fields.get(name) or Field(name, None, "") for name in names[:30]]
        for entry in entries:
            entry.unsettled = True
        cause = cause or Message(
            "annotation may be left unread in %(fields)s; say what it holds "
            "(--field %(name)s=%(role)s), or leave it out (--field %(name)s=ignore)",
            fields=", ".join(f"{quote(one.name)} ({' | '.join(one.samples)})" for one in entries),
            name=entries[0].name if len(entries) == 1 else "NAME",
            role=role,
        )
        return InputError(_UNSETTLED, cause, self.source.name, line)

    def note(self, kind: str, detail: str | Message = "", line: int | None = None) -> None:
        self.report.note(kind, detail, self.source.name, line)

    def reject(self, code: str, cause: Message, line: int | None, file: str = "") -> None:
        self.report.reject(InputError(code, cause, file or self.source.name, line))
        if not self.skip_bad and self.report.bad_count == LISTED:
            raise TooManyBadRecords

    @contextmanager
    def record(self, line: int | None) -> Iterator[None]:
        """Report an InputError in the block as a bad record, so that reading can go on."""
        try:
            yield
        except InputError as error:
            if error.code == _UNSETTLED:  # it concerns the whole input, so it cannot be skipped
                raise
            self.reject(error.code, error.message, error.line or line, error.file)

    def rename(self, label: str) -> str:
        """Return the label's name under the label map, and record a change in the report."""
        new = self.label_map.get(label, label)
        if new != label:
            self.report.renamed[label] = new
        return new

    def companion_text(self, suffix: str) -> str:
        if self.companion is None:
            cause = Message(
                "these are annotations without their text; add the %(suffix)s file of this name",
                suffix=suffix,
            )
            raise InputError("missing", cause)
        return self.companion.text()

    def unless_empty(self, text: str, span: Span, line: int | None) -> Span | None:
        """Return the span, or list it and return None if it has no length."""
        if span.start == span.end:
            self.note("empty-span", describe(text, span), line)
            return None
        return span

    def document(
        self,
        line: int | None,
        text: str,
        spans: Iterable[Span] | None = None,
        *,
        layers: Mapping[str, Iterable[Span]] | None = None,
        meta: Mapping[str, Any] | None = None,
        split: object = None,
        mapped: bool = False,
        **fields: Any,
    ) -> Document:
        """A checked document. `spans` is None where the source says nothing of entities."""
        limits.check_length(len(text), limits.DOCUMENT_CHARACTERS)
        if "\0" in text:
            raise InputError("not-text", NUL_IN_TEXT)
        columns = {name: "".join(cells) for name, cells in fields.get("columns", {}).items()}
        for value, what in zip(
            (fields.get("id"), meta, list(layers or ()), columns), _STORED, strict=True
        ):
            refuse_nul(value, what)
        label_map = {} if mapped else self.label_map
        return Document(
            text,
            self._tidy(text, spans or (), label_map, line),
            labelled=spans is not None,
            layers={
                name: self._tidy(text, layer, label_map, line)
                for name, layer in (layers or {}).items()
            },
            meta={**(meta or {}), ORIGIN: (self.source.name, line)},
            split=_split_name(split) or self.split,
            **fields,
        )

    def _tidy(
        self, text: str, spans: Iterable[Span], label_map: Mapping[str, str], line: int | None
    ) -> Sequence[Span]:
        tidy: list[Span] = []
        in_a_row, reached, length = True, 0, len(text)
        for span in spans:
            if span.label in label_map:
                if label_map[span.label] == OUTSIDE:
                    self.note("mapped-out", describe(text, span), line)
                    continue
                span = replace(span, label=self.rename(span.label))
            if self.subtypes is not None:
                span = self._with_subtype(span, self.subtypes, line)
            start, end = span.start, span.end
            if len(span.label) > limits.LABEL_CHARACTERS or "\0" in span.label:
                raise InputError(
                    "label",
                    Message("%(label)s is too long or odd for a label", label=quote(span.label)),
                )
            # Most spans run from a letter to a letter before a space, and need no closer look.
            if not (
                0 <= start < end < length
                and text[end] == " "
                and text[start].isalnum()
                and text[end - 1].isalnum()
            ):
                trimmed = self._trim(text, span, line)
                if trimmed is None:
                    continue
                span = trimmed
            in_a_row = in_a_row and reached <= span.start
            reached = span.end
            tidy.append(span)
        return tuple(tidy if in_a_row else self._untangle(text, tidy, line))

    def _with_subtype(self, span: Span, classes: Mapping[str, str], line: int | None) -> Span:
        label, subtype = split_label(span.label, classes)
        if subtype is None:
            return span
        if (own := span.attributes.get(SUBTYPE, subtype)) != subtype:
            self.note("attribute", f"{SUBTYPE} {quote(own)}", line)
        return replace(span, label=label, attributes={**span.attributes, SUBTYPE: subtype})

    def _trim(self, text: str, span: Span, line: int | None) -> Span | None:
        tidy = tidy_or_none(text, span)
        if tidy is None:
            self.note("empty-span", describe(text, span), line)
            return None
        start, end = tidy
        if (start, end) == (span.start, span.end):
            return span
        self.note("trimmed", describe_move(text, span, start, end), line)
        return replace(span, start=start, end=end)

    def _untangle(self, text: str, spans: list[Span], line: int | None) -> list[Span]:
        _check_depth(spans)
        kept, clashes = split_clashes(spans, nested=True)
        for span, other in clashes:
            if span == other:
                self.note("repeated", describe(text, span), line)
            else:
                detail = Message(
                    "%(span)s crosses %(other)s",
                    span=describe(text, span),
                    other=describe(text, other),
                )
                self.note("crossing", detail, line)
        return kept


class TooManyBadRecords(Exception):
    """There are so many bad records that looking for more would only delay the message."""


def refuse_nul(value: object, what: Message, file: str = "", line: int | None = None) -> None:
    if value and holds_nul(value):
        raise InputError(
            "nul", Message("%(what)s holds a NUL character; remove it", what=what), file, line
        )


def _check_depth(spans: list[Span]) -> None:
    ends: list[int] = []
    for start, end, _ in sorted({(span.start, span.end, span.label) for span in spans}):
        while ends and ends[0] <= start:
            heapq.heappop(ends)
        heapq.heappush(ends, end)
        limits.check_depth(len(ends))


def _split_name(split: object) -> str | None:
    if split is None or split == "":
        return None
    name = str(split).strip().lower()
    if name not in SPLIT_NAMES:
        raise InputError(
            "split", Message("the split %(split)s is not train, dev or test", split=quote(split))
        )
    return SPLIT_NAMES[name]
