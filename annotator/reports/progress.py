"""How far a project has come, who has what to do, and when it will be done."""

import math
from collections import Counter, defaultdict
from dataclasses import asdict, dataclass
from datetime import date, datetime, timedelta
from functools import cached_property
from typing import Any, Final

from django.db.models import Count, Min, Q, QuerySet, Sum
from django.utils import timezone

from annotator.projects.models import EntityClass, Project
from annotator.projects.queries import live_classes
from annotator.projects.tagset import Tagset
from annotator.reports.agreement import week_of
from annotator.reports.hours_left import hours_left
from annotator.reports.totals import Total, add_up
from annotator.reports.work import reported_layers
from annotator.workflow.access import cases_of, gold_of, with_earlier_texts
from annotator.workflow.models import Conference, Layer, Stage
from annotator.workflow.stored_spans import class_ids_in, ranges_and_classes, scan
from ner_engine.evaluation.scores import ratio

PACE_DAYS: Final = 28
WEEKS_SHOWN: Final = 26
HORIZON_DAYS: Final = 36_500  # a date beyond this says nothing


@dataclass(frozen=True, slots=True)
class Amount:
    documents: int = 0
    words: int = 0


@dataclass(slots=True)
class Person:
    name: str
    full_name: str
    to_annotate: int = 0
    to_confer: int = 0
    to_adjudicate: int = 0
    annotated: int = 0
    annotated_words: int = 0
    adjudicated: int = 0
    annotation_seconds: int = 0
    conference_seconds: int = 0
    adjudication_seconds: int = 0
    words_an_hour: float | None = None  # over their timed annotations


@dataclass(frozen=True, slots=True)
class Forecast:
    words_left: int
    words_a_day: float  # made gold by the team lately; imported gold is no part of the pace
    days_measured: float
    finish: date | None  # None when nothing is left, or there is no pace to go by
    hours_left: float | None  # of everyone's active time, at today's share


