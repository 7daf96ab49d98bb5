"""What a reading or a writing found, changed and left out."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from itertools import takewhile
from math import inf
from typing import Any, Final

from ner_engine.errors import InputError, Message

KINDS: Final = {
    # Reading
    "encoding": "Files read in an encoding other than Unicode",
    "skipped-file": "Files not read",
    "left-out": "Files left out by choice, and not read",
    "release": "Releases, of which only the corpus was read",
    "not-in-release": "Texts left out, because the stand-off release does not have them",
    "no-text": "Documents of a stand-off release left out, because their text was not given",
    "blank-line": "Blank lines passed over",
    "title-row": "Rows above the header passed over",
    "empty-text": "Records with no text left out",
    "empty-token": "Tokens with no letter left out",
    "mended-line": "Damaged lines mended",
    "rare-label": "Labels that look mistyped",
    "long-run": "Long runs of tokens cut into sentences or documents",
    "trimmed": "Spans whose edge moved off a space or a diacritic",
    "repeated": "Repeated spans left out",
    "crossing": "Crossing spans left out",
    "discontinuous": "Discontinuous spans left out",
    "empty-span": "Spans with no letter left out",
    "no-label": "Spans with no label left out",
    "mapped-out": "Spans left out by the label map",
    "relation": "Relations and events left out",
    "attribute": "Attributes and comments left out",
    "other-annotation": "Annotations that are not named entities left out",
    "prediction": "Predictions left out",
    "unfinished": "Skipped, unopened or unfinished annotations left out",
    "no-agreed-version": "Documents with annotators' layers but no agreed version",
    "offset-unit": "Offsets converted from another unit",
    "outside-body": "Footnotes, comments, page headers and hidden text left out",
    "extra-field": "Columns and keys not read as text or entities",
    "rejected": "Spans that their annotator rejected, left out",
    "placed": "Names with no offsets, placed in the text",
    "not-placed": "Names left out, because the text does not have them",
    "predicted": "Documents whose spans are a model's predictions",
    "notation": "Notations of tags, tokens or mark-up that were converted",
    # Writing
    "nesting": "Nested spans that the format cannot hold",
    "split-token": "Tokens split at a span's edge",
    "widened": "Spans moved to the edges of tokens",
    "span": "Spans that the format cannot hold",
    "span-attribute": "Attributes that the format cannot hold",
    "label": "Labels respelled for the format",
    "spacing": "Documents whose spacing or line ends the format cannot hold",
    "character": "Documents with characters that the format cannot hold",
    "document": "Documents that the format cannot hold",
    "joined": "Documents joined to the one before; a folder or a zip keeps them apart",
    "id": "Documents whose id the format cannot hold",
    "meta": "Documents whose metadata the format cannot hold",
    "split": "Documents whose split the format cannot hold",
    "layers": "Documents whose annotators' layers the format cannot hold",
    "confidence": "Documents whose confidences the format cannot hold",
    "remarks": "Documents whose comments, unsure flags or origins the format cannot hold",
    "attributes": "Documents whose spans' attributes the format cannot hold",
    "answers": "Documents whose own attributes the format cannot hold",
    "covers": "Documents whose list of covered classes the format cannot hold",
    "tokens": "Documents whose own tokens or sentences the format cannot hold",
    "columns": "Documents whose extra columns the format cannot hold",
    "unlabelled": "Unannotated documents written as having no entities",
}
LISTED: Final = 1000  # of each kind, and of bad records; the counts go on past it
_SHOWN: Final = 30  # bad records in one message


@dataclass(frozen=True, slots=True)
class Note:
    kind: str  # a key of KINDS
    detail: str | Message
    file: str = ""  # when writing, the document's id
    line: int | None = None

    def __str__(self) -> str:
        place = self.file if self.line is None else f"{self.file}:{self.line}"
        return ": ".join(str(part) for part in (place, self.detail) if part)


@dataclass(slots=True)
class FileRead:
    name: str
    format: str
    encoding: str | None  # None where the format settles it, as in XLSX
    split: str | None = None  # the one that documents took from its name or folder


@dataclass(slots=True)
class Field:
    """A column, key, layer or kind of mark-up that a reader met."""

    name: str
    role: str | None  # None if it was left over
    file: str  # the first that has it
    samples: list[str] = field(default_factory=list)
    unsettled: bool = False  # it looks like annotation, and reading stopped at it


@dataclass(slots=True)
class Report:
    """Filled in as documents stream by, so it is complete only after the last one."""

    files: list[FileRead] = field(default_factory=list)
    fields: dict[str, Field] = field(default_factory=dict)
    left_over: set[str] = field(default_factory=set)  # the fields that a note lists
    entity_layers: set[str] = field(default_factory=set)  # of UIMA files, as chosen so far
    labelled_layers: set[str] = field(default_factory=set)  # those that have shown a label
    documents: int = 0
    spans: int = 0  # when writing: those that the output holds, in annotators' layers too
    counts: Counter[str] = field(default_factory=Counter)
    notes: list[Note] = field(default_factory=list)
    renamed: dict[str, str] = field(default_factory=dict)  # the rows of the label map that applied
    bad: list[InputError] = field(default_factory=list)
    bad_count: int = 0
    progress: float = 0.0  # the share of the input that has been read
    scheme: str | None = None  # the tag scheme that was written

    @property
    def machine_made(self) -> int:
        """How many predictions, and names with no offsets, have been read. They are not gold."""
        return self.counts["placed"] + self.counts["predicted"]

    def note(
        self, kind: str, detail: str | Message = "", file: str = "", line: int | None = None
    ) -> None:
        self.counts[kind] += 1
        if self.counts[kind] <= LISTED:
            self.notes.append(Note(kind, detail, file, line))

    def reject(self, error: InputError) -> None:
        self.bad_count += 1
        if self.bad_count <= LISTED:
            # A reader that looks ahead may meet a later line first.
            later = (
                e.file == error.file and (e.line or 0) > (error.line or inf) for e in self.bad[::-1]
            )
            self.bad.insert(len(self.bad) - sum(takewhile(bool, later)), error)

    def failure(self) -> InputError:
        """The first bad record's error, listing the others and what may be wrong besides."""
        first = self.bad[0]
        lines = [first.message, *self._bad_lines()[1:]]
        lines += self._note_lines(("rare-label", "repeated", "blank-line"), _SHOWN)
        return InputError(first.code, Message.join("\n", lines), first.file, first.line)

    def lines(self, examples: int = 10) -> list[str]:
        """The report in English: each kind with its count and its first examples."""
        return list(map(str, self.messages(examples)))

    def messages(self, examples: int = 10) -> list[Message]:
        lines = []
        if self.scheme:
            lines.append(Message("Tags follow the %(scheme)s scheme.", scheme=self.scheme))
        if self.bad:
            lines.append(Message("Bad records skipped: %(count)s", count=self.bad_count))
            lines += map(_indented, self._bad_lines())
        return lines + self._note_lines(KINDS, examples)

    def as_dict(self) -> dict[str, Any]:
        return {
            "files": [asdict(file) for file in self.files],
            "fields": [asdict(one) for one in self.fields.values()],
            "documents": self.documents,
            "spans": self.spans,
            "counts": dict(self.counts),
            "notes": [asdict(note) | {"detail": str(note.detail)} for note in self.notes],
            "bad_count": self.bad_count,
            "bad": [
                {"code": error.code, "cause": error.cause, "file": error.file, "line": error.line}
                for error in self.bad
            ],
            "scheme": self.scheme,
        }

    def _bad_lines(self) -> list[Message]:
        lines = [error.with_place() for error in self.bad[:_SHOWN]]
        if self.bad_count > _SHOWN:
            lines.append(Message("and %(count)s more bad records", count=self.bad_count - _SHOWN))
        return lines

    def _note_lines(self, kinds: Iterable[str], examples: int) -> list[Message]:
        lines = []
        for kind in filter(self.counts.get, kinds):
            lines.append(Message.join(": ", [Message(KINDS[kind]), self.counts[kind]]))
            listed = [note for note in self.notes if note.kind == kind and note.detail][:examples]
            lines += map(_indented, listed)
            if listed and (more := self.counts[kind] - len(listed)):
                lines.append(_indented(Message("and %(count)s more", count=more)))
        return lines


def _indented(line: object) -> Message:
    return Message("  %(line)s", line=line)
