"""A team of six acts at random. The promises of the workflow hold after every step."""

import random
from collections import defaultdict
from contextlib import suppress

import pytest

from annotator.base.errors import Refusal
from annotator.projects.models import Workflow
from annotator.projects.questions import set_questions
from annotator.projects.tagset import Tagset
from annotator.workflow import flags, project_changes
from annotator.workflow.access import access_conference, visible_layers
from annotator.workflow.adjudication.gold import reopen
from annotator.workflow.adjudication.presenting import adjudication_view
from annotator.workflow.adjudication.sending_back import send_back
from annotator.workflow.annotation.editing import Edit, edit_layer, submit_layer
from annotator.workflow.annotation.presenting import document_view
from annotator.workflow.calibration import rounds
from annotator.workflow.conference.presenting import conference_view
from annotator.workflow.conference.settling import Act, act, close_conference, raise_difference
from annotator.workflow.models import Case, Conference, Layer, Stage
from annotator.workflow.queue import assignments
from annotator.workflow.queue.next_work import has_work, next_work
from annotator.workflow.queue.staffing import stalled
from annotator.workflow.sampling.asking import ask_for_second
from ner_engine.document import Document, Remarks, Span
from ner_engine.spans import split_clashes
from tests.cast import (
    add_documents,
    adjudicate,
    annotate,
    drawing,
    give_attributes,
    join,
    member_of,
    stored_spans,
)
from tests.site.workflow.ledger import WHOLE, Ledger, plain

TEXT = "زار سالم جامعة القاهرة وبالرياض التقى وليد"
CHOICES = (
    [[], [(4, 8, "PER")], [(4, 8, "PER")]],
    [[(9, 22, "ORG")], [(15, 22, "GPE")]],
    [[(25, 31, "GPE")], [(25, 31, "GPE", "city")], [(25, 31, "GPE", "region")], [(23, 31, "GPE")]],
    [[], [], [], [], [(38, 42, "PER")], [(38, 42, "ORG")]],
)
PLACES = [(4, 8), (9, 22), (23, 31), (38, 42)]  # where each row of CHOICES lies
ANSWERS = ["MSA", "MSA", "Gulf", None]
ROLES = [
    ["annotator"],
    ["annotator"],
    ["annotator", "adjudicator"],
    ["annotator", "adjudicator"],
    ["adjudicator"],
    [],
]


def as_spans(readings):
    return [
        Span(*each[:3], attributes=dict(zip(["subtype"], each[3:], strict=False)))
        for each in readings
    ]


def shown_of_others(member):
    return visible_layers(member).exclude(owner=member.user)