class Progress:
    """A project's progress. Span counts come only from `layers`, which workflow.access gives."""

    def __init__(self, project: Project, layers: QuerySet[Layer]) -> None:
        self.project = project
        self._gold = gold_of(reported_layers(layers))  # a reopened one's too
        self._cases = cases_of(project).filter(calibration=False)
        # Work on a replaced text still counts, unless it went on with the new text.
        worked_on = with_earlier_texts(project).filter(calibration=False, flag="")
        self._worked_on = worked_on.filter(Q(replaced_by=None) | Q(sealed=False))
        self._layers = Layer.objects.filter(case__in=self._worked_on)

    @cached_property
    def stages(self) -> dict[str, Amount]:
        return dict.fromkeys(Stage.values, Amount()) | self._amounts("stage")

    @cached_property
    def gold_splits(self) -> dict[str, Amount]:
        return self._amounts("document__split", Q(gold__in=self._gold))

    @cached_property
    def gold_genres(self) -> dict[str, Amount]:
        return self._amounts("document__genre", Q(gold__in=self._gold))

    @cached_property
    def total(self) -> Amount:
        usable = [amount for stage, amount in self.stages.items() if stage != Stage.FLAGGED]
        return Amount(sum(each.documents for each in usable), sum(each.words for each in usable))

    @cached_property
    def unclaimed(self) -> dict[str, int]:
        """Documents that wait for any annotator, and for any adjudicator."""
        claimed = self._layers.filter(kind=Layer.Kind.GOLD, status=Layer.Status.DRAFT)
        open_seat = Q(open_seats__gt=0) & ~Q(stage=Stage.FLAGGED)
        return self._cases.aggregate(
            to_annotate=Count("pk", filter=Q(stage=Stage.NEW) | open_seat),
            to_adjudicate=Count(
                "pk", filter=Q(stage=Stage.ADJUDICATION) & ~Q(pk__in=claimed.values("case"))
            ),
        )

    @cached_property
    def people(self) -> list[Person]:
        members = list(self.project.memberships.select_related("user"))
        people: dict[int, Person] = {
            member.user_id: Person(member.user.username, member.user.name) for member in members
        }
        self._add_layers(people)
        self._add_conferences(people)
        working = {
            member.user_id for member in members if member.is_annotator or member.is_adjudicator
        }
        return sorted(
            (
                person
                for user_id, person in people.items()
                if user_id in working or person != Person(person.name, person.full_name)
            ),
            key=lambda person: person.name,
        )

    @cached_property
    def classes(self) -> list[tuple[EntityClass, int]]:
        """Each class with its number of gold spans."""
        current = Tagset.of(self.project.pk).current
        merged = {pk for pk, into in current.items() if pk != into}
        counts: Counter[int | None] = Counter()
        for _case, rows in scan(self._gold):
            if merged.isdisjoint(class_ids := list(class_ids_in(rows))):
                counts.update(class_ids)
            else:  # two spans in one place may have become one
                spans = {
                    (start, end, current.get(pk)) for start, end, pk in ranges_and_classes(rows)
                }
                counts.update(pk for _start, _end, pk in spans)
        return [(each, counts[each.pk]) for each in live_classes(self.project)]

    @cached_property
    def weeks(self) -> dict[str, Amount]:
        """What the team made gold in each recent week, idle weeks included."""
        zone, now = timezone.get_default_timezone(), timezone.now()
        made: defaultdict[str, list[int]] = defaultdict(list)
        for moment, words in self._made_gold:
            made[week_of(moment, zone)].append(words)
        recent = [week_of(now - timedelta(weeks=back), zone) for back in range(WEEKS_SHOWN)]
        first = min(made, default=None)
        return {
            week: Amount(len(made[week]), sum(made[week]))
            for week in reversed(recent)
            if first and week >= first
        }

    @cached_property
    def forecast(self) -> Forecast:
        now = timezone.now()
        left = self.total.words - self.stages[Stage.GOLD].words
        began = min((total.began for total in self._totals if total.began), default=now)
        days = min(max((now - began) / timedelta(days=1), 1), PACE_DAYS)
        since = now - timedelta(days=days)
        pace = sum(words for moment, words in self._made_gold if moment >= since) / days
        finish = None
        if 0 < left <= pace * HORIZON_DAYS:
            finish = timezone.localdate(now) + timedelta(days=math.ceil(left / pace))
        hours = hours_left(self.project, self._cases, self._totals)
        return Forecast(left, pace, days, finish, hours)

    def as_dict(self) -> dict[str, Any]:
        return {
            **asdict(self.total),
            "stages": {stage: asdict(amount) for stage, amount in self.stages.items()},
            "unclaimed": self.unclaimed,
            "people": [asdict(person) for person in self.people],
            "classes": {entity_class.code: count for entity_class, count in self.classes},
            "weeks": {week: asdict(amount) for week, amount in self.weeks.items()},
            "forecast": asdict(self.forecast),
        }

    def _amounts(self, field: str, *conditions: Q) -> dict[str, Amount]:
        rows = self._cases.filter(*conditions).order_by(field).values_list(field)
        return {
            key: Amount(documents, words)
            for key, documents, words in rows.annotate(Count("pk"), Sum("document__words"))
        }

    @cached_property
    def _made_gold(self) -> list[tuple[datetime, int]]:
        """When each document first became gold by the team's work, and its words."""
        gold = self._layers.filter(kind=Layer.Kind.GOLD, status=Layer.Status.SUBMITTED)
        firsts = (
            gold.values("case", "case__document__words")
            .annotate(first=Min("submitted_at"), imported=Count("batch"))
            .filter(imported=0, first__isnull=False)
        )
        return list(firsts.values_list("first", "case__document__words"))

    @cached_property
    def _totals(self) -> list[Total]:
        return add_up(self._layers)

    def _add_layers(self, people: dict[int, Person]) -> None:
        for total in self._totals:
            if total.owner not in people:
                continue
            person, is_draft = people[total.owner], total.status == Layer.Status.DRAFT
            is_done = total.status == Layer.Status.SUBMITTED
            if total.kind == Layer.Kind.GOLD:
                person.adjudication_seconds += total.seconds
                person.to_adjudicate += total.layers * is_draft
                person.adjudicated += total.documents_started * is_done
            elif total.kind == Layer.Kind.ANNOTATION:
                person.annotation_seconds += total.seconds
                person.to_annotate += total.layers * is_draft
                if is_done:
                    person.annotated = total.first_round_layers
                    person.annotated_words = total.first_round_words
                    person.words_an_hour = ratio(3600 * total.timed_words, total.timed_seconds)

    def _add_conferences(self, people: dict[int, Person]) -> None:
        conferences = Conference.objects.filter(case__in=self._worked_on)
        rows = conferences.values_list("status", "seconds", "first__owner", "second__owner")
        for status, seconds, *owners in rows:
            for owner in filter(people.__contains__, owners):
                people[owner].to_confer += status == Conference.Status.OPEN
                people[owner].conference_seconds += seconds.get(str(owner), 0)
