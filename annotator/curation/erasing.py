"""Erasing a document for good, with its earlier texts and whatever quotes it."""

import logging
from collections.abc import Iterator
from functools import partial
from typing import Any
from zipfile import ZipFile

import orjson
from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import QuerySet
from django.utils.translation import gettext as _

from annotator.accounts.models import User
from annotator.base.errors import Conflict
from annotator.base.sql import update
from annotator.corpus import buckets
from annotator.corpus.models import Document, Split, TextBucket
from annotator.curation.splits import models_since_gold, models_taught_with, texts_of
from annotator.entities.editing import erase_additions
from annotator.exchange.services import ARCHIVE, EXPORT, IMPORT, PREVIEW
from annotator.jobs.models import UNDER_WAY, Job
from annotator.jobs.queries import jobs_of
from annotator.projects.locking import changing
from annotator.projects.models import Project
from annotator.releases import services as releases
from annotator.search import span_index
from annotator.search.models import SpanBucket
from annotator.workflow.locking import lock_case
from annotator.workflow.models import Case, Operation
from annotator.workflow.pay.ledger import record_erasure
from annotator.workflow.record import load_record
from annotator.workflow.signals import announce, gold_changed
from ner_engine.text import terms

logger = logging.getLogger(__name__)

_COPYING_JOBS = (IMPORT, PREVIEW, EXPORT, ARCHIVE, releases.JOB)
_QUOTING_KEYS = ("samples", "examples", "bad")  # of an import's preview or outcome


def erasure_warning(case: Case) -> str:
    """Say what goes and what stays. It counts no layers, since they may be blind."""
    said = [
        _(
            "This document is erased for good, with its earlier texts, all the work on it and "
            "its rulings. So are the passages quoted in the project's import reports."
        )
    ]
    if count := _exports_since(case).count():
        said.append(
            _("Stored exports and archives that are deleted: %(count)d.") % {"count": count}
        )
    if names := ", ".join(f"\u2068{name}\u2069" for name in _releases_holding(case)):
        said.append(_("These releases still hold it: %(names)s.") % {"names": names})
    models = [
        *models_since_gold(case.project, [case.pk]),
        *models_taught_with(case.project, [case.pk]),
    ]
    kept = sorted({model.number for model in models if model.file})
    if case.document.split == Split.TRAIN and kept:
        numbers = ", ".join(map(str, kept))
        said.append(
            _("These models keep what they learnt from it: %(numbers)s.") % {"numbers": numbers}
        )
    said.append(_("Backups, downloaded files and uploads not yet imported are not changed."))
    return " ".join(said)


def _exports_since(case: Case) -> QuerySet[Job]:
    jobs = jobs_of(case.project_id).filter(kind__in=(EXPORT, ARCHIVE), result__isnull=False)
    return jobs.filter(finished_at__gte=case.batch.created_at)


def _releases_holding(case: Case) -> Iterator[str]:
    hashes = set(texts_of([case.pk]).values_list("document__text_hash", flat=True))
    for release in case.project.releases.order_by("pk"):
        if default_storage.exists(release.key):
            with default_storage.open(release.key) as file, ZipFile(file) as archive:
                splits = orjson.loads(archive.read("splits.json"))
            if any(each["sha256"] in hashes for listed in splits.values() for each in listed):
                yield release.name


def erase(case: Case, actor: User) -> None:
    project = case.project
    with changing(project):
        record_erasure(load_record(lock_case(case)))
        if jobs_of(project.pk).filter(UNDER_WAY, kind__in=_COPYING_JOBS).exists():
            raise Conflict(_("An import, export or release is running. Try again afterwards."))
        ids = list(texts_of([case.pk]).values_list("pk", flat=True))
        for pk in ids:
            buckets.remove(TextBucket.objects.filter(project=project), terms.POSTING, pk)
            buckets.remove(SpanBucket.objects.filter(project=project), span_index.POSTING, pk)
            Operation.objects.filter(key__regex=f"^[0-9]+:{pk}:").delete()
        for version in project.model_versions.only("project", "dev_spans"):
            if [pk for pk in ids if version.dev_spans.pop(str(pk), None) is not None]:
                version.save(update_fields=["dev_spans"])
        for key in _exports_since(case).values_list("result__key", flat=True):
            transaction.on_commit(partial(default_storage.delete, key))
        _exports_since(case).delete()
        _forget_quotations(project)
        erase_additions(project, ids)
        Document.objects.filter(pk__in=ids).delete()
        announce(gold_changed, project.pk)
    logger.info("%s erased document %d of %s", actor.username, case.pk, project.slug)


def _forget_quotations(project: Project) -> None:
    """Empty the examples of every import, since any of them may have quoted a text that it met."""
    records = list(project.imports.only("project", "preview", "outcome"))
    for record in records:
        record.preview, record.outcome = _unquoted(record.preview), _unquoted(record.outcome)
    update(records, "preview", "outcome")
    jobs = list(jobs_of(project.pk).filter(kind=IMPORT, result__isnull=False))
    for job in jobs:
        job.result = _unquoted(job.result)
    update(jobs, "result")


def _unquoted(value: Any) -> Any:
    if isinstance(value, dict):
        return {
            key: [] if key in _QUOTING_KEYS and isinstance(each, list) else _unquoted(each)
            for key, each in value.items()
        }
    return [_unquoted(each) for each in value] if isinstance(value, list) else value