class Simulation:
    def __init__(self, project, seed, splits=("train", "test", "dev") * 3):
        self.project, self.random = project, random.Random(seed)
        give_attributes(project, "GPE", {"name": "subtype", "choices": ["city", "region"]})
        set_questions(project, [{"name": "dialect", "choices": ["MSA", "Gulf"]}])
        self.admin = join(project, "admin", "admin", "annotator")
        self.people = [self.admin, *(join(project, f"u{n}", *ROLES[n]) for n in range(5))]
        documents = [Document(f"{TEXT} {n}", split=split) for n, split in enumerate(splits)]
        self.ids = [case.pk for case in add_documents(project, documents)]
        self.frozen, self.seen, self.ledger = {}, defaultdict(set), Ledger(PLACES)
        self.makes_gold, self.shares = True, []

    def case(self, pk=None):
        case = Case.objects.get(pk=pk or self.random.choice(self.ids))
        case.project = self.project
        return case

    def spans(self):
        return [span for options in CHOICES for span in self.random.choice(options)]

    def stored(self, readings):
        return stored_spans(self.project, as_spans(readings))

    def work(self, user, *, finish=False):
        member = member_of(self.project, user)
        expected, work = has_work(member), next_work(member)
        assert expected == (work is not None)
        if work is None:
            return False
        case, hurry = self.case(work.document_id), finish or self.random.random() < 0.7
        document_view(member, case)
        if work.kind == "annotate":
            spans, answer = self.spans(), self.random.choice(ANSWERS)
            layer = annotate(case, user, *as_spans(spans), submit=False)
            edit = Edit(answers={"dialect": answer})
            edit_layer(layer, layer.version, edit, Tagset.of(self.project.pk))
            if hurry:
                submit_layer(layer, layer.version)
                self.ledger.submit(case, user, spans, answer)
        elif work.kind == "conference":
            self.discuss(case, user, finish)
        else:
            self.review(case, member, hurry and self.makes_gold)
        return True

    def discuss(self, case, user, finish):
        member, conference = access_conference(user, case=case.pk)
        view = conference_view(member, conference)
        pair = (user.username, view["partner"]["name"])
        for each in view["differences"]:
            if each["my_turn"] and each["question"]:
                self.answer_question(conference, user, pair, each, finish)
            elif each["my_turn"]:
                self.answer(conference, user, pair, each, finish)
        if not finish and self.random.random() < 0.6:
            taken = {self.ledger.place_of(each) for each in view["differences"] if each["end"]}
            place, spans = self.reading([each for each in PLACES if each not in taken] or PLACES)
            with suppress(Refusal):
                raise_difference(conference, user, place, self.stored(spans))
                self.ledger.hold(case, user.username, place, spans)
                self.ledger.dispute(case, pair, place)
        with suppress(Refusal):
            close_conference(conference, user, conference.version)

    def answer_question(self, conference, user, pair, difference, finish):
        answers = difference["answers"] | {"neither": None}
        action = "pass" if finish else self.random.choice(["mine", "yours", "neither", "pass"])
        act(conference, user, [Act(difference["id"], difference["version"], action)])
        is_offered = difference["state"] == "proposed" and not difference["proposed_by_me"]
        if is_offered and action != "pass" and answers[action] == answers["proposal"]:
            return self.ledger.settle(conference.case, pair, WHOLE, [answers[action]])
        return self.ledger.dispute(conference.case, pair, WHOLE)

    def answer(self, conference, user, pair, difference, finish):
        case, place = conference.case, self.ledger.place_of(difference)
        offer = plain(difference["proposal"]) if difference["state"] == "proposed" else None
        readings = {"mine": plain(difference["mine"]), "yours": plain(difference["yours"])}
        readings |= {"neither": [], "spans": self.reading([place])[1]}
        if offer is not None and not difference["proposed_by_me"]:
            readings["agree"] = offer
        is_opposed = difference["kind"] == "added" and difference["version"] > 0
        gives_up = finish or self.random.random() < (0.7 if is_opposed else 0.3)
        action = "pass" if gives_up else self.random.choice(list(readings))
        spans = self.stored(readings["spans"])
        act(conference, user, [Act(difference["id"], difference["version"], action, spans)])
        if "agree" in readings and readings.get(action) == offer:
            return self.ledger.settle(case, pair, place, offer)
        if gives_up and is_opposed:
            self.ledger.met["opposed and passed"] += 1
        if not gives_up and difference["kind"] == "added":
            self.ledger.hold(case, user.username, place, readings[action])
        return self.ledger.dispute(case, pair, place)

    def reading(self, places=PLACES):
        place = self.random.choice(places)
        return place, self.random.choice([[], *CHOICES[PLACES.index(place)]])

    def review(self, case, member, hurry):
        """Make it gold, or decide one place and send it back."""
        view = adjudication_view(member, case)
        draft = Layer.objects.get(pk=view["layer"]["id"])
        if case.gold_id and draft.pk not in self.ledger.decisions:
            self.ledger.start_from_gold(case, draft.pk, plain(view["gold"]))
        self.ledger.check_questions(case, view)
        if not case.gold_id:
            self.ledger.check_answer(case, view)
        if hurry:
            adjudicate(case, member.user, as_spans(self.spans()))
            return
        place, spans = self.reading()
        asked = [each for each in view["questions"] if self.ledger.place_of(each) == place]
        before = self.ledger.reading(plain(view["layer"]["spans"]), place)
        if asked or before or spans:
            edit = Edit(
                remove=self.stored(before),
                add=[each.changed(remarks=Remarks(comment="؟")) for each in self.stored(spans)],
                decide=[(each["start"], each["end"]) for each in asked],
            )
            edit_layer(draft, draft.version, edit, Tagset.of(self.project.pk))
            self.ledger.decide(case, draft.pk, place, spans)
        send_back(member, case, self.random.choice(["conference", "annotation"]), "")

    def step(self):
        user, admin, project = self.random.choice(self.people), self.admin, self.project
        drafts = Layer.objects.filter(status="draft").order_by("id")
        interventions = [
            lambda: assignments.assign(self.case(), user, admin),
            lambda: drafts and assignments.take_back(self.random.choice(drafts), admin),
            lambda: assignments.send_on(self.case(), admin),
            lambda: flags.flag_case(member_of(project, user), self.case(), "other"),
            lambda: flags.restore_case(self.case(), admin),
            lambda: reopen(self.case(), admin),
            lambda: project_changes.set_roles(project, user, self.random.choice(ROLES), admin),
            lambda: project_changes.change_project(
                project, workflow=self.random.choice(self.workflows)
            ),
            lambda: rounds.start_round(project, admin, 1),
            lambda: rounds.close_round(project, admin),
        ]
        if self.shares:
            interventions += [
                lambda: ask_for_second(self.case(), admin),
                lambda: project_changes.change_project(
                    project, double_share=self.random.choice(self.shares)
                ),
            ]
        with suppress(Refusal):
            if self.random.random() < 0.75:
                self.work(user)
            else:
                self.random.choice(interventions)()

    def check(self):
        layers = list(Layer.objects.select_related("case"))
        by_case = defaultdict(list)
        for layer in layers:
            by_case[layer.case_id].append(layer)
            assert not split_clashes([Span(*row[:3]) for row in layer.spans], nested=False)[1]
        self.check_frozen(layers)
        self.check_adjudicators(by_case)
        self.check_blindness(by_case)
        self.check_pay(layers)

    def check_pay(self, layers):
        """Each first annotation is entered once, and its spans exactly when they are not blind."""
        done = [
            layer
            for layer in layers
            if (layer.kind, layer.status, layer.round) == ("annotation", "submitted", 1)
            and not layer.case.calibration
        ]
        lines = list(self.project.work_done.filter(task="annotation"))
        assert sum(line.documents for line in lines) == len(done)
        open_spans = sum(len(layer.spans) for layer in done if not layer.case.sealed)
        assert sum(line.spans for line in lines) == open_spans

    def check_frozen(self, layers):
        now = {
            layer.pk: (layer.spans, layer.owner_id, layer.seat, layer.version)
            for layer in layers
            if layer.status == "submitted"
        }
        assert all(now[pk] == state for pk, state in self.frozen.items())
        self.new_gold = [
            layer
            for layer in layers
            if layer.kind == "gold" and layer.pk in now.keys() - self.frozen.keys()
        ]
        self.frozen = now

    def check_adjudicators(self, by_case):
        for gold in self.new_gold:
            if self.project.workflow != Workflow.SOLO and not gold.case.calibration:
                work = [each for each in by_case[gold.case_id] if each.kind == "annotation"]
                assert gold.owner_id not in {each.owner_id for each in work if each.is_live}

    def check_blindness(self, by_case):
        for layers in by_case.values():
            for layer in layers:
                blind = layer.kind in ("annotation", "practice") and layer.round == 1
                if blind and layer.status == "draft":
                    assert not self.seen[layer.owner_id, layer.case_id]
        conferring = list(Conference.objects.filter(status="open", round=1, first__round=1))
        for conference in conferring:
            for mine in (conference.first, conference.second):
                others = self.seen[mine.owner_id, mine.case_id]
                assert {layer.pair for layer in others} <= {mine.pair}
        for member in self.project.memberships.select_related("user"):
            for layer in shown_of_others(member) if member.roles else ():
                assert layer.status == "submitted"
                self.seen[member.user_id, layer.case_id].add(layer)

    def finish(self):
        """The admin does only what the pages ask: mends the team and moves stalled documents."""
        for user in self.people:
            project_changes.set_roles(self.project, user, ["annotator", "adjudicator", "admin"])
        for case in Case.objects.filter(stage=Stage.FLAGGED):
            flags.restore_case(self.case(case.pk), self.admin)
        judge = join(self.project, "judge", "adjudicator")
        for _ in range(100):
            moved = [self.work(user, finish=True) for user in self.people]
            self.check()
            for case in Case.objects.filter(calibration=True, stage=Stage.ADJUDICATION):
                adjudicate(self.case(case.pk), judge)
                moved.append(True)
            if not any(moved) and not self.unstall(judge):
                break

    def unstall(self, judge):
        if self.work(judge, finish=True):
            return True
        stalls = stalled(self.project)
        for stall in stalls:
            taken_back = stall.case.layers.filter(status="withdrawn", kind="annotation")
            for layer in taken_back:
                with suppress(Refusal):
                    assignments.assign(stall.case, layer.owner, self.admin)
        return bool(stalls)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(4))
