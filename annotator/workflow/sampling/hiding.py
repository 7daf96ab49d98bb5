"""Keeping the sample from annotators. To see that someone else has a document is to know it."""

from django.db import models
from django.db.models import Exists, F, OuterRef, QuerySet, Value, When
from django.utils import timezone

from annotator.corpus.models import Split
from annotator.projects.models import Membership
from annotator.workflow.models import PATIENCE, Case, Layer, Stage


def is_blind_to_sample(member: Membership) -> bool:
    return member.is_annotator and member.project.is_sampled


def _could_be_sampled(member: Membership) -> QuerySet[Case]:
    if not is_blind_to_sample(member):
        return Case.objects.none()
    return Case.objects.filter(
        project=member.project_id, sealed=True, calibration=False, document__split=Split.TRAIN
    )


def _own_layers(member: Membership, *statuses: Layer.Status) -> Exists:
    return Exists(
        Layer.objects.filter(case=OuterRef("pk"), owner=member.user_id, status__in=statuses)
    )


def partners_hidden(member: Membership) -> QuerySet[Case]:
    """Return the cases on which the member must not see who else works.

    An admin is shown those on which someone else's draft lies idle, so as to take it back.
    """
    hidden = _could_be_sampled(member).exclude(_own_layers(member, Layer.Status.SUBMITTED))
    if not member.is_admin:
        return hidden
    idle = Layer.objects.filter(
        case=OuterRef("pk"), status=Layer.Status.DRAFT, touched_at__lt=timezone.now() - PATIENCE
    )
    return hidden.filter(_own_layers(member, Layer.Status.DRAFT) | ~Exists(idle))


def shown_as_new(member: Membership) -> QuerySet[Case]:
    """Return the cases that others have started, and that the member sees as new."""
    mine = _own_layers(member, Layer.Status.DRAFT)
    return partners_hidden(member).filter(~mine, stage=Stage.ANNOTATION, batch__published=True)


def shown_stage(member: Membership, case: Case) -> Stage:
    is_hidden = is_blind_to_sample(member) and shown_as_new(member).filter(pk=case.pk).exists()
    return Stage.NEW if is_hidden else Stage(case.stage)


def stage_column(member: Membership) -> F | models.Case:
    """Return the stage that the member is shown, as a column of a query on documents."""
    if not is_blind_to_sample(member):
        return F("case__stage")
    hidden = When(pk__in=shown_as_new(member).values("pk"), then=Value(Stage.NEW.value))
    return models.Case(hidden, default=F("case__stage"))
