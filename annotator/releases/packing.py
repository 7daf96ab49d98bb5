"""What a release holds. A change here is a new VERSION."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from shutil import copyfileobj
from tempfile import TemporaryFile
from typing import IO, Any, Final
from zipfile import ZIP_DEFLATED, ZipFile

import orjson
from django.db.models import QuerySet
from django.utils import timezone, translation

from annotator.corpus.models import Split
from annotator.corpus.services import hash_text
from annotator.exchange.exporting import Export
from annotator.exchange.options import ALL, GOLD
from annotator.projects.models import Project
from annotator.projects.queries import tagset_file
from annotator.releases.pseudonyms import Pseudonyms
from annotator.reports.agreement import Report
from annotator.reports.datasheet import write_datasheet
from annotator.workflow.access import gold_of
from annotator.workflow.models import Layer
from ner_engine.document import Document, Span
from ner_engine.formats.json_records import json_line

FORMAT: Final = "wifaq-release"
VERSION: Final = 1


@dataclass(frozen=True)
class Contents:
    name: str
    format: str = "jsonl"
    annotations: bool = False  # each annotator's blind work, beside the gold
    stand_off: bool = False


class _AnonymousExport(Export):
    hide: Callable[[Any], Any]

    def documents(self) -> Iterator[Document]:
        for document in super().documents():
            yield replace(document, id=self.hide(document.id), meta=self.hide(dict(document.meta)))


class Packer:
    def __init__(self, project: Project, layers: QuerySet[Layer], contents: Contents) -> None:
        self._project, self._layers, self._contents = project, layers, contents
        self._pseudonyms = Pseudonyms(project)

    def write(self, out: IO[bytes], progress: Callable[[float], None]) -> dict[str, Any]:
        """Returns the manifest."""
        contents, splits, summaries = self._contents, {}, {}
        exports = {split: self._export(split) for split in Split.values}
        with ZipFile(out, "w", ZIP_DEFLATED) as archive:
            for done, (split, export) in enumerate(exports.items()):
                progress(done / (len(exports) + 1))
                splits[split] = [self._identity(document) for document in export.documents()]
                if splits[split]:
                    self._write_split(archive, split, export)
                summaries[split] = export.summary()
            progress(len(exports) / (len(exports) + 1))
            archive.writestr("splits.json", _json(splits))
            self._write_descriptions(archive)
            manifest = {
                "format": FORMAT,
                "version": VERSION,
                "name": contents.name,
                "created_at": timezone.now().isoformat(timespec="seconds"),
                "file_format": "stand-off" if contents.stand_off else contents.format,
                "annotations": contents.annotations,
                "guideline_version": self._project.guideline_version,
                "documents": {split: len(documents) for split, documents in splits.items()},
                "notes": _notes(summaries.values()),
                "files": archive.namelist(),
            }
            archive.writestr("release.json", _json(manifest))
        return manifest

    def _export(self, split: str) -> Export:
        export = _AnonymousExport(
            self._project,
            self._layers,
            ALL if self._contents.annotations else GOLD,
            split=split,
            ids=gold_of(self._layers).values_list("case", flat=True),
            names=self._pseudonyms.by_user,
        )
        export.hide = self._pseudonyms.hide
        return export

    def _identity(self, document: Document) -> dict[str, Any]:
        """An id may be a headline or a file's name, so a stand-off release has none."""
        named = {} if self._contents.stand_off else {"id": document.id}
        return named | {"sha256": hash_text(document.text)}

    def _write_split(self, archive: ZipFile, split: str, export: Export) -> None:
        with TemporaryFile() as file:  # some writers seek
            if self._contents.stand_off:
                suffix = ".standoff.jsonl"
                file.writelines(map(self._stand_off, export.documents()))
            else:
                suffix = export.suffix(self._contents.format)
                export.write(file, self._contents.format)
            file.seek(0)
            with archive.open(split + suffix, "w", force_zip64=True) as member:
                copyfileobj(file, member)

    def _stand_off(self, document: Document) -> bytes:
        record = self._identity(document) | {
            "characters": len(document.text),
            "spans": _offsets(document.spans),
        }
        if document.layers:
            record["layers"] = {name: _offsets(spans) for name, spans in document.layers.items()}
        return json_line(record)

    def _write_descriptions(self, archive: ZipFile) -> None:
        hide, tagset = self._pseudonyms.hide, tagset_file(self._project)
        for language in ("en", "ar"):
            key = f"guideline_{language}"
            tagset[key] = hide(tagset[key])
            if tagset[key]:
                archive.writestr(f"guidelines.{language}.txt", tagset[key] + "\n")
        for each in tagset["classes"]:
            each.update({key: hide(each[key]) for key in ("definition_en", "definition_ar")})
        archive.writestr("tagset.json", _json(tagset))

        with translation.override("en"):
            report = Report(self._project, self._layers, self._pseudonyms.by_user)
            figures, with_metadata = report.as_dict(), not self._contents.stand_off
            genres = figures["genres"].items() if with_metadata else ()
            figures["genres"] = {hide(genre): part for genre, part in genres}
            archive.writestr("agreement.json", _json(figures))
            archive.writestr("datasheet.md", hide(write_datasheet(report, genres=with_metadata)))


def _offsets(spans: Iterable[Span]) -> list[dict[str, Any]]:
    return [{"start": span.start, "end": span.end, "label": span.label} for span in spans]


def _notes(summaries: Iterable[dict[str, Any]]) -> dict[str, int]:
    """How much was left out or changed, by kind. The examples would quote text and names."""
    counts: Counter[str] = Counter()
    for note in (note for summary in summaries for note in summary["notes"]):
        counts[note["title"]] += note["count"]
    return dict(counts)


def _json(value: Any) -> bytes:
    return orjson.dumps(value, option=orjson.OPT_INDENT_2 | orjson.OPT_SERIALIZE_NUMPY)
