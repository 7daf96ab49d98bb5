"""Adjudicators' decisions, kept as precedents."""

from collections.abc import Iterable

from django.db import transaction
from django.utils.translation import gettext as _

from annotator.errors import Conflict, Forbidden, NotFound, Refusal
from annotator.projects.models import Membership
from annotator.workflow.access import visible_rulings
from annotator.workflow.adjudication import require_adjudicator
from annotator.workflow.marks import Mark, tidy_mark
from annotator.workflow.models import Case, Event, Ruling, Stage
from annotator.workflow.operations import lock_case
from annotator.workflow.record import load_record
from ner_engine.document import Range
from ner_engine.text.clitics import base_forms, name_forms
from ner_engine.text.mentions import find_mentions
from ner_engine.text.tokens import tokenize

LONGEST_NAME = 300  # characters
_CONTEXT_WORDS = 6


@transaction.atomic
def save_ruling(
    member: Membership, case: Case, place: Range, class_id: int | None, reason: str
) -> Ruling:
    """With no class it rules that the words are no entity. It replaces one on the same words."""
    case = lock_case(case)
    require_adjudicator(member, load_record(case))
    if case.stage not in (Stage.ADJUDICATION, Stage.GOLD):
        raise Conflict(_("This document is not waiting for adjudication."))
    if not reason.strip():
        raise Refusal(_("A ruling needs a reason."))
    text = case.document.text
    words = tidy_mark(Mark(*place, class_id=0), text)
    if words.end - words.start > LONGEST_NAME:
        raise Refusal(_("A ruling is on a name, and this passage is too long for one."))
    before = text[: words.start].rpartition("\n")[2].split(" ")[-_CONTEXT_WORDS - 1 :]
    after = text[words.end :].partition("\n")[0].split(" ")[: _CONTEXT_WORDS + 1]
    ruling, _created = Ruling.objects.update_or_create(
        case=case,
        start=words.start,
        end=words.end,
        defaults={
            "name": text[words.start : words.end],
            "context": [" ".join(before), " ".join(after)],
            "entity_class_id": class_id,
            "reason": reason.strip(),
            "author": member.user,
        },
    )
    Event.objects.create(case=case, kind=Event.Kind.RULING, actor=member.user)
    return ruling


def delete_ruling(member: Membership, ruling_id: int) -> None:
    ruling = visible_rulings(member).filter(pk=ruling_id).first()
    if ruling is None:
        raise NotFound(_("There is no such ruling."))
    if not (member.is_admin or ruling.author_id == member.user_id):
        raise Forbidden(_("Only its author or an admin can remove a ruling."))
    ruling.delete()


def find_hints(case: Case, rulings: Iterable[Ruling]) -> list[tuple[Range, Ruling]]:
    """Where names that were ruled on in other documents come up in this one."""
    elsewhere = [ruling for ruling in rulings if ruling.case_id != case.pk]
    if not elsewhere:
        return []
    text = case.document.text
    words = {text[start:end] for start, end in tokenize(text)}
    present = {form for word in words for form in base_forms(word)}
    return [
        (mention, ruling)
        for ruling in elsewhere
        for start, end in tokenize(ruling.name)[:1]
        if present.intersection(name_forms(ruling.name[start:end]))
        for mention in find_mentions(text, ruling.name)
    ]