def test_random_actions_keep_every_promise(project, seed):
    simulation = Simulation(project, seed)
    simulation.workflows = Workflow.values if seed % 2 else [Workflow.CONFERENCE]
    for _ in range(120):
        simulation.step()
        simulation.check()
    simulation.finish()
    assert set(Case.objects.values_list("stage", flat=True)) == {Stage.GOLD}
    assert len(simulation.frozen) >= 2 * len(simulation.ids)
    assert any(simulation.seen.values())


@pytest.mark.parametrize("shares", [[0], [20], [100, 0, 50]], ids=str)
def test_random_actions_keep_every_promise_when_a_sample_is_doubled(project, shares, monkeypatch):
    monkeypatch.setattr("annotator.workflow.sampling.drawing.Random", lambda: 0)  # the database's
    with drawing(random.Random(1)):
        project_changes.change_project(project, double_share=shares[0])
        simulation = Simulation(project, 0, splits=["train"] * 8 + ["dev"])
        simulation.workflows, simulation.shares = [Workflow.CONFERENCE, Workflow.PAIR], shares
        for step in range(60):
            if step % 8 == 0:
                share = shares[step // 8 % len(shares)]
                project_changes.change_project(project, double_share=share)
            simulation.step()
            simulation.check()
        simulation.finish()
    assert set(Case.objects.values_list("stage", flat=True)) == {Stage.GOLD}
    singles = Case.objects.filter(left_single=True)
    assert {(case.seats, case.document.split, case.second_asked) for case in singles} == {
        (1, "train", False)
    }
    assert Case.objects.filter(double_chance__lt=100, seats=2).exists() or shares != [20]


@pytest.mark.parametrize("seed", range(3))
def test_the_adjudicator_is_asked_wherever_people_differ(project, seed):
    """One document goes back and forth, while people are removed and work is sent on."""
    simulation = Simulation(project, seed, splits=["train"])
    random, admin = simulation.random, simulation.admin
    simulation.makes_gold = False
    for step in range(150):
        number = (0, 1, 4)[step % 3]  # two annotators and an adjudicator take turns
        draw = random.random() if step > 12 else 1  # once both have submitted
        user = simulation.people[number + 1]
        with suppress(Refusal):
            if draw < 0.03:
                project_changes.set_roles(project, user, [], admin)
            elif draw < 0.08:
                assignments.send_on(simulation.case(), admin)
            else:
                project_changes.set_roles(project, user, ROLES[number], admin)
                simulation.work(user)
    assert simulation.ledger.met.keys() == {
        *("disagreement", "opposed and passed", "conflict"),
        *("other attribute", "other answer"),
    }
