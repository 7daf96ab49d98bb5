"""Write a stream of documents to a file, a folder, a zip or an open stream."""

import os
import re
import shutil
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, Final
from zipfile import ZIP_DEFLATED, ZipFile

from ner_engine.document import Document
from ner_engine.errors import InputError, Message
from ner_engine.formats import subtypes
from ner_engine.formats.common.writing import Writing
from ner_engine.formats.files.corpus_file import ANNOTATORS_FOLDER
from ner_engine.formats.files.layers import take_layer
from ner_engine.formats.meta import ORIGIN, PIECE_OF
from ner_engine.formats.registry import FORMATS, WRITABLE, Format, check_choice, find_format
from ner_engine.formats.report import Report
from ner_engine.tagging_scheme import SCHEMES

AGREED: Final = ""  # as a layer's name: the document's own spans
WHOLE: Final = "corpus"  # the name of a folder's one file
_UNSAFE_IN_NAME: Final = re.compile(r'[\x00-\x1f\x7f/\\:*?"<>|]|^[.~ ]|[. ]$')
_NAME_BYTES: Final = 200


def write(
    documents: Iterable[Document],
    out: str | os.PathLike[str] | IO[bytes],
    format: str = "jsonl",
    *,
    report: Report | None = None,
    scheme: str = "IOB2",
    separator: str = "\t",
    nested: bool | None = None,
    widen: bool = False,
    bare: bool = False,
    keep_apart: bool = False,
    layer: str | None = None,
    join_labels: str | None = None,
) -> Report:
    """Write every document, and list in the report what the format cannot hold.

    A path gets its content only once all is written. A format with a file for each document
    gives a stream a zip, unless `bare` asks for the one file itself. The other choices are for
    token formats: `widen` moves a span to the edges of its tokens instead of splitting them, and
    `nested` writes further tags for nested spans (by default where a document has its own tokens).
    `keep_apart` marks the start of a piece of a CoNLL file where reading would not find it.

    `layer` writes one annotator's spans, or with AGREED the documents' own. Every layer of a
    document gets the same tokens and sentences, so that their files can be read back as one.
    `join_labels` moves subtypes into the labels, as "class-subtype" or as "subtype" alone.
    """
    row = find_format(format, WRITABLE)
    check_choice("scheme", scheme.upper(), SCHEMES)
    if join_labels:
        documents = (subtypes.join_labels(document, join_labels) for document in documents)
    writing = Writing(
        Report() if report is None else report,
        scheme.upper(),
        separator,
        nested,
        widen,
        keep_apart,
        layer,
    )
    if isinstance(out, str | os.PathLike):
        _to_path(iter(documents), Path(out), row, writing)
    else:
        _to_stream(_count_losses(documents, row, writing), out, row, writing, bare)
    return writing.report


def why_unwritable(document: Document, format: str) -> Message | None:
    """Say why `write` leaves the whole document out of this format, or return None."""
    module = FORMATS[format].load()
    return module.why_unwritable(document) if hasattr(module, "why_unwritable") else None


def _to_path(documents: Iterator[Document], path: Path, row: Format, writing: Writing) -> None:
    first = list(islice(documents, 2))
    counted = _count_losses(chain(first, documents), row, writing)
    bare = path.suffix.lower() == row.suffix and not path.is_dir() and _fit_one_file(first, row)
    if row.many_files and not bare and path.suffix.lower() != ".zip":
        with new_folder(path) as folder:
            for name, content in _files(counted, row, writing):
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                (folder / name).write_bytes(content)
    elif path.is_dir():
        with new_folder(path) as folder, (folder / f"{WHOLE}{row.suffix}").open("wb") as stream:
            _to_stream(counted, stream, row, writing, bare)
    else:
        with replacing(path) as stream:
            _to_stream(counted, stream, row, writing, bare)


def _fit_one_file(first: list[Document], row: Format) -> bool:
    """Tell from the first two documents whether one file is enough. Plain texts can be joined."""
    single = len(first) <= 1 and not any(document.layers for document in first)
    return row.name == "text" or (single and row.name != "brat")


def _count_losses(
    documents: Iterable[Document], row: Format, writing: Writing
) -> Iterator[Document]:
    """Yield the documents that the format can hold, counting them and listing what they lose."""
    if writing.layer is not None:
        documents = _one_layer(documents, writing.layer, row, writing)
    for document in documents:
        writing.number += 1
        if cause := why_unwritable(document, row.name):
            writing.note("document", document, cause)
            continue
        layers = document.layers.values() if "layers" in row.keeps else ()
        spans = list(chain(document.spans, *layers))
        writing.report.documents += not writing.is_repeat
        writing.report.spans += len(spans)
        holds = {
            "meta": document.meta.keys() - {ORIGIN, PIECE_OF},
            "id": document.id and PIECE_OF not in document.meta,
            "split": document.split,
            "layers": document.layers,
            "tokens": document.tokens or document.sentences,
            "columns": document.columns,
            "confidence": any(span.confidence is not None for span in document.spans),
            "remarks": any(span.remarks for span in chain(spans, writing.other_spans)),
            "attributes": any(span.attributes for span in spans),
            "answers": document.attributes,
            "covers": document.covers is not None,
            "unlabelled": not (document.states_spans or layers),
        }
        for kind, present in holds.items():
            if present and kind not in row.keeps:
                writing.note(kind, document)
        yield document


