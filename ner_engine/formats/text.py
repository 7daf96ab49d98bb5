"""Plain text: one file, one document."""

from collections.abc import Iterator

from ner_engine.document import Document
from ner_engine.formats.reading import Reading, describe
from ner_engine.formats.writing import Writing


def read(reading: Reading) -> Iterator[Document]:
    # White space around the whole text depends on the editor that saved it.
    yield reading.document(1, reading.source.text(None).strip(), id=reading.source.stem)


def files(document: Document, writing: Writing) -> dict[str, bytes]:
    for span in document.spans:
        writing.note("span", document, describe(document.text, span))
    if "\r" in document.text or document.text != document.text.strip():
        writing.note("spacing", document)  # it is written, but reading changes it
    return {".txt": document.text.encode()}
