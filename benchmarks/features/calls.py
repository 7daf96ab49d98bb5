"""A request that succeeds, for the pages and API routes. The benchmark and a test send them all.

A call's name is its method, its route, and perhaps a few words to tell it from another.
"""

from collections.abc import Callable, Mapping
from typing import Any, Final

from annotator.curation.erasing import erasure_warning
from annotator.exchange.services import find_import, undo_warning
from annotator.jobs.models import State
from annotator.notifications.mail.recipients import stopping_token
from annotator.web.shared.confirming import checksum
from annotator.workflow.calibration.rounds import closing_warning
from annotator.workflow.class_changes import merge_warning, requeue_warning
from annotator.workflow.models import Case, Conference, Layer
from benchmarks.features.scene import (
    ADJUDICATOR,
    ANNOTATOR,
    DOCUMENT,
    NO_RECEIVER,
    Scene,
    fresh_name,
)
from benchmarks.sites import ADMIN, ANNOTATORS

NOBODY: Final = ""
_NAME: Final = {"start": DOCUMENT.spans[-1].start, "end": DOCUMENT.spans[-1].end}
_SPAN: Final = {**_NAME, "label": "PER"}
_QUERY: Final = {"q": DOCUMENT.text[_NAME["start"] : _NAME["end"]]}
_TEXT: Final = {"text": DOCUMENT.text}
_CORRECTED: Final = {"text": f"{DOCUMENT.text} اليوم"}
_PASSWORD: Final = dict.fromkeys(("password", "again"), "a long enough password")
_ROLES: Final = {"roles": ["annotator"]}


class Call:
    """By whom, with what query or body, and with which URL parameters other than the scene's."""

    def __init__(self, who: str, data: Mapping[str, Any] | None = None, **at: object) -> None:
        self.who, self.data, self.at = who, dict(data or {}), at


Recipe = Callable[[Scene], Call]


def _plain(method: str, who: str, routes: str) -> dict[str, Recipe]:
    return {f"{method} {route}": lambda s: Call(who) for route in routes.split()}


def _on(stage: str, who: str, data: Mapping[str, Any] | None = None) -> Recipe:
    return lambda s: Call(who, data, document_id=s.at(stage))


def _ticked(stage: str, **data: object) -> Recipe:
    return lambda s: Call(ADMIN, {"documents": [s.at(stage)], **data})


def _job(state: State) -> Recipe:
    return lambda s: Call(ADMIN, job_id=s.job(state))


def _write(target: Layer | Conference, **data: object) -> dict[str, object]:
    return {"op_id": fresh_name(), "version": target.version, **data}


def _acts(s: Scene) -> Call:
    first = s.conference.differences.all()[0]
    acts = [{"difference": first.pk, "version": first.version, "action": "mine", "text": "See."}]
    return Call(ANNOTATOR, _write(s.conference, acts=acts))


def _raise_difference(s: Scene) -> Call:
    taken = list(s.conference.differences.values_list("start", "end"))
    span = next(x for x in DOCUMENT.spans if all(x.end < a or b < x.start for a, b in taken))
    return Call(ANNOTATOR, _write(s.conference, start=span.start, end=span.end))


def _submit_gold(s: Scene) -> Call:
    draft = s.gold_draft()
    return Call(ADJUDICATOR, _write(draft), layer_id=draft.pk)


def _revision(s: Scene) -> Call:
    texts = {"text_en": fresh_name(), "text_ar": "", "summary": "Clearer."}
    return Call(ADMIN, {"version": s.latest_version(), **texts})


def _class_form(**at: object) -> Call:
    rows = {"counter-TOTAL_FORMS": 0, "counter-INITIAL_FORMS": 0}
    return Call(ADMIN, {"code": fresh_name(), "colour": "#336699", **rows}, **at)


def _class_order(s: Scene) -> Call:
    live = s.project.classes.filter(merged_into=None).values_list("pk", flat=True)
    return Call(ADMIN, {"ids": list(live)[::-1]})


def _merge(s: Scene) -> Call:
    merged = s.unused_class()
    confirmed = checksum(merge_warning(s.project, merged, s.class_id))
    return Call(ADMIN, {"into": s.class_id, "confirmed": confirmed}, class_id=merged)


def _undo_import(s: Scene) -> Call:
    record = find_import(s.project, s.imported("done"))
    return Call(ADMIN, {"confirmed": checksum(undo_warning(record))}, import_id=record.pk)


