"""A project's documents and layers as a stream, with an account of what is in and what is out."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, Any, Final

from django.db.models import Q, QuerySet
from django.utils.translation import gettext as _

from annotator.base.chunking import Progress, chunked
from annotator.base.errors import Conflict, Refusal
from annotator.corpus.models import Document as StoredDocument
from annotator.corpus.queries import as_engine_document
from annotator.exchange.notes import list_notes
from annotator.exchange.options import ALL, GOLD, annotator_in
from annotator.exchange.people import find_person, names_in
from annotator.projects.models import Project
from annotator.projects.tagset import Tagset
from annotator.workflow.access import cases_of, corpus_layers, earlier_texts, gold_of
from annotator.workflow.models import Layer, Stage
from annotator.workflow.stored_spans import read_spans
from ner_engine import formats
from ner_engine.document import SPLITS, Attributes, Document, Span
from ner_engine.formats.files.grouping import ANNOTATORS_FOLDER
from ner_engine.formats.registry import WRITABLE, find_format
from ner_engine.formats.writer import AGREED, WHOLE, free_name, zip_folder

PART: Final = 200  # documents in memory at once
_BLIND_ANNOTATION: Final = Q(kind=Layer.Kind.ANNOTATION, round=1)


def check_layer(project: Project, layer: str) -> int | None:
    """Refuse an unknown choice of layer. Return the user id for annotator:NAME, or else None."""
    if name := annotator_in(layer):
        return find_person(project, name)
    if layer not in (GOLD, ALL):
        message = _("Export gold, annotator:NAME or all, not %(choice)s.") % {"choice": layer}
        raise Refusal(message, field="layer")
    return None


def check_format(name: str) -> formats.Format:
    """Refuse a format that this site cannot write, before a job is queued for it."""
    row = formats.FORMATS.get(name)
    if row and not row.is_installed:
        message = _("%(format)s needs a package that this site lacks: %(command)s")
        words = {"format": _(row.title), "command": f'pip install "wifaq[{row.extra}]"'}
        raise Refusal(message % words, "missing-extra", field="format")
    return find_format(name, WRITABLE)


class Export:
    """One choice of a project's documents and layers, to be written once.

    `layers` are those that the reader may see: `visible_layers`, or for a command `all_layers`.
    Documents come in the order of their import. `ids` and `split` narrow them, `names` may
    give annotators pseudonyms, and `adapt` may change each document. A format that cannot hold
    the split gets a file for each split, unless `mix_splits` is set.
    """

    def __init__(
        self,
        project: Project,
        layers: QuerySet[Layer],
        layer: str = GOLD,
        *,
        split: str | None = None,
        ids: Collection[int] | None = None,
        names: dict[int, str] | None = None,
        adapt: Callable[[Document], Document] = lambda document: document,
        mix_splits: bool = False,
        progress: Progress = lambda fraction: None,
    ) -> None:
        self.layer, self.report = layer, formats.Report()
        self._layers, self._progress = corpus_layers(layers), progress
        self._owner = check_layer(project, layer)
        self._names = names or names_in(project)
        self._tagset = Tagset.of(project.pk)
        self._adapt, self._mix_splits = adapt, mix_splits
        self._list_layers()
        self._split_of = self._select(project, split, None if ids is None else set(ids))

    def _select(self, project: Project, split: str | None, ids: set[int] | None) -> dict[int, str]:
        """Return the split of each document that goes out, by id, and list the others."""
        cases = cases_of(project).filter(document__split=split) if split else cases_of(project)
        columns = (
            "pk",
            "document__name",
            "document__split",
            "stage",
            "flag",
            "calibration",
            "sealed",
        )
        hidden = self._hidden(project)
        chosen = {}
        for pk, name, its_split, stage, flag, calibration, sealed in cases.order_by(
            "pk"
        ).values_list(*columns):
            if ids is not None and pk not in ids:
                continue
            why, in_corpus = None, not (flag or calibration)
            if not in_corpus:
                why = "flagged" if flag else "calibration"
            elif sealed and pk in hidden:
                why = "blind"
            elif self.layer != ALL and pk not in self._main:
                why = "no-gold" if self.layer == GOLD else "not-annotated"
            if why:
                self.report.note(why, str(Stage(stage).label), name or f"document-{pk}")
            if in_corpus and (self.layer == ALL or pk in self._main):
                chosen[pk] = its_split
        if self.layer != GOLD:
            left = self._layers.filter(_BLIND_ANNOTATION, case__in=earlier_texts(project))
            left = left.filter(owner=self._owner) if self._owner else left
            self.report.counts["earlier-texts"] = left.filter(case__sealed=False).count()
        if self.layer == ALL:
            later = self._layers.exclude(_BLIND_ANNOTATION).exclude(kind=Layer.Kind.GOLD)
            by_case = Counter(later.values_list("case", flat=True))
            self.report.counts["later-layers"] = sum(by_case[pk] for pk in chosen)
        if self.layer == ALL and self._tagset.questions:
            own = self._layers.filter(_BLIND_ANNOTATION).values_list("case", "attributes")
            read = self._tagset.questions.read
            self.report.counts["own-answers"] = sum(pk in chosen for pk, one in own if read(one))
        return chosen

    def _list_layers(self) -> None:
        """Find the ids of the layers that go out. Their spans are frozen, and are read later."""
        blind = self._layers.filter(_BLIND_ANNOTATION)
        main = blind.filter(owner=self._owner) if self._owner else gold_of(self._layers)
        self._main: dict[int, int] = dict(main.values_list("case", "pk"))
        self._named: dict[int, dict[str, int]] = defaultdict(dict)
        if self.layer == ALL:
            for case, owner, pk in blind.order_by("seat").values_list("case", "owner", "pk"):
                self._named[case][self._names.get(owner, f"user-{owner}")] = pk

    def _hidden(self, project: Project) -> set[int]:
        """Find the documents whose wanted annotations are still blind to the reader."""
        if self.layer == GOLD:
            return set()
        work = corpus_layers(Layer.objects.filter(_BLIND_ANNOTATION, case__project=project))
        work = work.filter(case__sealed=True).exclude(pk__in=self._layers.values("pk"))
        work = work.filter(owner=self._owner) if self._owner else work
        return set(work.values_list("case", flat=True))

    @property
    def ids(self) -> list[int]:
        return list(self._split_of)

    def documents(self, format: str = "jsonl") -> Iterator[Document]:
        return self._load(self.ids, format, self._progress)

    def _load(self, all_ids: list[int], format: str, progress: Progress) -> Iterator[Document]:
        for ids in chunked(all_ids, PART, progress):
            spans, covers = self._spans_by_layer(ids), self._covers(ids, format)
            answers = self._answers(ids)
            for row in StoredDocument.objects.filter(pk__in=ids).defer("sketch").order_by("pk"):
                layers = {name: spans[pk] for name, pk in self._named.get(row.pk, {}).items()}
                main = spans.get(self._main.get(row.pk, 0))
                document = as_engine_document(row, main, layers, covers.get(row.pk))
                if given := answers.get(row.pk):
                    document = replace(document, attributes=given)
                yield self._adapt(document)

    def _answers(self, ids: list[int]) -> dict[int, Attributes]:
        """Return the main layer's answers to the project's questions, by document."""
        questions = self._tagset.questions
        wanted = [self._main[case] for case in ids if case in self._main] if questions else []
        found = Layer.objects.filter(pk__in=wanted).values_list("case", "attributes")
        return {case: questions.read(stored) for case, stored in found}

    def _covers(self, ids: list[int], format: str) -> dict[int, frozenset[str]]:
        """Return the classes that each document's main layer, or else its first, covers."""
        wanted = [
            self._main.get(case) or min(self._named[case].values(), default=0) for case in ids
        ]
        found = Layer.objects.filter(pk__in=wanted).values_list("case", "covers")
        covers = {case: self._tagset.covered(class_ids) for case, class_ids in found}
        if "covers" in formats.FORMATS[format].keeps:
            return covers
        # Other formats list it as lost, which matters only where some class is not covered.
        return {case: codes for case, codes in covers.items() if codes < {*self._tagset.codes}}

    def _spans_by_layer(self, ids: list[int]) -> dict[int, list[Span]]:
        wanted = [self._main[case] for case in ids if case in self._main]
        wanted += [pk for case in ids for pk in self._named.get(case, {}).values()]
        found = Layer.objects.filter(pk__in=wanted).values_list("pk", "spans")
        if len(found) < len(wanted):
            raise Conflict(_("An import was undone during the export. Export again."))
        return {pk: read_spans(rows, self._tagset) for pk, rows in found}

    @property
    def splits(self) -> list[str]:
        present = set(self._split_of.values())
        return [split for split in SPLITS if split in present]

    def divides_layers(self, format: str) -> bool:
        """Tell whether each annotator needs a file, because the format holds one layer."""
        row = formats.FORMATS[format]
        return self.layer == ALL and "layers" not in row.keeps and row.holds_spans

    def divides_splits(self, format: str) -> bool:
        """Tell whether each split needs a file, because the format cannot hold the split."""
        if self._mix_splits or "split" in formats.FORMATS[format].keeps:
            return False
        return len(self.splits) > 1 or self.divides_layers(format)

    def is_divided(self, format: str) -> bool:
        return self.divides_layers(format) or self.divides_splits(format)

    def suffix(self, format: str) -> str:
        return ".zip" if self.is_divided(format) else formats.FORMATS[format].download_suffix

    def write(self, out: IO[bytes], format: str, **writing: Any) -> None:
        """Write one file, which is a zip if the export is divided."""
        if not self.is_divided(format):
            self._write(self.documents(format), out, format, **writing)
            return
        with TemporaryDirectory(prefix="wifaq-") as folder:
            self.write_folder(Path(folder), format, self.divides_splits(format), **writing)
            zip_folder(Path(folder), out, level=1)

    def write_folder(self, folder: Path, format: str, by_split: bool, **writing: Any) -> None:
        """Write a file for each split or one for the corpus, and likewise for each annotator."""
        row, files = formats.FORMATS[format], self._plan_files(format, by_split)
        if self.divides_layers(format) and writing.get("nested") is None:
            writing["nested"] = True  # agreement is counted on inner spans too
        for done, (stem, layer, ids) in enumerate(files):
            path = folder / (stem if row.many_files else stem + row.suffix)
            path.parent.mkdir(parents=True, exist_ok=True)
            documents = self._load(ids, format, partial(self._advance, done, len(files)))
            if by_split and "split" not in row.keeps:  # the file's name holds it
                documents = (replace(document, split=None) for document in documents)
            self._write(documents, path, format, layer=layer, **writing)

    def _advance(self, done: int, files: int, fraction: float) -> None:
        self._progress((done + fraction) / files)

    def _plan_files(self, format: str, by_split: bool) -> list[tuple[str, str | None, list[int]]]:
        """Return each file's path without a suffix, its layer, and the ids of its documents."""
        holds_unlabelled = "unlabelled" in formats.FORMATS[format].keeps
        ids: dict[tuple[str | None, str], list[int]] = defaultdict(list)
        by_layer = self.divides_layers(format)
        for pk, split in self._split_of.items():
            layers: list[str | None] = [None]
            if by_layer:
                has_agreed = holds_unlabelled or pk in self._main
                layers = [*[AGREED] * has_agreed, *self._named.get(pk, ())]
                self.report.counts["no-layer"] += not layers
            for layer in layers:
                ids[layer, split if by_split else WHOLE].append(pk)
        taken: set[str] = set()
        folders: dict[str | None, str] = {
            name: f"{ANNOTATORS_FOLDER}/{free_name(name, taken)}/"
            for name in sorted({layer for layer, _stem in ids if layer})
        }
        return [(folders.get(layer, "") + stem, layer, pks) for (layer, stem), pks in ids.items()]

    def _write(
        self, documents: Iterator[Document], out: Path | IO[bytes], format: str, **writing: Any
    ) -> None:
        formats.write(documents, out, format, report=self.report, keep_apart=True, **writing)

    def summary(self) -> dict[str, Any]:
        """Count what the written files hold, and list what was changed or left out."""
        return {
            "layer": self.layer,
            "documents": self.report.documents,
            "spans": self.report.spans,
            "scheme": self.report.scheme,
            "notes": list_notes(self.report),
        }
