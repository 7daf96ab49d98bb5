"""Whatever a request needs to succeed, made on demand on a site that `site_building` filled.

Each property is the value of the URL parameter with its name, unless a call gives another.
"""

import secrets
from collections.abc import Callable
from dataclasses import replace
from functools import wraps
from itertools import chain, islice
from typing import Any, Final, TypeVar, cast

from django.core.files.storage import default_storage
from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import timezone

from annotator.accounts import links
from annotator.accounts.models import User
from annotator.accounts.tokens import create_token
from annotator.base.sql import insert
from annotator.consistency import fixes, reviews
from annotator.consistency.dismissals import dismiss
from annotator.consistency.models import Finding, Review
from annotator.corpus.models import Split
from annotator.corpus.services import hash_text
from annotator.demo.news_items import read_news_items
from annotator.entities.editing import Entry, list_entities
from annotator.entities.files import MOST_ROWS
from annotator.entities.links import has_links
from annotator.entities.mentions import catch_up as index_links
from annotator.exchange import services as exchange
from annotator.exchange.options import Options
from annotator.jobs.models import Job, State
from annotator.jobs.runner import run_queued
from annotator.jobs.services import end_jobs, enqueue
from annotator.learning.models import Source
from annotator.learning.services import change_settings
from annotator.learning.sources.services import turn_on
from annotator.notifications.mail.recipients import confirmation_token
from annotator.notifications.models import Delivery, Outcome, Webhook
from annotator.projects.classes import add_class, edit_class
from annotator.projects.deletion import delete_project
from annotator.projects.invitations import invite
from annotator.projects.members import set_roles
from annotator.projects.models import Project, Role
from annotator.projects.services import create_project
from annotator.projects.tagset import Tagset
from annotator.workflow.access import open_gold, own_conferences
from annotator.workflow.adjudication.gold import claim, open_questions
from annotator.workflow.adjudication.rulings import save_ruling
from annotator.workflow.annotation.editing import Edit, edit_layer
from annotator.workflow.annotation.suggestions import HAS_IMPORT, offer
from annotator.workflow.calibration.rounds import start_round
from annotator.workflow.conference.settling import Act, Action, act
from annotator.workflow.flags import flag_case
from annotator.workflow.models import Case, Conference, Flag, Layer, Stage, Suggestions
from annotator.workflow.queue.assignments import send_on, take_back
from annotator.workflow.record import load_record
from benchmarks.site_building import Builder
from benchmarks.sites import ADJUDICATORS, ADMIN, ANNOTATORS, SLUG
from benchmarks.texts import joined
from ner_engine.document import Document

ANNOTATOR, PARTNER = ANNOTATORS[:2]
ADJUDICATOR: Final = ADJUDICATORS[0]
STAGES: Final = ("new", "draft", "one submitted", "conference", "adjudication", "gold")
# About 300 words, the same at every size of site.
DOCUMENT: Final = replace(joined(read_news_items()[:5]), split=Split.TRAIN)
_SPARES: Final = 50
NO_RECEIVER: Final = "https://receiver.invalid/"  # `tidy` deletes webhooks before a worker runs

Method = TypeVar("Method", bound=Callable[..., Any])


def kept(method: Method) -> Method:
    """Its answer is given again for as long as it stays in the scene's `made`."""

    @wraps(method)
    def remembering(scene: "Scene", *arguments: str) -> Any:
        key = (method.__name__, *arguments)
        if key not in scene.made:
            scene.made[key] = method(scene, *arguments)
        return scene.made[key]

    return cast(Method, remembering)


def fresh_name() -> str:
    return f"x{secrets.token_hex(4)}"


