"""Writes that are safe to send twice."""

from collections.abc import Callable
from datetime import timedelta
from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from annotator.accounts.models import User
from annotator.corpus.bulk import insert
from annotator.prepared import first, prepared
from annotator.workflow.models import Case, Operation

KEPT_FOR = timedelta(days=30)

Answer = dict[str, Any]


@prepared
def _locked_case(case_id: int) -> QuerySet[Case]:
    return Case.objects.select_for_update().filter(pk=case_id)


@prepared
def _answers(key: str) -> QuerySet[Operation, Answer]:
    return Operation.objects.filter(key=key).values_list("answer", flat=True)


def lock_case(case: Case) -> Case:
    """The case as it now stands, held until the transaction ends."""
    locked = first(_locked_case(case.pk))
    if locked is None:
        raise Case.DoesNotExist
    locked.project = case.project
    if Case.document.is_cached(case):
        locked.document = case.document
    return locked


def once(user: User, op_id: str, case: Case, write: Callable[[Case], Answer]) -> Answer:
    """Run `write` on the locked case, unless this operation has an answer already."""
    key = f"{user.pk}:{case.pk}:{op_id}"
    with transaction.atomic():
        locked = lock_case(case)
        for answer in _answers(key):
            return answer
        answer = write(locked)
        insert([Operation(key=key, answer=answer)])
        return answer


def forget_old_operations() -> None:
    """A repeat that comes later than this still carries a stale version, so it is refused."""
    old = Operation.objects.filter(created_at__lt=timezone.now() - KEPT_FOR)
    while keys := list(old.values_list("key", flat=True)[:500]):
        Operation.objects.filter(key__in=keys).delete()
