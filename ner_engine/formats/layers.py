"""Several annotators' versions of a text as the layers of one document."""

import pickle
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from hashlib import blake2b
from pathlib import PurePosixPath
from tempfile import TemporaryFile

from ner_engine.document import Document
from ner_engine.errors import InputError
from ner_engine.formats.meta import origin
from ner_engine.formats.plan import ANNOTATORS_FOLDER, Part
from ner_engine.formats.report import Report


def split_layers(documents: Iterable[Document]) -> dict[str, list[Document]]:
    """For each annotator, the documents that they finished, with their layer as the spans."""
    by_annotator: dict[str, list[Document]] = {}
    for document in documents:
        for name in document.layers:
            by_annotator.setdefault(name, []).append(take_layer(document, name))
    return by_annotator


def take_layer(document: Document, name: str) -> Document:
    spans = document.layers.get(name)
    return replace(document, spans=spans or (), labelled=spans is not None, layers={})


def settle(document: Document, annotator: str | None, report: Report) -> Document:
    """Take the layer that the user asked for, or say that one has to be chosen."""
    if annotator is not None:
        return take_layer(document, annotator)
    if len(document.layers) > 1 and not document.labelled:
        report.note("no-agreed-version", ", ".join(document.layers), *origin(document))
    return document


def merge_layers(
    versions: Iterable[tuple[Part, Iterable[Document]]], report: Report
) -> Iterator[Document]:
    """Join the versions of each text. They wait in a file of our own, to keep memory small."""
    places: dict[tuple[object, int], list[tuple[Part, int]]] = {}
    seen: Counter[tuple[object, str | None]] = Counter()
    with TemporaryFile() as spool:
        for part, documents in versions:
            for document in documents:
                key = _identity(part, document)
                seen[key, part.annotator] += 1  # a text that occurs twice pairs up in order
                places.setdefault((key, seen[key, part.annotator]), []).append((part, spool.tell()))
                pickle.dump(document, spool)
        # Files that list different texts were exported with only the confirmed ones.
        annotators = {annotator for _, annotator in seen}
        same_texts = all(len(found) == len(annotators) for found in places.values())
        for found in places.values():
            copies = []
            for part, position in found:
                spool.seek(position)
                copies.append((part, pickle.load(spool)))
            yield _join(copies, same_texts, report)


def _identity(part: Part, document: Document) -> object:
    """A file for each document pairs up by its name, and a file of many by their texts."""
    return part.id or (_file_name(document, part), blake2b(document.text.encode()).digest())


def _file_name(document: Document, part: Part) -> str | None:
    return PurePosixPath(part.source.stem).name if document.id == part.source.stem else None


def _join(copies: list[tuple[Part, Document]], same_texts: bool, report: Report) -> Document:
    base = next((copy for part, copy in copies if part.annotator is None), None)
    merged = base or replace(copies[0][1], spans=(), labelled=False)
    layers = dict(merged.layers)
    for part, copy in copies:
        if part.annotator is None:
            continue
        if copy.text != merged.text:
            cause = f"{part.annotator}'s text differs from the one in {origin(merged)[0]}"
            report.reject(InputError("text-differs", cause, *origin(copy)))
        elif copy.labelled or (part.lists_unopened and not same_texts):
            layers[part.annotator] = copy.spans
        elif part.lists_unopened:
            report.note("unfinished", f"{part.annotator} marked nothing", *origin(copy))
    if base is None and merged.id and ANNOTATORS_FOLDER in PurePosixPath(merged.id).parts:
        merged = replace(merged, id=PurePosixPath(merged.id).name)
    if len(layers) == 1 and not merged.labelled:
        merged = replace(merged, spans=next(iter(layers.values())), labelled=True)
    return replace(merged, layers=layers)
