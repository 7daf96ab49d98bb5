"""Several annotators' versions of a text as the layers of one document."""

import pickle
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from hashlib import blake2b
from pathlib import PurePosixPath
from tempfile import TemporaryFile

from ner_engine.document import Document
from ner_engine.errors import InputError, Message
from ner_engine.formats.files.corpus_file import ANNOTATORS_FOLDER, CorpusFile
from ner_engine.formats.meta import origin
from ner_engine.formats.report import Report


def take_layer(document: Document, name: str) -> Document:
    spans = document.layers.get(name)
    return replace(document, spans=spans or (), labelled=spans is not None, layers={})


def merge_layers(
    versions: Iterable[tuple[CorpusFile, Iterable[Document]]], report: Report
) -> Iterator[Document]:
    """Join the versions of each text, keeping them in a temporary file to save memory."""
    places: dict[tuple[object, int], list[tuple[CorpusFile, int]]] = defaultdict(list)
    seen: Counter[tuple[object, object]] = Counter()
    with TemporaryFile() as spool:
        for part, documents in versions:
            for document in documents:
                key, owner = _identity(part, document), part if part.id else part.annotator
                seen[key, owner] += 1  # a text that occurs twice pairs up in order
                places[key, seen[key, owner]].append((part, spool.tell()))
                pickle.dump(document, spool)
        # Members' files that list different texts were exported with only the confirmed ones.
        owners = {owner for _, owner in seen}
        confirmed = any(len(found) < len(owners) for found in places.values())
        for found in places.values():
            copies = []
            for part, position in found:
                spool.seek(position)
                copies.append((part, pickle.load(spool)))
            yield _join(copies, confirmed, report)


def _identity(part: CorpusFile, document: Document) -> object:
    """Return what a document's versions share: the name of its own file, or else its text."""
    if part.id:
        return part.id
    if document.id == part.source.stem and not part.source.annotator:
        return PurePosixPath(part.source.stem).name
    return blake2b(document.text.encode(), digest_size=16).digest()


def _join(copies: list[tuple[CorpusFile, Document]], confirmed: bool, report: Report) -> Document:
    agreed = next((copy for part, copy in copies if part.finished and not part.annotator), None)
    first_part, first = min(copies, key=lambda copy: not copy[0].finished)
    merged = agreed or replace(first, spans=(), labelled=False, layers={})
    layers = dict(merged.layers)
    for part, copy in copies:
        if not part.annotator:
            continue
        if copy.text != merged.text:
            cause = Message(
                "%(annotator)s's text differs from the one in %(file)s",
                annotator=part.annotator,
                file=origin(merged)[0],
            )
            report.reject(InputError("text-differs", cause, *origin(copy)))
        elif part.is_member and not (copy.spans or confirmed):
            report.note(
                "unfinished", Message("%(name)s marked nothing", name=part.annotator), *origin(copy)
            )
        elif copy.labelled:
            layers[part.annotator] = copy.spans
    name = first_part.id or merged.id
    if name and PurePosixPath(name).match(f"{ANNOTATORS_FOLDER}/*/*"):
        name = str(PurePosixPath(name).parents[2] / PurePosixPath(name).name)
    if not agreed and len(layers) == 1 and first_part.is_alone:
        merged = replace(merged, spans=next(iter(layers.values())), labelled=True)
    return replace(merged, id=name, layers=layers)
