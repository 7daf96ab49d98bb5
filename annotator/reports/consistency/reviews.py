"""Running a consistency review of a project's gold, and reading its findings."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Final

from django.db.models import QuerySet
from django.utils.translation import gettext as _

from annotator.corpus.bulk import insert
from annotator.corpus.queries import as_engine_document
from annotator.errors import Refusal
from annotator.jobs.models import Job
from annotator.jobs.queries import jobs_of
from annotator.jobs.services import enqueue
from annotator.projects.models import Membership, Project
from annotator.projects.tagset import Tagset
from annotator.reports.consistency.models import Finding, Review
from annotator.workflow.access import all_layers, gold_of, visible_layers
from annotator.workflow.marks import as_marks, read_spans, write_marks
from annotator.workflow.models import Layer
from ner_engine.evaluation import consistency
from ner_engine.text.normalise import name_key

JOB: Final = "consistency-review"
MOST_FINDINGS: Final = 5000


def open_gold(layers: QuerySet[Layer]) -> QuerySet[Layer]:
    """The gold that every reviewer may see, so that one review serves them all."""
    return gold_of(layers).filter(case__sealed=False)


def start_review(member: Membership) -> Job:
    if not open_gold(visible_layers(member)).exists():
        raise Refusal(_("There is no gold to review yet."), "no-gold")
    return enqueue(JOB, project_id=member.project.pk, created_by=member.user, key="")


def latest_job(project: Project) -> Job | None:
    return jobs_of(project.pk).filter(kind=JOB).first()


def latest_review(project: Project) -> Review | None:
    return Review.objects.filter(project=project).first()


@dataclass(frozen=True)
class Outcome:
    review: Review
    findings: list[Finding]

    def save(self) -> None:
        """In place of the review before it. The caller holds a transaction."""
        Review.objects.filter(project=self.review.project).delete()
        self.review.save()
        present = set(self.review.project.cases.values_list("pk", flat=True))  # imports get undone
        findings = [finding for finding in self.findings if finding.case_id in present]
        for finding in findings:
            finding.review = self.review
        insert(findings)


def review_gold(project: Project, progress: Callable[[float], None]) -> Outcome:
    """For a worker: it trains taggers."""
    layers = open_gold(all_layers(project)).select_related("case__document").order_by("case")
    gold, tagset = list(layers), Tagset.of(project.pk)
    documents = [
        as_engine_document(layer.case.document, read_spans(layer.spans, tagset)) for layer in gold
    ]
    predictions = consistency.cross_validate(documents, progress)
    findings = [
        Finding(
            case_id=gold[found.document].case_id,
            old=write_marks(as_marks(found.old, tagset)),
            new=write_marks(as_marks(found.new, tagset)),
            kind=found.kind,
            name=found.name,
            score=found.score,
            like_new=found.like_new,
            like_old=found.like_old,
            confidence=found.confidence,
        )
        for found in consistency.review(documents, predictions)[:MOST_FINDINGS]
    ]
    spans = sum(len(document.spans) for document in documents)
    review = Review(
        project=project, documents=len(gold), spans=spans, tagged_documents=len(predictions)
    )
    return Outcome(review, findings)


def findings_for(member: Membership, kind: str = "", name: str = "") -> QuerySet[Finding]:
    """Those not yet fixed, the likeliest mistakes first."""
    findings = Finding.objects.filter(
        review__project=member.project,
        fix=None,
        case__in=open_gold(visible_layers(member)).values("case"),
    )
    if kind:
        findings = findings.filter(kind=kind)
    if name:
        findings = findings.filter(name__contains=name_key(name))
    return findings.order_by("-score", "pk")
