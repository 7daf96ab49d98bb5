"""The active hours that the unfinished documents will take, at the team's pace and share."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

from django.db.models import QuerySet, Sum

from annotator.corpus.models import Split
from annotator.projects.models import EVERY_ONE, Project, Workflow
from annotator.reports.totals import Total
from annotator.workflow.models import Case, Layer, Stage
from annotator.workflow.queue.staffing import Team

Kind = Layer.Kind


def hours_left(project: Project, cases: QuerySet[Case], totals: Sequence[Total]) -> float | None:
    """Return None while annotation or adjudication lies ahead and none has been timed."""
    pace, left = _seconds_a_word(totals), _words_left(project, cases, totals)
    pace.setdefault(Kind.CONFERENCE, 0)
    if left.keys() - pace.keys():
        return None
    return sum(words * pace[kind] for kind, words in left.items()) / 3600


def _seconds_a_word(totals: Sequence[Total]) -> dict[str, float]:
    seconds, words = Counter[str](), Counter[str]()
    for total in totals:
        if total.status == Layer.Status.SUBMITTED:
            seconds[total.kind] += total.timed_seconds
            words[total.kind] += total.timed_words
    return {kind: seconds[kind] / words[kind] for kind in +words}


def _words_left(
    project: Project, cases: QuerySet[Case], totals: Sequence[Total]
) -> dict[str, float]:
    """Count the words that are still to go through each kind of work, once for each pass."""
    left: dict[str, float] = defaultdict(float)
    drafts = (
        one for one in totals if (one.kind, one.status) == (Kind.ANNOTATION, Layer.Status.DRAFT)
    )
    left[Kind.ANNOTATION] = sum(total.words for total in drafts)
    team, unfinished = Team(project), cases.exclude(stage__in=(Stage.GOLD, Stage.FLAGGED))
    groups = unfinished.values(
        "stage", "sealed", "seats", "open_seats", "second_asked", "document__split"
    )
    for group in groups.annotate(words=Sum("document__words")).order_by():
        seats, pairs = _seats_and_pairs(team, group)
        left[Kind.ANNOTATION] += seats * group["words"]
        if project.workflow == Workflow.CONFERENCE:
            left[Kind.CONFERENCE] += pairs * group["words"]
        if project.workflow != Workflow.SOLO:
            left[Kind.GOLD] += group["words"]
    return {kind: words for kind, words in left.items() if words}


def _seats_and_pairs(team: Team, group: Mapping[str, Any]) -> tuple[float, float]:
    """Return how many annotators a document can expect to get yet, and how many conferences."""
    project, stage, split = team.project, group["stage"], group["document__split"]
    if stage == Stage.ADJUDICATION:
        return 0, 0
    is_undrawn = split == Split.TRAIN and project.is_sampled and not group["second_asked"]
    second = project.double_share / EVERY_ONE
    if stage != Stage.NEW:
        expected = second if is_undrawn and group["sealed"] and group["seats"] == 1 else 0
        return group["open_seats"] + expected, group["seats"] // 2 + expected
    if is_undrawn:
        return 1 + second, second
    pairs = 1 + team.two_pair_percent / EVERY_ONE if split == Split.TEST else 1
    return pairs * project.annotators_per_document, pairs