def _one_layer(
    documents: Iterable[Document], name: str, row: Format, writing: Writing
) -> Iterator[Document]:
    for document in documents:
        has_agreed = document.states_spans or "unlabelled" in row.keeps
        names = [AGREED] * has_agreed + list(document.layers)
        if name in names:
            writing.is_repeat = name != names[0]
            writing.other_spans = list(chain(document.spans, *document.layers.values()))
            yield replace(document, layers={}) if name == AGREED else take_layer(document, name)


def _to_stream(
    documents: Iterable[Document], out: IO[bytes], row: Format, writing: Writing, bare: bool
) -> None:
    if not row.many_files:
        row.load().write(documents, out, writing)
    elif not bare:
        with ZipFile(out, "w", ZIP_DEFLATED, compresslevel=1) as archive:
            for name, content in _files(documents, row, writing):
                archive.writestr(name, content)
    else:
        _to_one_file(documents, out, row, writing)


def _to_one_file(
    documents: Iterable[Document], out: IO[bytes], row: Format, writing: Writing
) -> None:
    first: list[Document] = []
    writing.is_one_file = True
    for document in documents:
        first = [*first[:1], document]
        if not _fit_one_file(first, row):
            cause = Message(
                "%(title)s needs several files here; name a folder or a zip for them",
                title=row.title,
            )
            raise InputError("many-files", cause)
        if len(first) > 1:
            writing.note("joined", document)
            out.write(b"\n\n")
        out.write(row.load().files(document, writing)[row.suffix])


def _files(
    documents: Iterable[Document], row: Format, writing: Writing
) -> Iterator[tuple[str, bytes]]:
    module = row.load()
    taken: set[str] = set()
    labels: set[str] = set()
    for document in documents:
        name = free_name(document.id or f"document-{writing.number}", taken)
        if document.id and name != document.id:
            writing.note("id", document, Message("written as %(name)s", name=name))
        layers = document.layers if "layers" in row.keeps else {}
        folders: set[str] = set()
        versions = {
            f"{ANNOTATORS_FOLDER}/{free_name(annotator, folders)}/": take_layer(document, annotator)
            for annotator in layers
        }
        if document.states_spans or not layers:
            versions = {"": document, **versions}
        for folder, version in versions.items():
            labels.update(span.label for span in version.spans)
            for suffix, content in module.files(version, writing).items():
                yield folder + name + suffix, content
    if hasattr(module, "settings"):
        yield from module.settings(sorted(labels), writing).items()


def free_name(wanted: str, taken: set[str]) -> str:
    """Make a file name that is valid everywhere and, even ignoring case, not in `taken`."""
    name = stem = (
        _UNSAFE_IN_NAME.sub("_", wanted).encode()[:_NAME_BYTES].decode(errors="ignore") or "_"
    )
    number = len(taken)
    while name.casefold() in taken:
        number += 1
        name = f"{stem}-{number}"
    taken.add(name.casefold())
    return name


@contextmanager
def _draft(path: Path) -> Iterator[Path]:
    if not path.parent.is_dir():
        raise InputError("missing", Message("there is no such folder"), str(path.parent))
    with TemporaryDirectory(prefix=".wifaq-", dir=path.parent) as folder:
        yield Path(folder, "draft")


@contextmanager
def replacing(path: Path) -> Iterator[IO[bytes]]:
    if path.is_symlink() or (path.exists() and not path.is_file()):  # such as /dev/stdout
        with path.open("wb") as stream:
            yield stream
        return
    with _draft(path) as draft:
        with draft.open("wb") as stream:
            yield stream
        if path.exists():
            shutil.copymode(path, draft)
        draft.replace(path)


@contextmanager
def new_folder(path: Path, replaceable: Collection[str] = ()) -> Iterator[Path]:
    """Yield an empty folder, whose content moves to `path` once it is complete.

    `path` must be missing or an empty folder. With `replaceable` it may also be a file, or hold
    files of those names, and these are removed.
    """
    old = [*path.iterdir()] if path.is_dir() else [path] * path.exists()
    if not all(replaceable and f.is_file() and (f == path or f.name in replaceable) for f in old):
        raise InputError(
            "exists", Message("this is not an empty folder; name a new one"), str(path)
        )
    with _draft(path.resolve()) as draft:
        draft.mkdir()
        yield draft
        for file in old:
            file.unlink()
        path.mkdir(exist_ok=True)
        for entry in draft.iterdir():
            shutil.move(entry, path)


def zip_folder(folder: Path, out: IO[bytes], *, level: int | None = None) -> None:
    with ZipFile(out, "w", ZIP_DEFLATED, compresslevel=level) as archive:
        for file in sorted(filter(Path.is_file, folder.rglob("*"))):
            archive.write(file, file.relative_to(folder))
