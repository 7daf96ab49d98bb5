"""Word documents: the body as it reads with its tracked changes accepted, a paragraph a line."""

from collections.abc import Iterator
from typing import Any, Final

import docx
from docx.oxml.ns import qn

from ner_engine.document import Document
from ner_engine.errors import Message
from ner_engine.formats.common.reading import Reading
from ner_engine.formats.texts.inline import read_markup

# Word stores a text box twice, the second time as a fallback for old versions.
_FALLBACK: Final = "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback"
_UNSEEN: Final = (qn("w:del"), qn("w:moveFrom"), _FALLBACK)
_HIDDEN: Final = "w:rPr/w:vanish[not(@w:val='0' or @w:val='false' or @w:val='off')]"
_OUTSIDE_BODY: Final = {
    "w:footnoteReference": Message("a footnote"),
    "w:endnoteReference": Message("an endnote"),
    "w:commentReference": Message("a comment"),
    "w:headerReference": Message("a page header"),
    "w:footerReference": Message("a page footer"),
}


def read(reading: Reading) -> Iterator[Document]:
    with reading.source.open() as stream, reading.source.reporting(Exception):
        body = docx.Document(stream).element.body
        text = "\n".join(_paragraphs(body)).strip()
    for tag, what in _OUTSIDE_BODY.items():
        for _ in body.iter(qn(tag)):
            reading.note("outside-body", what)
    for _ in body.xpath(f".//w:r[{_HIDDEN}]"):
        reading.note("outside-body", Message("hidden text"))
    yield reading.document(
        None, *read_markup(reading, text, None, is_plain=True), id=reading.source.stem
    )


def _paragraphs(body: Any) -> Iterator[str]:
    runs: dict[Any, list[str]] = {}
    for element in body.iter(qn("w:p"), qn("w:r")):
        if next(element.iterancestors(*_UNSEEN), None) is not None:
            continue
        if element.tag == qn("w:p"):
            runs[element] = []
        elif not element.xpath(_HIDDEN):
            for page_break in element.xpath("w:br[@w:type]"):
                page_break.attrib.clear()  # the library gives a line feed only for a plain break
            runs[next(element.iterancestors(qn("w:p")))].append(element.text)
    return map("".join, runs.values())