class Scene:
    slug, version, number, other = SLUG, 2, 2, 1

    def __init__(self, password: str) -> None:
        self.password = password
        self.made: dict[tuple[str, ...], Any] = {}
        self.builder = Builder(Project.objects.get(slug=SLUG))
        self.project, self.members = self.builder.project, self.builder.members
        self.admin, self.user_id = self.members[ADMIN], self.members[ANNOTATOR].user_id
        self.class_id = self.builder.tagset.id["PER"]
        self.add_findings()
        # New gold is counted towards the next training, as by default, but never sets one off.
        change_settings(self.project, retrain_after=10**9)

    def tidy(self) -> None:
        """After a write: what it used up is made anew, and the jobs that it queued never run."""
        Project.objects.filter(pk=self.project.pk).update(double_share=100)
        self.made.clear()
        Webhook.objects.all().delete()
        end_jobs(Job.objects.all(), State.CANCELLED)
        User.objects.filter(username=ADMIN).update(is_superuser=True)

    # Documents

    @kept
    def at(self, stage: str) -> int:
        """A document at one of `STAGES`, on which ANNOTATOR and then PARTNER have worked."""
        case = self._spare_case()
        offer(self.project, {case.pk: DOCUMENT.spans}, "import")
        if stage != "new":
            self.builder.random.seed(0)  # the same mistakes every time
            self.builder.take_to(stage, case, DOCUMENT, [ANNOTATOR, PARTNER])
        return case.pk

    def in_a_sampled_project(self) -> int:
        """A new document, with the project's share lowered until the scene is tidied."""
        document_id = self.at("new")
        Project.objects.filter(pk=self.project.pk).update(double_share=20)
        return document_id

    def unique(self) -> int:
        """A new document that repeats no other."""
        return self.builder.add_new([Document(fresh_name(), split=Split.TRAIN)])[0].pk

    def _spare_case(self) -> Case:
        """They are imported many at a time, since an import reads something of every document."""
        copies = self.project.cases.filter(document__text_hash=hash_text(DOCUMENT.text))
        spare = copies.filter(stage=Stage.NEW, layers=None)
        unused = spare.exclude(suggestions__in=Suggestions.objects.filter(HAS_IMPORT)).order_by(
            "pk"
        )
        return unused.last() or self.builder.add_new([DOCUMENT] * _SPARES)[0]

    def _case(self, stage: str) -> Case:
        return Case.objects.get(pk=self.at(stage))

    @property
    def document_id(self) -> int:
        return self.at("gold")

    @property
    def draft(self) -> Layer:
        return Layer.objects.get(case=self.at("draft"))

    @property
    def layer_id(self) -> int:
        return self.draft.pk

    @property
    def conference(self) -> Conference:
        return Conference.objects.get(case=self.at("conference"))

    @property
    def conference_id(self) -> int:
        return self.conference.pk

    def settled_conference(self) -> Conference:
        differences = self.conference.differences.all()
        acts = [Act(each.pk, each.version, Action.PASS) for each in differences]
        act(self.conference, self.members[PARTNER].user, acts)
        return self.conference

    def gold_draft(self) -> Layer:
        """With every question decided."""
        draft = claim(self.members[ADJUDICATOR], self._case("adjudication"))
        questions = open_questions(load_record(draft.case), self.builder.tagset)
        edit = Edit(decide=[(each.start, each.end) for each in questions])
        edit_layer(draft, draft.version, edit, self.builder.tagset)
        return draft

    def flagged(self) -> int:
        return flag_case(self.admin, self._case("new"), Flag.OTHER).pk

    @property
    def ruling_id(self) -> int:
        place = (DOCUMENT.spans[0].start, DOCUMENT.spans[0].end)
        return save_ruling(self.members[ADJUDICATOR], self._case("gold"), place, None, "No.").pk

    def idle(self, name: str) -> str:
        """The annotator, with nothing in hand, so that `next` has to find them a document."""
        user = self.members[name].user
        for draft in user.layers.filter(status=Layer.Status.DRAFT):
            take_back(draft, None)
        for conference in own_conferences(user).filter(status=Conference.Status.OPEN):
            send_on(conference.case, user)
        return name

    def in_a_round(self) -> str:
        start_round(self.project, self.admin.user, document_ids=[self.at("new")])
        return ADMIN

    # The consistency review

    def add_findings(self) -> None:
        """One for each of the first spans of each gold document, without the wait for a review."""
        counts = dict.fromkeys(("documents", "spans", "tagged_documents"), 1)
        review = Review.objects.get_or_create(project=self.project, defaults=counts)[0]
        golds = open_gold(self.project).values_list("case", "spans")
        rows = chain.from_iterable(((pk, row) for row in spans[:2]) for pk, spans in golds)
        insert([_finding(review, *each) for each in islice(rows, reviews.MOST_FINDINGS)])
        self.job(State.DONE, reviews.JOB)

    def findings(self) -> list[int]:
        gold = Layer.objects.get(case=self.at("gold"), kind=Layer.Kind.GOLD)
        review = Review.objects.get(project=self.project)
        found = [_finding(review, gold.case_id, row) for row in gold.spans[:3]]
        insert(found)
        return [finding.pk for finding in found]

    def dismissed(self) -> list[int]:
        findings = self.findings()
        dismiss(self.members[ADJUDICATOR], findings)
        return findings

    @property
    def batch_id(self) -> int:
        batch = fixes.apply(fixes.preview(self.members[ADJUDICATOR], self.findings()))
        assert batch is not None
        return batch.pk

    # People and projects

    def stranger(self) -> User:
        return User.objects.create(username=fresh_name())

    def newcomer(self) -> int:
        return set_roles(self.project, self.stranger(), [Role.ADJUDICATOR]).user_id

    @property
    def username(self) -> str:
        return self.stranger().username

    @property
    def token(self) -> str:
        return invite(self.admin, [Role.ANNOTATOR])[1]

    @property
    def invitation_id(self) -> int:
        return invite(self.admin, [Role.ANNOTATOR])[0].pk

    @property
    def token_id(self) -> int:
        return create_token(self.members[ANNOTATOR].user, "A script")[0].pk

    def password_token(self) -> str:
        return links.make_password_link(self.stranger(), actor=self.admin.user)

    def confirmation_token(self) -> str:
        return confirmation_token(User.objects.get(username=ADMIN), "admin@example.org")

    @property
    def webhook_id(self) -> int:
        """A webhook whose list of deliveries is as long as the project has documents."""
        webhook = Webhook.objects.create(url=NO_RECEIVER, events=[], secret="whsec_AAAA")
        count = min(self.project.cases.count(), 100)
        sent = {"event": "webhook.test", "data": {}, "state": Outcome.SENT}
        Delivery.objects.bulk_create(Delivery(webhook=webhook, **sent) for _ in range(count))
        return webhook.pk

    def first_admin_token(self) -> str:
        User.objects.filter(username=ADMIN).update(is_superuser=False)
        return links.first_admin_token()

    @kept
    def side_project(self) -> str:
        return create_project(fresh_name(), "Side", admin=self.admin.user).slug

    @property
    def project_id(self) -> int:
        project = Project.objects.get(slug=self.side_project())
        delete_project(project, project.slug, self.admin.user)
        return project.pk

    # Classes and guidelines

    @kept
    def unused_class(self) -> int:
        return add_class(self.project, {"code": fresh_name()}).pk

    def latest_version(self) -> int:
        return Project.objects.get(pk=self.project.pk).guideline_version

    def version_affecting(self, code: str) -> int:
        edit_class(self.project, self.builder.tagset.id[code], {"definition_en": fresh_name()})
        return self.latest_version()

    # Jobs and files

    def job(self, state: State, kind: str = "tag-dev") -> int:
        job = enqueue(kind, project_id=self.project.pk, created_by=self.admin.user)
        Job.objects.filter(pk=job.pk).update(state=state)
        return job.pk

    @property
    def job_id(self) -> int:
        return self.export()

    @kept
    def export(self) -> int:
        ids = [self.at("gold")]
        return self._run(lambda: exchange.start_export(self.admin, ids=ids)).pk

    @kept
    def imported(self, how_far: str) -> int:
        """Its id, once "previewed" or "done"."""
        record = exchange.upload(self.admin, [self.text_file()])
        self._run(lambda: exchange.start(record, Options(), preview=how_far == "previewed"))
        return record.pk

    @property
    def import_id(self) -> int:
        return self.imported("previewed")

    @property
    def release_id(self) -> int:
        return self.project.releases.earliest("pk").pk

    def spare_release(self) -> int:
        return self.project.releases.create(
            name=fresh_name(), key="releases/none", size=0, manifest={}, created_by=self.admin.user
        ).pk

    def unarchiving(self) -> int:
        return exchange.start_unarchive(self.admin.user, self.text_file(), "", {}).pk

    @kept
    def entity(self) -> str:
        """The id of a listed entity. The project gains a link attribute and its list."""
        if not has_links(Tagset.of(self.project.pk)):
            link = {"name": "link", "kind": "link"}
            edit_class(self.project, self.class_id, {"attributes": [link]})
            texts = self.project.documents.values_list("title", flat=True)[:MOST_ROWS]
            entries = [("", Entry(text, link=f"n{n}")) for n, text in enumerate(texts)]
            list_entities(self.project, entries)
            index_links(self.project)
        return "n0"

    def entity_file(self) -> SimpleUploadedFile:
        return SimpleUploadedFile("list.csv", f"id,name\n{self.entity()},{fresh_name()}".encode())

    def text_file(self) -> SimpleUploadedFile:
        return SimpleUploadedFile("news.txt", f"{fresh_name()} {DOCUMENT.text}".encode())

    @property
    def name(self) -> str:
        """A source that is turned on. It has no classes, and so is never asked."""
        source, _created = Source.objects.get_or_create(name="published", kind="published")
        turn_on(self.project, source.name)
        return source.name

    def model_file(self) -> SimpleUploadedFile:
        with default_storage.open(self.project.model_versions.get(number=self.number).file) as file:
            return SimpleUploadedFile("news.model", file.read())

    def spare_model(self) -> int:
        """A copy of the latest version, with a file of its own."""
        spare = self.project.model_versions.latest("number")
        spare.pk, spare.number, spare.job_id = None, spare.number + 1, -spare.number
        spare.file = default_storage.save(f"models/{fresh_name()}", self.model_file())
        spare.save()
        return spare.number

    def _run(self, start: Callable[[], Any]) -> Any:
        end_jobs(Job.objects.all(), State.CANCELLED)
        # While this one seems to run, none starts after an import to read the whole queue.
        suggesting = enqueue("pre-annotate", project_id=self.project.pk, key="")
        Job.objects.filter(pk=suggesting.pk).update(state=State.RUNNING, started_at=timezone.now())
        started = start()
        run_queued()
        end_jobs(Job.objects.all(), State.CANCELLED)
        return started


def _finding(review: Review, case_id: int, row: list[Any]) -> Finding:
    evidence = {"kind": Finding.Kind.TAGGED, "score": 1, "like_new": 9, "like_old": 1}
    return Finding(review=review, case_id=case_id, old=[row], new=[], **evidence)
