"""The engine's errors in the reader's language. Its own causes are in English alone."""

from typing import Final

from django.utils.translation import gettext, gettext_noop

from ner_engine.errors import InputError

SUMMARIES: Final = {
    "columns": gettext_noop("A row has the wrong number of columns."),
    "empty": gettext_noop("No documents were found."),
    "encoding": gettext_noop(
        "The text cannot be decoded. Choose its encoding, or save it as UTF-8."
    ),
    "field": gettext_noop("A field is missing, or holds the wrong kind of value."),
    "format": gettext_noop("The format is not recognised. Choose one, or export the file again."),
    "header": gettext_noop("The table needs a header row that names its text column."),
    "json": gettext_noop("The JSON is not valid."),
    "label": gettext_noop("A label is missing or not valid."),
    "missing": gettext_noop("A file that is needed is missing."),
    "model-damaged": gettext_noop("This is not a model file, or it is damaged."),
    "model-format": gettext_noop("The model needs a newer Wifaq."),
    "not-text": gettext_noop("The file does not hold text."),
    "offset-unit": gettext_noop("The unit of the offsets is unclear. Choose one."),
    "span-blank": gettext_noop("A span holds no letter."),
    "span-range": gettext_noop("A span's offsets do not fit the text."),
    "span-text": gettext_noop("A span's words differ from the text at its offsets."),
    "split": gettext_noop("A split is not train, dev or test."),
    "syntax": gettext_noop("A line does not follow the file's format."),
    "tag": gettext_noop("A token's tag is not valid."),
    "text-differs": gettext_noop("The annotators' copies of the text differ."),
    "too-deep": gettext_noop("The nesting is too deep."),
    "too-large": gettext_noop("The input is too large. Divide it."),
    "too-many-files": gettext_noop("There are too many files."),
    "train-empty": gettext_noop("There are no labelled documents to train on."),
    "train-no-entities": gettext_noop("The documents have no entities to learn from."),
    "unreadable": gettext_noop("The file is damaged or cannot be read."),
    "xml": gettext_noop("The XML is not valid."),
}


def with_summary(error: Exception, message: str | None = None) -> str:
    """The error's message, after a translated summary if the reader's language is not English."""
    message = str(error) if message is None else message
    summary = SUMMARIES.get(error.code) if isinstance(error, InputError) else None
    if summary is None or gettext(summary) == summary:
        return message
    return f"{gettext(summary)} \N{FIRST STRONG ISOLATE}{message}\N{POP DIRECTIONAL ISOLATE}"