def _erase(s: Scene) -> Call:
    case = Case.objects.get(pk=s.at("gold"))
    return Call(ADMIN, {"confirmed": checksum(erasure_warning(case))}, document_id=case.pk)


def _relabel(s: Scene) -> Call:
    hit = f"{s.at('gold')}-{_NAME['start']}-{_NAME['end']}"
    return Call(ADJUDICATOR, {"mentions": hit, "label": "O", "confirmed": 1})


def _new_source(s: Scene) -> Call:
    settings = {"kind": "published", "model": "lab/tagger", "look_ahead": 0, "daily_tokens": 0}
    return Call(ADMIN, {"name": fresh_name(), **settings})


def _requeue(s: Scene, code: str) -> Call:
    guideline = s.project.guidelines.get(version=s.version_affecting(code))
    confirmed = checksum(requeue_warning(guideline))
    return Call(ADMIN, {"confirmed": confirmed}, version=guideline.version)


def _delete_project(s: Scene) -> Call:
    return Call(ADMIN, {"name": s.side_project()}, slug=s.side_project())


def _new_project(s: Scene) -> Call:
    return Call(
        ADMIN, {"slug": fresh_name(), "name": "New", "workflow": "solo", "tagset": "default"}
    )


def _with_links(who: str, data: Mapping[str, Any] | None = None) -> Recipe:
    return lambda s: Call(who, {"id": s.entity(), **(data or {})}, document_id=s.at("draft"))


def _both(name: str, recipe: Recipe) -> dict[str, Recipe]:
    """Where the page and the API route have one name, and take the same."""
    return {f"POST {name}": recipe, f"POST api:{name}": recipe}


READS: Final[dict[str, Recipe]] = {
    **_plain("GET", NOBODY, "healthz js-catalogue sign-in invitation api:schema"),
    **_plain(
        "GET",
        ANNOTATOR,
        """home account project document documents calibration feedback guidelines class-colours
        guideline-version api:me api:tokens api:projects api:project api:documents api:layer
        api:document-layers api:document-history api:rulings api:guidelines api:guideline
        api:feedback api:calibration-progress api:tagset api:classes api:class api:attributes""",
    ),
    **_plain(
        "GET",
        ADJUDICATOR,
        """team-work progress report report-examples consistency models model playground
        api:work api:report-job api:progress api:progress-csv api:progress-xlsx api:report
        api:report-examples pay api:pay api:pay-csv api:pay-xlsx
        api:report-csv api:report-xlsx api:datasheet api:consistency api:consistency-job api:fixes
        api:learning api:models api:model api:model-errors api:model-comparison""",
    ),
    **_plain(
        "GET",
        ADMIN,
        """people person project-new project-settings project-delete members member tagset class
        attributes attribute
        class-new tagset-download guidelines-edit learning-settings import import-detail export
        export-job export-file unarchive releases site-status api:users api:deleted-projects
        api:members api:invitations api:staffing api:imports api:import api:export-file api:jobs
        api:job api:releases api:release-file api:name-lists api:model-file api:site-status""",
    ),
    "GET project as admin": lambda s: Call(ADMIN),
    "GET project as adjudicator": lambda s: Call(ADJUDICATOR),
    "GET document all layers": lambda s: Call(ADJUDICATOR, {"layer": "all"}),
    "GET documents as admin": lambda s: Call(ADMIN),
    "GET calibration as admin": lambda s: Call(ADMIN),
    "GET team-work not started": lambda s: Call(ADMIN, {"show": "new"}),
    "GET annotate": _on("draft", ANNOTATOR),
    "GET api:document": _on("draft", ANNOTATOR),
    "GET api:mentions": _on("draft", ANNOTATOR, _NAME),
    "GET conference": _on("conference", ANNOTATOR),
    "GET api:conference": _on("conference", ANNOTATOR),
    "GET api:conference polling": _on("conference", ANNOTATOR, {"version": 0}),
    "GET adjudicate": _on("adjudication", ADJUDICATOR),
    "GET api:adjudication": _on("adjudication", ADJUDICATOR),
    "GET search": lambda s: Call(ANNOTATOR, _QUERY),
    "GET search-total": lambda s: Call(ANNOTATOR, _QUERY),
    "GET api:search": lambda s: Call(ANNOTATOR, _QUERY),
    "GET entities": _with_links(ANNOTATOR),
    "GET entity": _with_links(ANNOTATOR),
    "GET api:entities": _with_links(ANNOTATOR),
    "GET api:entity-mentions": _with_links(ANNOTATOR),
    "GET api:entity-file": _with_links(ADMIN),
    "GET api:candidates": _with_links(ANNOTATOR, _QUERY),
    "GET api:document-links": _with_links(ANNOTATOR),
    "GET model-comparison": lambda s: Call(ADJUDICATOR, {"a": 1, "b": 2}),
    "GET import-detail done": lambda s: Call(ADMIN, import_id=s.imported("done")),
    "GET unarchive-job": lambda s: Call(ADMIN, job_id=s.unarchiving()),
    "GET api:unarchive-job": lambda s: Call(ADMIN, job_id=s.unarchiving()),
    **_plain("GET", NOBODY, "forgot-password"),
    **_plain("GET", ANNOTATOR, "mail api:mail"),
    **_plain("GET", ADMIN, "webhooks webhook api:webhooks api:webhook-deliveries"),
    "GET mail-stop": lambda s: Call(NOBODY, token=stopping_token(s.admin.user)),
    "GET mail-confirm": lambda s: Call(ADMIN, token=s.confirmation_token()),
    "GET set-password": lambda s: Call(NOBODY, token=s.password_token()),
}

