"""What every writer shares: the user's choices and the account of what is lost."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from ner_engine.document import Document, Span
from ner_engine.formats.reading import describe, quote
from ner_engine.formats.report import Report
from ner_engine.spans import split_clashes


@dataclass(slots=True)
class Writing:
    report: Report
    scheme: str = "IOB2"
    separator: str = "\t"
    nested: bool | None = None
    widen: bool = False

    def note(self, kind: str, document: Document, detail: str = "") -> None:
        self.report.note(kind, detail, document.id or f"document {self.report.documents}")

    def label(self, document: Document, span: Span, respell: Callable[[str], str]) -> str:
        label = respell(span.label)
        if label != span.label:
            self.note("label", document, f"{quote(span.label)} written as {label}")
        return label

    def flat(self, document: Document, spans: Sequence[Span]) -> list[Span]:
        """The outermost spans."""
        kept, clashes = split_clashes(spans, nested=False)
        for span, _ in clashes:
            self.note("nesting", document, describe(document.text, span))
        return kept
