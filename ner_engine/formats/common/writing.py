"""What every writer shares: the user's choices and the account of what is lost."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

from ner_engine.document import Document, Span
from ner_engine.errors import Message
from ner_engine.formats.common.attributes import as_text
from ner_engine.formats.common.reading import describe, describe_move, quote
from ner_engine.formats.report import Report
from ner_engine.spans import split_clashes


@dataclass(slots=True)
class Writing:
    report: Report
    scheme: str = "IOB2"
    separator: str = "\t"
    nested: bool | None = None
    widen: bool = False
    keep_apart: bool = False
    layer: str | None = None
    is_one_file: bool = False  # no file of settings goes with it
    attributes: dict[str, set[str]] = field(default_factory=dict)  # the values written, by name
    # These three describe the document that is being written.
    number: int = 0
    other_spans: Sequence[Span] = ()  # of its layers that go to other files
    is_repeat: bool = False  # another file has it too, and lists what the document loses

    def note(self, kind: str, document: Document, detail: str | Message = "") -> None:
        """List a change to the document as a whole, once however many files hold it."""
        if not self.is_repeat:
            self.note_span(kind, document, detail)

    def note_span(self, kind: str, document: Document, detail: str | Message) -> None:
        self.report.note(kind, detail, document.id or f"document {self.number}")

    def leave_out(
        self, kind: str, document: Document, span: Span, why: Message | None = None
    ) -> None:
        self.report.spans -= 1
        what = describe(document.text, span)
        self.note_span(kind, document, Message.join(" ", [what, why]) if why else what)

    def move(self, document: Document, span: Span, start: int, end: int) -> Span:
        """Return the span with the edges that the format can hold, and list it if they differ."""
        if (start, end) == (span.start, span.end):
            return span
        self.note_span("widened", document, describe_move(document.text, span, start, end))
        return replace(span, start=start, end=end)

    def label(self, document: Document, span: Span, respell: Callable[[str], str]) -> str:
        label = respell(span.label)
        if label != span.label:
            self.note_span(
                "label",
                document,
                Message("%(label)s written as %(name)s", label=quote(span.label), name=label),
            )
        return label

    def held_attributes(
        self, document: Document, span: Span, fits: Callable[[str, str], object]
    ) -> dict[str, str]:
        """Return as text the span's attributes whose name and value fit, and list the others."""
        held = {}
        for name, value in span.attributes.items():
            if fits(name, text := as_text(value)):
                held[name] = text
                self.attributes.setdefault(name, set()).add(text)
            else:
                detail = f"{describe(document.text, span)}: {name} {quote(text)}"
                self.note_span("span-attribute", document, detail)
        return held

    def untangle(self, document: Document, spans: Sequence[Span], *, nested: bool) -> list[Span]:
        """Leave out the spans that cross another, and unless `nested` the inner ones too."""
        kept, clashes = split_clashes(spans, nested=nested)
        for span, _ in clashes:
            self.leave_out("nesting", document, span)
        return kept
