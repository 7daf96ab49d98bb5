"""ACE APF: the heads of named mentions. Offsets skip the source's tags, and ends are inclusive."""

import re
from collections.abc import Iterator
from typing import Final

from ner_engine.document import Document, Span
from ner_engine.errors import InputError, Message
from ner_engine.formats.common.attributes import read_attributes
from ner_engine.formats.common.offsets import check_quotes, same_words, to_offset
from ner_engine.formats.common.reading import Reading, quote
from ner_engine.formats.files.safe_xml import parse_xml
from ner_engine.formats.subtypes import SUBTYPE
from ner_engine.formats.texts.sgml import unescape

_LEFT_OUT: Final = {
    "relation": "relation",
    "event": "relation",
    "value_mention": "other-annotation",
    "timex2_mention": "other-annotation",
}


def read(reading: Reading) -> Iterator[Document]:
    text = re.sub(r"<[^<>]*>", "", reading.companion_text(".sgm"))
    root = parse_xml(reading.source)
    spans: list[Span] = []
    quotes: list[str | None] = []
    for entity in root.iter("entity"):
        label = (entity.get("TYPE") or entity.findtext("entity_type") or "").strip()
        attributes = read_attributes(reading, None, {SUBTYPE: entity.get("SUBTYPE")})
        for mention in entity.findall("entity_mention"):
            name = quote(mention.get("ID"))
            if mention.get("TYPE") not in ("NAM", "NAME"):
                reading.note(
                    "other-annotation",
                    Message("the %(type)s mention %(name)s", type=mention.get("TYPE"), name=name),
                )
                continue
            places = mention.findall("head/charseq") or mention.findall("extent/charseq")
            if not (label and places):
                raise InputError(
                    "field", Message("the mention %(name)s has no type or no charseq", name=name)
                )
            start, end = (  # ACE 2003 has elements, and no quote, where later years have attributes
                to_offset(edge, places[0].get(edge) or places[0].findtext(edge.lower(), "").strip())
                for edge in ("START", "END")
            )
            spans.append(Span(start, end + 1, label, attributes=attributes))
            quotes.append(None if len(places[0]) else places[0].text)
    for tag, kind in _LEFT_OUT.items():
        for element in root.iter(tag):
            reading.note(kind, f"{tag} {quote(element.get('ID'))}")
    checked = check_quotes(reading, text, spans, quotes, None, same=_same_decoded)
    yield reading.document(None, text, checked, id=reading.source.stem.removesuffix(".apf"))


def _same_decoded(piece: str, quoted: str) -> bool:
    return same_words(unescape(piece), unescape(quoted))
