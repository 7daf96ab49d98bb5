"""UIMA CAS XMI. Offsets count UTF-16 units.

dkpro-cassis writes it. It reads only with a type system, and passes over the types that are not
in it, a team's own entity layer among them. So reading goes by the element names alone.
"""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from typing import Any, Final
from xml.etree.ElementTree import Element

from ner_engine.document import Document, Range
from ner_engine.errors import InputError, Message
from ner_engine.formats.common.attributes import LINK
from ner_engine.formats.common.offsets import to_offset
from ner_engine.formats.common.reading import Reading, quote
from ner_engine.formats.common.writing import Writing
from ner_engine.formats.files.safe_xml import parse_xml
from ner_engine.formats.uima import cas
from ner_engine.formats.uima.cas import Annotation

Features = Mapping[str, str]

ID: Final = "{http://www.omg.org/XMI}id"
_PLACING: Final = (ID, "sofa", "begin", "end")
_BOOKKEEPING: Final = frozenset(
    {"View", "DocumentAnnotation", "DocumentMetaData", "TagsetDescription", "CASMetadata"}
)
_NOT_IN_XML: Final = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def read(reading: Reading) -> Iterator[Document]:
    return read_structures(
        reading, ((_type_name(one), one.attrib) for one in parse_xml(reading.source))
    )


def read_structures(
    reading: Reading, structures: Iterable[tuple[str, Features]]
) -> Iterator[Document]:
    """Read a CAS from the type and the features of each structure in it."""
    by_type: dict[str, list[Features]] = {}
    for name, features in structures:
        by_type.setdefault(name, []).append(features)
    sofas = sorted(
        by_type.get("uima.cas.Sofa", []), key=lambda s: s.get("sofaID") != "_InitialView"
    )
    if not sofas or (text := sofas[0].get("sofaString")) is None:
        raise InputError("field", Message("the file holds no text: its Sofa has no sofaString"))
    for other in sofas[1:]:
        reading.note(
            "other-annotation", Message("the view %(name)s", name=quote(other.get("sofaID")))
        )
    segments: dict[str, list[Range]] = {cas.TOKEN: [], cas.SENTENCE: []}
    annotations: list[Annotation] = []
    for layer, elements in by_type.items():
        if cas.short_name(layer) in _BOOKKEEPING:
            continue
        own = [element for element in elements if element.get("sofa") == sofas[0].get(ID)]
        if layer in segments:
            segments[layer] = [_range(element) for element in own]
        else:
            annotations += _annotations(reading, layer, own)
    yield cas.document(reading, text, annotations, *segments.values())


def _type_name(element: Element) -> str:
    package, _, name = element.tag.rpartition("}")
    return f"{package.removeprefix('{http:///').removesuffix('.ecore').replace('/', '.')}.{name}"


def _range(element: Features) -> Range:
    return to_offset("begin", element.get("begin", "0")), to_offset("end", element.get("end", "0"))


def _annotations(reading: Reading, layer: str, elements: list[Features]) -> Iterator[Annotation]:
    names = dict.fromkeys(name for each in elements for name in each if name not in _PLACING)
    if cas.NAMED_ENTITY.startswith(f"{layer.rpartition('.')[0]}."):  # Person is a NamedEntity too
        default = None if layer == cas.NAMED_ENTITY else cas.short_name(layer)
        layer = cas.NAMED_ENTITY
        feature = cas.label_feature(reading, layer, names) or ""
    else:
        feature = cas.label_feature(reading, layer, names) or ""
        default = None if feature or len(names) > 1 else cas.short_name(layer)
    for element in elements:
        if "Governor" in names:
            reading.note("relation", cas.short_name(layer))
            continue
        others = {name: element[name] for name in names if name != feature and element.get(name)}
        yield Annotation(layer, *_range(element), element.get(feature, default), others)


@lru_cache(maxsize=8)
def _type_system(attributes: tuple[str, ...]) -> Any:
    """Return DKPro Core's types, with a feature of NamedEntity for each attribute."""
    from cassis import load_dkpro_core_typesystem

    types = load_dkpro_core_typesystem()
    for name in attributes:
        types.create_feature(cas.NAMED_ENTITY, cas.feature_name(name), "uima.cas.String")
    return types


def _types_so_far(writing: Writing) -> Any:
    return _type_system(tuple(sorted(writing.attributes.keys() - {LINK})))


def files(document: Document, writing: Writing) -> dict[str, bytes]:
    from cassis import Cas

    from ner_engine.formats.tokens.export import sentence_slices, tokens_of

    text, changes = _NOT_IN_XML.subn(" ", document.text)
    if changes:
        writing.note("character", document, Message("control characters written as spaces"))

    def fits(name: str, value: str) -> bool:
        # A lone file is read with DKPro Core's own types, which have no other feature.
        is_declared = name == LINK or (cas.can_be_feature(name) and not writing.is_one_file)
        return is_declared and not _NOT_IN_XML.search(value)

    held = [writing.held_attributes(document, span, fits) for span in document.spans]
    types = _types_so_far(writing)
    written = Cas(types, sofa_string=text, sofa_mime="text")
    token, sentence, entity = map(types.get_type, (cas.TOKEN, cas.SENTENCE, cas.NAMED_ENTITY))
    tokens = tokens_of(document)
    written.add_all(token(begin=start, end=end) for start, end in tokens)
    written.add_all(
        sentence(begin=tokens[first][0], end=tokens[last - 1][1])
        for first, last in sentence_slices(document, tokens, ())
    )
    for span, attributes in zip(document.spans, held, strict=True):
        label = writing.label(document, span, lambda label: _NOT_IN_XML.sub("_", label))
        written.add(
            entity(begin=span.start, end=span.end, value=label, **cas.to_features(attributes))
        )
    return {".xmi": written.to_xmi().encode()}


def settings(labels: Sequence[str], writing: Writing) -> dict[str, bytes]:
    return {"TypeSystem.xml": _types_so_far(writing).to_xml().encode()}
