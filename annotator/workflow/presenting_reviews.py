"""What a pair is shown of its conference, and an adjudicator of a document."""

from typing import Any

from django.db.models import Prefetch
from django.utils.translation import gettext as _

from annotator.errors import NotFound
from annotator.projects.models import Membership
from annotator.projects.tagset import Tagset
from annotator.workflow.access import visible_conferences, visible_layers
from annotator.workflow.adjudication import Question, may_adjudicate, open_questions
from annotator.workflow.marks import read_marks
from annotator.workflow.models import Case, Conference, Difference, Layer, Message, Stage
from annotator.workflow.presenting import View, layer_view, marks_view, spans_view, stored_view
from annotator.workflow.record import Record, common_marks, load_record
from ner_engine.text.normalise import name_key

_THREADS = Prefetch("messages", Message.objects.select_related("author"))


def conference_view(member: Membership, conference: Conference) -> View:
    """For one of its pair, from `access_conference`."""
    tagset, text = Tagset.of(member.project_id), conference.case.document.text
    pair = [conference.first_id, conference.second_id]
    layers = visible_layers(member).select_related("owner").in_bulk(pair)
    am_first = layers[conference.first_id].owner_id == member.user_id
    mine, yours = (layers[pk] for pk in (pair if am_first else reversed(pair)))
    differences = []
    for each in conference.differences.prefetch_related(_THREADS):
        view = _difference_view(each, member, tagset)
        sides = [view.pop("first"), view.pop("second")]
        view["mine"], view["yours"] = sides if am_first else reversed(sides)
        view["proposed_by_me"] = each.proposed_by_id == member.user_id
        view["my_turn"] = each.is_pending and each.last_actor_id != member.user_id
        view["like"] = _likeness(each, text, view["mine"], view["yours"])
        differences.append(view)
    agreed = common_marks(read_marks(layer.spans, tagset) for layer in (mine, yours))
    return conference_state(conference) | {
        "me": {"id": mine.owner_id, "name": _name(mine)},
        "partner": {"id": yours.owner_id, "name": _name(yours)},
        "agreed": marks_view(agreed, tagset),
        "differences": differences,
    }


def conference_state(conference: Conference) -> View:
    return {"id": conference.pk, "version": conference.version, "status": str(conference.status)}


def _name(layer: Layer) -> str:
    return " + ".join(user.name for user in (layer.owner, layer.partner) if user)


def _difference_view(difference: Difference, member: Membership, tagset: Tagset) -> View:
    proposal = difference.proposal
    return {
        "id": difference.pk,
        "version": difference.version,
        "start": difference.start,
        "end": difference.end,
        "kind": difference.kind,
        "state": difference.state,
        "first": stored_view(difference.first, tagset),
        "second": stored_view(difference.second, tagset),
        "proposal": None if proposal is None else stored_view(proposal, tagset),
        "messages": [
            {
                "author": message.author.name,
                "mine": message.author_id == member.user_id,
                "text": message.text,
                "created_at": message.created_at,
            }
            for message in difference.messages.all()
        ],
    }


def _likeness(difference: Difference | Question, text: str, *sides: list[View]) -> str:
    """Equal for differences that one answer settles: the same dispute over the same words.

    Every clitic-only difference in which the same person took in the clitics is alike.
    """
    if isinstance(difference, Difference) and difference.kind == Difference.Kind.ADDED:
        return f"added:{difference.pk}"

    def describe(span: View) -> Any:
        if difference.kind == Difference.Kind.CLITIC:
            return span["start"] > difference.start, span["end"] < difference.end
        return name_key(text[span["start"] : span["end"]]), span["class_id"]

    return repr([difference.kind, *([describe(span) for span in side] for side in sides)])


def adjudication_view(member: Membership, case: Case) -> View:
    """For a reviewer, or for someone who works alone, once the blind work is over."""
    record, tagset = load_record(case), Tagset.of(case.project_id)
    layers = visible_layers(member).filter(case=case).select_related("owner", "partner").in_bulk()
    submitted = {layer.pk for layer in record.layers if layer.status == Layer.Status.SUBMITTED}
    work = {layer.pk for layer in record.layers if layer.kind != Layer.Kind.PRACTICE}
    allowed = may_adjudicate(member, record)
    if case.sealed or not (member.is_reviewer or allowed) or (submitted & work) - layers.keys():
        raise NotFound(_("This document has nothing for you to adjudicate yet."))
    draft = record.gold_draft
    # Whoever is revising it keeps their draft to themselves, so the last submitted work stands.
    record = Record(
        case, [each for each in record.layers if each.pk in submitted], record.conferences
    )
    conferences = visible_conferences(member, case).order_by("id")
    latest = {layers[each.first_id].pair: each for each in conferences}
    results = [layers[each.result_id] for each in latest.values() if each.result_id]
    sources = [*(layers[layer.pk] for _seat, layer in sorted(record.seated.items())), *results]
    return {
        "stage": str(case.stage),
        "calibration": case.calibration,
        "can_claim": allowed and draft is None and case.stage == Stage.ADJUDICATION,
        "can_reopen": member.is_reviewer and case.stage == Stage.GOLD,
        "claimed_by": draft and _name(draft),
        "layer": layer_view(draft, tagset) if draft and draft.pk in layers else None,
        "gold": stored_view(layers[case.gold_id].spans, tagset) if case.gold_id else None,
        "agreed": marks_view(common_marks(record.positions(tagset).values()), tagset),
        "sources": [
            {
                "name": _name(layer),
                "kind": layer.kind,
                "pair": layer.pair,
                "spans": stored_view(layer.spans, tagset),
            }
            for layer in sources
        ],
        "conferences": [
            {
                "pair": pair,
                "status": conference.status,
                "names": [_name(layers[conference.first_id]), _name(layers[conference.second_id])],
                "differences": [
                    _difference_view(each, member, tagset)
                    for each in conference.differences.prefetch_related(_THREADS)
                ],
            }
            for pair, conference in sorted(latest.items())
        ],
        "questions": [
            _question_view(question, case.document.text, layers, tagset)
            for question in open_questions(record, tagset)
        ],
    }


def _question_view(question: Question, text: str, layers: dict[int, Layer], tagset: Tagset) -> View:
    names = [[_name(layers[each.pk]) for each in holders] for holders in question.options.values()]
    readings = [spans_view(spans, tagset) for spans in question.options]
    return {
        "start": question.start,
        "end": question.end,
        "kind": question.kind,
        "like": _likeness(question, text, *readings),
        "options": [
            {"names": who, "spans": spans} for who, spans in zip(names, readings, strict=True)
        ],
    }
