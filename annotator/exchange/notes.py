"""What an import or export changed or left out, in the form that pages, API and commands show."""

from dataclasses import asdict
from typing import Any, Final

from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from annotator.base.errors import translated
from ner_engine.formats import KINDS, Report

# Beside the kinds that reading and writing files have.
SITE_KINDS: Final = {
    "renamed": _("Labels renamed"),
    "merged": _("Classes into which several labels were merged"),
    "named-split": _("Files whose name or folder states a split"),
    "duplicate": _("Repeats of a text earlier in this import, left out"),
    "duplicate-labelled": _("Repeats of an earlier text with other labels, left out with them"),
    "near-duplicate": _("Near-duplicates of another document, imported and flagged"),
    "garbled": _("Documents whose text looks garbled. Check them before anyone annotates them"),
    "flattened": _("Nested spans left out, because this project is flat"),
    "added-attribute": _("Attributes and questions that were added, or given more choices"),
    "unknown-attribute": _("Attributes left out, because the project does not take them"),
    "unheld-answers": _("Documents whose own attributes were left out, since they have no gold"),
    "as-text": _("Documents whose labels were left out, to import the text alone"),
    "no-labels": _("Documents with no labels in the file, imported as text"),
    "not-borrowed": _("Documents left out, because they have no labels to learn from"),
    "layer-left-out": _("Annotators' own layers left out"),
    "versions": _(
        "Files and folders that label the same texts differently, each taken as one annotator's"
    ),
    "could-correct": _("Texts with the id of a document here and most of its words"),
    "corrected": _("Documents whose text was corrected. Undoing the import leaves them so"),
    "not-corrected": _("Texts added as new documents, though they could correct one (--correct)"),
    "cannot-correct": _("Corrections left out: the document is in calibration or being settled"),
    "same-id": _("New documents whose id another text here has already. Nothing is replaced"),
    "earlier-text": _("Texts left out, because they have been corrected here since"),
    "other-split": _("Documents already here in another split, which they keep"),
    "has-gold": _("Documents that already have other gold, which they keep"),
    "has-layer": _("Layers left out, because their annotator already has the document"),
    "under-way": _("Documents whose labels were left out, because work on them has moved on"),
    "not-suggested": _(
        "Documents that take no suggestions: dev, test, their near-copies, or already started"
    ),
    "no-gold": _("Documents left out, because they are not gold yet"),
    "not-annotated": _("Documents left out, because this annotator has not submitted them"),
    "no-layer": _("Documents left out, because this format cannot hold an unannotated text"),
    "blind": _("Documents whose work is left out, because it is still blind"),
    "flagged": _("Documents left out, because they are flagged as unusable"),
    "calibration": _("Calibration documents left out"),
    "later-layers": _("Conference results and revisions, which only a project archive holds"),
    "own-answers": _(
        "Annotators' own answers about documents, which an export of one of them holds"
    ),
    "earlier-texts": _("Annotations of texts since corrected, which only a project archive holds"),
    "borrowed": _("Borrowed corpora left out. Import them again where they are needed"),
    "drafts": _("Unsubmitted drafts left out"),
}


# What a column, key or layer may hold. Readers also have roles that no one can choose.
ROLE_TITLES: Final = {
    "text": _("The text"),
    "tokens": _("The tokens"),
    "tags": _("The tokens' tags"),
    "spans": _("The spans"),
    "sentence": _("A token's sentence"),
    "document": _("A token's document"),
    "annotator": _("The annotator"),
    "id": _("The document's id"),
    "split": _("The document's split"),
    "records": _("The list of records"),
    "start": _("A span's start"),
    "end": _("A span's end"),
    "length": _("A span's length"),
    "label": _("A span's label"),
    "entity": _("A span's words"),
    "confidence": _("A span's confidence"),
    "metadata": _("Metadata"),
    "ignore": _("Ignored"),
}
_FIELDS_LISTED: Final = 100


def list_fields(report: Report) -> list[dict[str, Any]]:
    """List the columns, keys and layers that were met, first those that stopped the reading."""
    fields = sorted(report.fields.values(), key=lambda one: (not one.unsettled, not one.role))
    titles = ROLE_TITLES | {"meta": ROLE_TITLES["metadata"], "": _("Left over")}
    return [
        asdict(one) | {"title": str(titles.get(one.role or "", one.role))}
        for one in fields[:_FIELDS_LISTED]
    ]


def list_notes(report: Report) -> list[dict[str, Any]]:
    titles = SITE_KINDS | {kind: gettext(title) for kind, title in KINDS.items()}
    return [
        {
            "kind": kind,
            "title": str(title),
            "count": report.counts[kind],
            "examples": [
                _example(note.file, note.line, translated(note.detail))
                for note in report.notes
                if note.kind == kind and (note.detail or note.file)
            ],
        }
        for kind, title in titles.items()
        if report.counts[kind]
    ]


def list_bad(report: Report) -> list[dict[str, str]]:
    return [_example(error.file, error.line, translated(error.message)) for error in report.bad]


def _example(file: str, line: int | None, detail: str) -> dict[str, str]:
    """Keep the place apart from the detail, so that each is shown in its own direction."""
    place = file if line is None else f"{file}:{line}"
    return {"place": place, "detail": detail.replace("\0", "\\0")}  # PostgreSQL holds no NUL
