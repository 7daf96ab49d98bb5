"""Read any files, folders and zips as one stream of documents."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, suppress
from dataclasses import replace
from functools import partial
from itertools import groupby
from typing import Final

from ner_engine.document import Document
from ner_engine.errors import InputError, Message
from ner_engine.formats.common.offsets import UNITS
from ner_engine.formats.common.reading import ROLES, Reading, TooManyBadRecords
from ner_engine.formats.files.corpus_file import CorpusFile
from ner_engine.formats.files.grouping import group_files
from ner_engine.formats.files.inputs import Inputs, Paths
from ner_engine.formats.files.layers import merge_layers, take_layer
from ner_engine.formats.files.recognise import SELF_ENCODED, recognise
from ner_engine.formats.files.split_names import (
    ids_without_split,
    in_different_folders,
    named_split,
)
from ner_engine.formats.meta import origin
from ner_engine.formats.registry import READABLE, check_choice, find_format
from ner_engine.formats.release import STAND_OFF, join_texts
from ner_engine.formats.report import FileRead, Report
from ner_engine.tagging_scheme import OUTSIDE

_ANYONE: Final = "any"  # as an annotator's name: whoever alone annotated a text
_EXPORT_AGAIN: Final = Message(
    "this finished work holds no annotations; export the project again with "
    "UIMA CAS XMI (XML 1.0) as its secondary format"
)
_ARTICLE_FORMATS: Final = frozenset({"text", "docx", "brat", "webanno", "xmi", "cas-json", "ace"})


def read(
    paths: Paths,
    *,
    format: str | None = None,
    encoding: str | None = None,
    label_map: Mapping[str, str] | None = None,
    fields: Mapping[str, str] | None = None,
    split_labels: bool = False,
    subtype_map: Mapping[str, str] | None = None,
    predictions: bool = False,
    report: Report | None = None,
    skip_bad: bool = False,
    offsets: str | None = None,
    annotator: str | None = None,
    divide_long: bool = False,
    split: str | None = None,
    leave_out: Callable[[str], bool] = lambda path: False,
) -> Iterator[Document]:
    """Stream the documents, with tidy spans that may nest but never cross.

    After a bad record no more documents come, and one InputError lists all the bad records.
    With `skip_bad` they are only listed in the report. `offsets` names the unit of a doccano
    file that does not settle it. `annotator` takes that person's layer as the spans, and
    "any" takes the only layer of each text that has no agreed version.
    `fields` gives a column, key or layer one of the ROLES, where its name does not say it.
    `split_labels` reads GPE-Town as the class GPE with the subtype Town. `subtype_map` instead
    gives the class of each label that is a subtype. Both apply after `label_map`.
    With `predictions`, a Label Studio file that has any gives those instead of its annotations.
    With `divide_long`, a plain text over the limit for a document becomes several documents.
    A document that states no split gets `split`, or else the one that its file or folder names.
    A file or an archive is not read if `leave_out` says so of its path.
    """
    report = Report() if report is None else report
    fields = fields or {}
    _check_choices(format, encoding, offsets, fields)
    dropped = {label: name for label, name in (subtype_map or {}).items() if name == OUTSIDE}
    start = partial(
        Reading,
        report=report,
        label_map=dropped | dict(label_map or {}),
        subtypes=subtype_map or ({} if split_labels else None),
        fields=fields,
        as_text=format == "text",
        predictions=predictions,
        offsets=offsets,
        skip_bad=skip_bad,
        divide_long=divide_long,
        split=split,
    )
    annotators: set[str] = set()

    def is_wanted(path: str) -> bool:
        if is_left_out := leave_out(path):
            report.note("left-out", file=path)
        return not is_left_out

    with ExitStack() as stack, suppress(TooManyBadRecords):
        sources = Inputs(stack, encoding, is_wanted).find(paths)
        parts = group_files(sources, format, report)
        parts = [part for part in parts if is_wanted(part.group or part.source.name)]
        files = _Files(report, format, start, in_different_folders(sources))
        ids = ids_without_split(sources)
        for document in files.documents(parts):
            if document.id in ids:
                document = replace(document, id=ids[document.id])
            if not document.text.strip():
                report.note("empty-text", Message("there is no text"), *origin(document))
            elif skip_bad or not report.bad:
                annotators.update(document.layers)
                yield _accept(document, annotator, report)
    is_complete = not (report.bad or report.counts["left-out"])
    if is_complete and report.fields and (unknown := sorted(fields.keys() - report.fields.keys())):
        cause = Message(
            "no column, key or layer is called %(name)s; there are: %(names)s",
            name=unknown[0],
            names=", ".join(report.fields),
        )
        raise InputError("field", cause)
    if report.bad and not skip_bad:
        raise report.failure()
    name = sources[0].name if len(sources) == 1 else ""
    if is_complete and not report.documents:
        raise InputError(
            "empty",
            Message.join("\n", [Message("no documents were found"), *report.messages()]),
            name,
        )
    if annotator not in (None, _ANYONE, *annotators):
        known = ", ".join(sorted(annotators)) or Message("none")
        cause = Message(
            "%(annotator)s has no layer; the annotators are: %(known)s",
            annotator=annotator,
            known=known,
        )
        raise InputError("annotator", cause, name)
    report.progress = 1.0


def _check_choices(
    format: str | None, encoding: str | None, offsets: str | None, fields: Mapping[str, str]
) -> None:
    for role in fields.values():
        check_choice("field", role, ROLES)
    if format:
        find_format(format, READABLE)
    if offsets:
        check_choice("offset-unit", offsets, UNITS)
    try:
        "a".encode(encoding or "utf-8")
    except (LookupError, ValueError) as error:
        cause = Message(
            "%(encoding)s is not an encoding; try utf-8, utf-16, cp1256 or iso-8859-6",
            encoding=encoding,
        )
        raise InputError("encoding", cause) from error


def _accept(document: Document, annotator: str | None, report: Report) -> Document:
    if annotator == _ANYONE and annotator not in document.layers:
        is_lone = len(document.layers) == 1 and not document.labelled
        annotator = next(iter(document.layers)) if is_lone else None
    if annotator is not None:
        document = take_layer(document, annotator)
    if document.layers and not document.labelled:
        report.note("no-agreed-version", ", ".join(document.layers), *origin(document))
    report.documents += 1
    report.spans += len(document.spans)
    return document


class _Files:
    def __init__(
        self, report: Report, format: str | None, start: Callable[..., Reading], apart: bool
    ) -> None:
        self._report, self._format, self._start, self._apart = report, format, start, apart
        self._done = self._total = 0

    def documents(self, parts: list[CorpusFile]) -> Iterator[Document]:
        stand_off = [self._start(part.source) for part in parts if part.format == STAND_OFF]
        documents = self._merged([part for part in parts if part.format != STAND_OFF])
        return join_texts(stand_off, documents) if stand_off else documents

    def _merged(self, parts: list[CorpusFile]) -> Iterator[Document]:
        self._total = sum(part.source.size for part in parts) or 1
        for group, members in groupby(parts, key=lambda part: part.group):
            if group is None:
                yield from (document for part in members for document in self._read(part))
            else:
                yield from merge_layers(
                    ((part, self._read(part)) for part in members), self._report
                )

    def _read(self, part: CorpusFile) -> Iterator[Document]:
        source, report = part.source, self._report
        is_annotated = False
        reading = self._start(source, companion=part.companion, is_member=part.is_member)
        with reading.record(None):  # what a reader cannot get past makes the rest of its file bad
            if name := part.format or recognise(reading, self._format):
                encoding = None if name in SELF_ENCODED else (part.companion or source).encoding
                file = FileRead(source.name, name, encoding)
                named = named_split(part, self._apart, is_article=name in _ARTICLE_FORMATS)
                report.files.append(file)
                if encoding and not (source.given_encoding or encoding.startswith("utf")):
                    reading.note(
                        "encoding",
                        Message(
                            "read as %(encoding)s; name another if that is wrong", encoding=encoding
                        ),
                    )
                for document in find_format(name, READABLE).load().read(reading):
                    report.progress = min((self._done + source.position) / self._total, 1.0)
                    if named and document.split is None:
                        document, file.split = replace(document, split=named), named
                    is_annotated = is_annotated or document.labelled
                    yield document
            if part.id and part.finished and not is_annotated:  # only INCEpTION's parts have ids
                raise InputError("format", _EXPORT_AGAIN)
        self._done += source.size
