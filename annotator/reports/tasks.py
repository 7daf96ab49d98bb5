"""Counts documents ahead of time, so that the report opens at once after a long absence."""

from typing import Final

from django.db.models import Exists, OuterRef

from annotator.jobs.context import JobContext
from annotator.jobs.registry import housekeeping, register
from annotator.jobs.services import enqueue
from annotator.projects.models import Project
from annotator.projects.tagset import Tagset
from annotator.reports.counts import counts_for
from annotator.reports.models import CaseCounts
from annotator.reports.work import reported_layers
from annotator.workflow.access import all_layers
from annotator.workflow.models import Layer

WORTH_A_JOB: Final = 100  # documents; fewer are counted as the page opens


@register("count-agreement")
def count_agreement(job: JobContext) -> None:
    for project in Project.objects.filter(pk=job.project_id or 0):
        layers = reported_layers(all_layers(project))
        counts_for(project, layers, Tagset.of(project.pk), job.progress)


@housekeeping
def count_ahead() -> None:
    counted = CaseCounts.objects.filter(case=OuterRef("case"))
    for project in Project.objects.all():
        annotations = reported_layers(all_layers(project)).filter(kind=Layer.Kind.ANNOTATION)
        if annotations.filter(~Exists(counted)).values("case").distinct().count() >= WORTH_A_JOB:
            enqueue("count-agreement", project_id=project.pk, key="")
