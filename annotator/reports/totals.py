"""The sums over a project's layers that its progress needs, from one pass over them."""

from datetime import datetime
from typing import NamedTuple

from django.db.models import Count, Min, Q, QuerySet, Sum

from annotator.workflow.models import Layer

_WORDS = "case__document__words"
_FIRST_ROUND = Q(round=1)
# A conference with no differences takes no time, and belongs in the average.
_TIMED = _FIRST_ROUND & (Q(seconds__gt=0) | Q(kind=Layer.Kind.CONFERENCE))


class Total(NamedTuple):
    """One person's layers of one kind and status."""

    owner: int | None
    kind: str
    status: str
    layers: int
    words: int
    seconds: int
    first_round_layers: int
    first_round_words: int
    timed_words: int
    timed_seconds: int
    documents_started: int
    began: datetime | None  # imported layers apart


def add_up(layers: QuerySet[Layer]) -> list[Total]:
    rows = layers.values_list("owner", "kind", "status").annotate(
        layers=Count("pk"),
        words=Sum(_WORDS),
        all_seconds=Sum("seconds"),
        first_round_layers=Count("pk", filter=_FIRST_ROUND),
        first_round_words=Sum(_WORDS, filter=_FIRST_ROUND, default=0),
        timed_words=Sum(_WORDS, filter=_TIMED, default=0),
        timed_seconds=Sum("seconds", filter=_TIMED, default=0),
        documents_started=Count("case", distinct=True, filter=Q(started_at__isnull=False)),
        began=Min("started_at", filter=Q(batch=None)),
    )
    return [Total(*row) for row in rows.order_by()]
