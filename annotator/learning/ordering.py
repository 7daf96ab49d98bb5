"""Active learning's hold on the queue. An admin's priorities still come first."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Final

from django.db.models import Count, Q, QuerySet

from annotator.corpus.models import Split
from annotator.projects.models import Project
from annotator.workflow.access import cases_of
from annotator.workflow.models import Case, Stage

_PLACES: Final = 200  # at the front of the queue; the rest keeps the order of import
_WAITING: Final = Q(stage=Stage.NEW, started_at=None)


def plan_front(project: Project, useful: Sequence[int]) -> list[Case]:
    """These train documents, the most useful first, with dev and test ones among them.

    Each split's next document is due when that split has had its share of all that people have
    started. So dev and test keep their share however often the order is made again.
    """
    cases = cases_of(project).filter(calibration=False)
    started = _count_splits(cases.filter(started_at__isnull=False))
    waiting = _count_splits(cases.filter(_WAITING))
    due = []
    for split in Split.values:
        mine = cases.filter(_WAITING, document__split=split).values_list("pk", flat=True)
        if split == Split.TRAIN:
            still_waiting = set(mine.filter(pk__in=useful[:_PLACES]))
            ids = [pk for pk in useful[:_PLACES] if pk in still_waiting]
        else:
            ids = list(mine.order_by("pk")[:_PLACES])
        total = started[split] + waiting[split]
        due += [((started[split] + n + 0.5) / total, pk, split) for n, pk in enumerate(ids)]
    return [
        Case(pk=pk, position=place - _PLACES, chosen_by_model=split == Split.TRAIN)
        for place, (_share, pk, split) in enumerate(sorted(due)[:_PLACES])
    ]


def put_first(project: Project, front: Sequence[Case]) -> None:
    restore_order(project)
    Case.objects.filter(_WAITING).bulk_update(front, ["position", "chosen_by_model"])


def restore_order(project: Project) -> None:
    """Documents that have been started keep the record of who chose them."""
    moved = Case.objects.filter(_WAITING, project=project, position__lt=0)
    moved.update(position=0, chosen_by_model=False)


def _count_splits(cases: QuerySet[Case]) -> dict[str, int]:
    return defaultdict(int, cases.values_list("document__split").annotate(Count("pk")))
