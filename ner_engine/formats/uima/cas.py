"""What WebAnno TSV and XMI share: the types of DKPro Core, and which layer holds the entities."""

import keyword
import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Final

from ner_engine.document import Document, Range, Span
from ner_engine.errors import Message
from ner_engine.formats.common.attributes import LINK, WIKIDATA_ID, from_text, read_attributes
from ner_engine.formats.common.offsets import Utf16
from ner_engine.formats.common.reading import Reading, quote
from ner_engine.formats.tokens.tags import USUAL_LABEL

_DKPRO: Final = "de.tudarmstadt.ukp.dkpro.core.api"
NAMED_ENTITY: Final = f"{_DKPRO}.ner.type.NamedEntity"
TOKEN: Final = f"{_DKPRO}.segmentation.type.Token"
SENTENCE: Final = f"{_DKPRO}.segmentation.type.Sentence"
_STANDARD: Final = re.compile(r"^(?:de\.tudarmstadt|org\.dkpro|uima)\.|\.(?:Token|Sentence)$")
_LABEL_FEATURES: Final = ("value", "label", "type", "tag", "category")
_ENTITY_LAYER: Final = re.compile(r"(?i:entit|name|^ner?$|^span$)|NER")
_WIKIDATA: Final = "http://www.wikidata.org/entity/"
_FEATURE_NAME: Final = re.compile("[A-Za-zء-ي][A-Za-zء-ي0-9_]*")
_FEATURES: Final = {LINK: "identifier", "value": "normalizedValue"}  # "value" holds the label
_ATTRIBUTES: Final = {feature: name for name, feature in _FEATURES.items()}
_RESERVED: Final = ("begin", "end", "sofa", "self", "type", "xmiID", "xmlns", *_ATTRIBUTES)


@dataclass(slots=True)
class Annotation:
    layer: str
    start: int  # UTF-16 units
    end: int
    label: str | None
    others: Mapping[str, str]  # its other features, such as a link
    line: int | None = None


def short_name(layer: str) -> str:
    return layer.rpartition(".")[2]


def can_be_feature(name: str) -> bool:
    return bool(_FEATURE_NAME.fullmatch(name)) and not (
        name in _RESERVED or keyword.iskeyword(name)
    )


def feature_name(attribute: str) -> str:
    return _FEATURES.get(attribute, attribute)


def to_features(attributes: Mapping[str, str]) -> dict[str, str]:
    """Return attributes as the features of a NamedEntity, with a Wikidata link as its IRI."""
    return {
        feature_name(name): _WIKIDATA + value
        if name == LINK and WIKIDATA_ID.fullmatch(value)
        else value
        for name, value in attributes.items()
    }


def _from_features(features: Mapping[str, str]) -> dict[str, str | bool]:
    attributes = {_ATTRIBUTES.get(name, name): from_text(value) for name, value in features.items()}
    if WIKIDATA_ID.fullmatch(item := features.get(_FEATURES[LINK], "").removeprefix(_WIKIDATA)):
        attributes[LINK] = item
    return attributes


def label_feature(reading: Reading, layer: str, features: Collection[str]) -> str | None:
    """Return the feature that holds a layer's labels, or None if nothing singles one out."""
    roles = {name: reading.fields.get(f"{short_name(layer)}.{name}") for name in features}
    chosen = [name for name in features if roles[name] == "label"]
    names = [name for name in features if name not in _ATTRIBUTES and not roles[name]]
    usual = [name for name in names if name.lower() in _LABEL_FEATURES]
    if layer == NAMED_ENTITY:
        usual = ["value"]
    feature = next(iter(chosen + usual), names[0] if len(names) == 1 else None)
    for name in features:
        reading.account(f"{short_name(layer)}.{name}", "label" if name == feature else None, None)
    return feature


def _entity_layers(reading: Reading, annotations: Sequence[Annotation]) -> set[str]:
    """Choose the layers that hold the entities, by the user's word or by their names."""
    layers = {short_name(one.layer): one.layer for one in annotations}
    open_names = [name for name in layers if name not in reading.fields]
    custom = [name for name in open_names if not _STANDARD.search(layers[name])]
    chosen = [name for name, role in reading.fields.items() if role == "spans"]
    named = [name for name in open_names if layers[name] == NAMED_ENTITY]
    named = named or [name for name in custom if _ENTITY_LAYER.search(name)]
    earlier = [name for name in reading.report.entity_layers if not named or name in named]
    chosen = chosen or earlier or (named if len(named) == 1 else [])
    for one in annotations:
        name = short_name(one.layer)
        reading.account(name, "spans" if name in chosen else None, one.label or name)
    for name in set(chosen) - reading.report.labelled_layers:
        _check_features(
            reading, name, [one for one in annotations if short_name(one.layer) == name]
        )
    rivals = [n for n in custom if _ENTITY_LAYER.search(n) or USUAL_LABEL.fullmatch(n)]
    has_rival = set(rivals) - set(chosen) and "spans" not in reading.fields.values()
    if custom and (has_rival or not chosen):
        raise reading.unsettled(list(dict.fromkeys([*chosen, *custom])), "spans")
    reading.report.entity_layers.update(chosen)
    return {layers[name] for name in chosen if name in layers}


def _check_features(reading: Reading, layer: str, annotations: Sequence[Annotation]) -> None:
    """Stop if a layer has shown no label so far, while another of its features has values."""
    if any(one.label for one in annotations):
        reading.report.labelled_layers.add(layer)
        return
    values = [
        (f"{layer}.{feature}", value)
        for one in annotations
        for feature, value in one.others.items()
        if feature not in _ATTRIBUTES and f"{layer}.{feature}" not in reading.fields
    ]
    if values and not any(
        k.startswith(f"{layer}.") and v == "label" for k, v in reading.fields.items()
    ):
        for name, value in values:
            reading.account(name, None, value)
        raise reading.unsettled(list(dict(values)), "label")


def document(
    reading: Reading,
    text: str,
    annotations: Sequence[Annotation],
    tokens: Iterable[Range],
    sentences: Iterable[Range],
) -> Document:
    to_points = Utf16(text).to_points
    chosen = _entity_layers(reading, annotations)
    spans = []
    for annotation in annotations:
        place = f"{annotation.start}-{annotation.end}"
        if annotation.layer not in chosen:
            reading.note(
                "other-annotation", f"{short_name(annotation.layer)} {place}", annotation.line
            )
            continue
        start, end = to_points(annotation.start), to_points(annotation.end)
        attributes = read_attributes(reading, annotation.line, _from_features(annotation.others))
        label = (annotation.label or "").strip()
        if not label:
            reading.note("no-label", f"{place} {quote(text[start:end])}", annotation.line)
        elif span := reading.unless_empty(
            text, Span(start, end, label, attributes=attributes), annotation.line
        ):
            spans.append(span)
    own_tokens, own_sentences = (
        _in_a_row(reading, text, sorted((to_points(a), to_points(b)) for a, b in ranges if a < b))
        for ranges in (tokens, sentences)
    )
    return reading.document(
        None, text, spans, id=reading.source.stem, tokens=own_tokens, sentences=own_sentences
    )


def _in_a_row(reading: Reading, text: str, ranges: list[Range]) -> list[Range] | None:
    edges = [0, *(edge for pair in ranges for edge in pair), len(text)]
    if any(before > after for before, after in pairwise(edges)):
        reading.note(
            "other-annotation", Message("tokens or sentences that overlap or leave the text")
        )
        return None
    return ranges or None