WRITES: Final[dict[str, Recipe]] = {
    # The three passes
    **_both("next", lambda s: Call(s.idle(ANNOTATORS[2]))),
    "POST api:next as adjudicator": lambda s: Call(ADJUDICATOR),
    "POST api:layer-edits": lambda s: Call(ANNOTATOR, _write(s.draft, add=[_SPAN])),
    "POST api:layer-submit": lambda s: Call(ANNOTATOR, _write(s.draft, undecided="reject")),
    "POST api:layer-submit as adjudicator": _submit_gold,
    "POST api:flag": _on("draft", ANNOTATOR, {"flag": "other"}),
    "POST api:conference-acts": _acts,
    "POST api:conference-differences": _raise_difference,
    "POST api:conference-close": lambda s: Call(ANNOTATOR, _write(s.settled_conference())),
    "POST api:adjudication": _on("adjudication", ADJUDICATOR),
    "POST api:send-back": _on("adjudication", ADJUDICATOR, {"to": "conference"}),
    "POST api:document-rulings": _on(
        "gold", ADJUDICATOR, {**_NAME, "class_id": None, "reason": "No name."}
    ),
    **_plain("POST", ADJUDICATOR, "ruling-remove document-reopen api:reopen"),
    **_plain("DELETE", ADJUDICATOR, "api:ruling"),
    "POST api:document-entities": _with_links(ANNOTATOR, {"name": _QUERY["q"]}),
    "POST api:entity-file": lambda s: Call(ADMIN, {"file": s.entity_file()}),
    # Steering
    "POST assign": lambda s: Call(ADMIN, {"documents": [s.at("new")], "user": s.user_id}),
    "POST api:assign": lambda s: Call(ADMIN, {"user_id": s.user_id}, document_id=s.at("new")),
    "POST take-back": _on("draft", ADMIN),
    "POST api:take-back": lambda s: Call(ADMIN, {"user_id": s.user_id}, document_id=s.at("draft")),
    **_both("priority", _ticked("new", priority=-1)),
    "POST second-annotator": lambda s: Call(ADMIN, {"documents": [s.in_a_sampled_project()]}),
    "POST api:second-annotator": lambda s: Call(ADMIN, document_id=s.in_a_sampled_project()),
    "POST document-send-on": _on("one submitted", ADMIN),
    "POST api:send-on": _on("one submitted", ADMIN),
    "POST document-flag": _on("new", ADMIN, {"flag": "other"}),
    "POST document-restore": lambda s: Call(ADMIN, document_id=s.flagged()),
    "POST api:restore": lambda s: Call(ADMIN, document_id=s.flagged()),
    "POST api:documents-assign": lambda s: Call(
        ADMIN, {"documents": [s.at("new")], "user_id": s.user_id}
    ),
    **_both("documents-flag", _ticked("new", flag="other")),
    **_both("documents-reopen", _ticked("gold")),
    "POST documents-export": _ticked("gold", format="jsonl", layer="gold"),
    "POST calibration-start": lambda s: Call(ADMIN, {"count": 1}),
    "POST api:calibration": _ticked("new"),
    "POST calibration-close": lambda s: Call(
        s.in_a_round(), {"confirmed": checksum(closing_warning(s.project))}
    ),
    "POST api:calibration-close": lambda s: Call(s.in_a_round()),
    # Corrections
    "POST document-correct preview": _on("gold", ADMIN, _CORRECTED),
    "POST api:document-correct": _on("gold", ADMIN, _CORRECTED),
    **_both("document-move", lambda s: Call(ADMIN, {"split": "test"}, document_id=s.unique())),
    **_both("document-erase", _erase),
    "POST search-fix": _relabel,
    # The consistency review
    **_both("consistency", lambda s: Call(ADJUDICATOR)),
    "POST consistency-fix preview": lambda s: Call(ADJUDICATOR, {"findings": s.findings()}),
    "POST consistency-fix": lambda s: Call(ADJUDICATOR, {"findings": s.findings(), "confirmed": 1}),
    "POST api:fixes": lambda s: Call(ADJUDICATOR, {"findings": s.findings()}),
    **_both("consistency-dismiss", lambda s: Call(ADJUDICATOR, {"findings": s.findings()})),
    **_both("consistency-bring-back", lambda s: Call(ADJUDICATOR, {"findings": s.dismissed()})),
    **_plain("POST", ADJUDICATOR, "consistency-undo api:fixes-undo"),
    # Import, export and jobs
    "POST import": lambda s: Call(ADMIN, {"files": s.text_file()}),
    "POST api:imports": lambda s: Call(ADMIN, {"files": s.text_file()}),
    "POST import-detail": lambda s: Call(ADMIN, {"action": "import", "correct": "no"}),
    **_plain("POST", ADMIN, "import-withdraw api:import api:exports api:archive"),
    **_plain("DELETE", ADMIN, "api:import api:invitation"),
    **_both("import-undo", _undo_import),
    "POST export": lambda s: Call(ADMIN, {"layer": "gold", "format": "jsonl", "scheme": "IOB2"}),
    **_both("unarchive", lambda s: Call(ADMIN, {"archive": s.text_file()})),
    "DELETE api:release-file": lambda s: Call(ADMIN, release_id=s.spare_release()),
    **_both("releases", lambda s: Call(ADMIN, {"name": fresh_name(), "format": "jsonl"})),
    **_both("site-job-retry", _job(State.FAILED)),
    **_both("site-job-cancel", _job(State.QUEUED)),
    "POST api:job-retry": _job(State.FAILED),
    "POST api:job-cancel": _job(State.QUEUED),
    # Learning
    **_plain("POST", ADMIN, "retrain api:retrain api:model-comparison"),
    **{
        f"GET {route}": lambda s: Call(ADMIN, name=s.name)
        for route in ("sources", "api:sources", "project-sources", "api:project-sources")
    },
    **_plain("GET", ADMIN, "source api:source"),
    **_both("sources", _new_source),
    "PATCH api:source": lambda s: Call(ADMIN, {"look_ahead": 0}),
    "POST api:project-sources": lambda s: Call(ADMIN, {"name": s.name}),
    "PATCH api:project-sources": lambda s: Call(ADMIN, {"imports_teach": False}),
    "PATCH api:project-source": lambda s: Call(ADMIN, {"teaches": 0}),
    **_plain("POST", ADMIN, "api:source-trial"),
    **_plain("DELETE", ADMIN, "api:project-source api:source"),
    "DELETE api:model": lambda s: Call(ADMIN, number=s.spare_model()),
    **_both("live-model", lambda s: Call(ADMIN, {"version": s.number})),
    "POST api:models": lambda s: Call(ADMIN, {"file": s.model_file()}),
    "PATCH api:learning": lambda s: Call(ADMIN, {"keep_versions": 20}),
    "POST api:name-lists": lambda s: Call(ADMIN, {"label": "PER", "names": [fresh_name()]}),
    "POST learning-settings": lambda s: Call(ADMIN, {"action": "remove-names", "label": "PER"}),
    # Accounts and members
    "POST sign-out": lambda s: Call(s.username),
    "POST language": lambda s: Call(s.username, {"language": "ar"}),
    "POST account": lambda s: Call(ANNOTATOR, {"action": "token", "name": "A script"}),
    "POST token-revoke": lambda s: Call(ANNOTATOR),
    "PATCH api:me": lambda s: Call(ANNOTATOR, {"display_name": "Amal"}),
    "POST api:tokens": lambda s: Call(ANNOTATOR, {"name": "A script"}),
    "DELETE api:token": lambda s: Call(ANNOTATOR),
    "GET first-admin": lambda s: Call(NOBODY, token=s.first_admin_token()),
    "POST people": lambda s: Call(ADMIN, {"username": fresh_name()}),
    "POST person": lambda s: Call(ADMIN, {"action": "account"}, user_id=s.stranger().pk),
    "PATCH api:user": lambda s: Call(ADMIN, {"active": False}),
    "POST members": lambda s: Call(ADMIN, {"action": "invite", **_ROLES}),
    "POST member": lambda s: Call(ADMIN, {"action": "remove"}, user_id=s.newcomer()),
    "POST api:members": lambda s: Call(ADMIN, {"username": s.username, **_ROLES}),
    "PUT api:member": lambda s: Call(ADMIN, _ROLES),
    "DELETE api:member": lambda s: Call(ADMIN, user_id=s.newcomer()),
    "POST api:invitations": lambda s: Call(ADMIN, _ROLES),
    "POST invitation-withdraw": lambda s: Call(ADMIN),
    "POST invitation": lambda s: Call(s.username),
    "POST api:invitation-accept": lambda s: Call(s.username),
    "PATCH api:mail": lambda s: Call(ANNOTATOR, {"daily": False}),
    "POST api:webhooks": lambda s: Call(ADMIN, {"url": NO_RECEIVER}),
    "PATCH api:webhook": lambda s: Call(ADMIN, {"active": False}),
    **_plain("DELETE", ADMIN, "api:webhook"),
    **_plain("POST", ADMIN, "api:webhook-test api:webhook-retry"),
    # Projects, classes and guidelines
    "POST project-new": _new_project,
    "POST api:projects": _new_project,
    "POST project-settings": lambda s: Call(
        ADMIN, {"name": "News", "workflow": "conference", "two_pair_percent": 100}
    ),
    "PATCH api:project": lambda s: Call(ADMIN, {"name": "News"}),
    **_both("project-delete", _delete_project),
    **_both("project-recover", lambda s: Call(ADMIN)),
    **_both("tagset", lambda s: Call(ADMIN, {"tagset": "conll"}, slug=s.side_project())),
    "POST class-new": lambda s: _class_form(slug=s.side_project()),
    "POST class": lambda s: _class_form(class_id=s.unused_class()),
    "POST api:classes": lambda s: Call(ADMIN, {"code": fresh_name()}, slug=s.side_project()),
    "PATCH api:class": lambda s: Call(ADMIN, {"definition_en": fresh_name()}),
    **_both("class-merge", _merge),
    "POST class-remove": lambda s: Call(ADMIN, class_id=s.unused_class()),
    "DELETE api:class": lambda s: Call(ADMIN, class_id=s.unused_class()),
    "POST class-move": lambda s: Call(ADMIN, {"steps": 1}),
    "POST attributes": lambda s: Call(ADMIN, {"shown_meta": "source"}, slug=s.side_project()),
    "PATCH api:attributes": lambda s: Call(ADMIN, {"values": False}, slug=s.side_project()),
    "POST attribute": lambda s: Call(
        ADMIN,
        {"name": fresh_name(), "kind": "flag", "seen": checksum("None")},
        slug=s.side_project(),
    ),
    "POST attribute-remove": lambda s: Call(ADMIN, slug=s.side_project()),
    "PUT api:class-order": _class_order,
    "POST guidelines-edit": _revision,
    "POST api:guidelines": _revision,
    **_both("guideline-read", lambda s: Call(ANNOTATOR, version=s.latest_version())),
}

# Hashing a password is slow on purpose.
WITH_A_PASSWORD: Final[dict[str, Recipe]] = {
    "POST sign-in": lambda s: Call(NOBODY, {"username": ANNOTATOR, "password": s.password}),
    "POST set-password": lambda s: Call(NOBODY, _PASSWORD, token=s.password_token()),
    "POST api:users": lambda s: Call(ADMIN, {"username": fresh_name(), **_PASSWORD}),
    "POST api:member-password": lambda s: Call(ADMIN, _PASSWORD, user_id=s.newcomer()),
}

WITH_A_WORKER: Final[dict[str, Recipe]] = {
    "POST playground": lambda s: Call(ADJUDICATOR, _TEXT),
    "POST api:tag": lambda s: Call(ADJUDICATOR, _TEXT),
    "GET api:second-opinion": _on("adjudication", ADJUDICATOR),
}

# Each reopens a large share of the gold, so it is sent once, and last.
SWEEPING: Final[dict[str, Recipe]] = {
    "POST guideline-requeue": lambda s: _requeue(s, "ORG"),
    "POST api:guideline-requeue": lambda s: _requeue(s, "PER"),
}

CALLS: Final = READS | WRITES | WITH_A_PASSWORD | WITH_A_WORKER | SWEEPING
