import pytest

from annotator.workflow.models import Conference, Layer, Stage
from tests.cast import AMMAN, SALIM, add_document, annotate
from tests.site.workflow.caller import Caller, plain, span

STORY = "زار سالم جامعة القاهرة وبالرياض التقى وليد في عمان"
RIYADH, WALID = (25, 31, "GPE"), (38, 42, "PER")


@pytest.fixture
def dispute(project, amal, badr):
    """They agree on Salim, and differ in each of the four ways."""
    case = add_document(project, STORY)
    annotate(case, amal, SALIM, (9, 22, "ORG"), RIYADH, WALID, (46, 50, "GPE"))
    annotate(case, badr, SALIM, (15, 22, "ORG"), (23, 31, "GPE"), (46, 50, "LOC"))
    return case


def result(case):
    return [tuple(row[:2]) for row in Layer.objects.get(case=case, kind="conference").spans]


def test_it_shows_each_difference_with_its_kind_from_my_side(dispute, badr):
    view = Caller(badr).get("conference", dispute.pk)
    assert plain(view["agreed"]) == [SALIM]
    assert [each["kind"] for each in view["differences"]] == [
        *("boundary", "clitic", "missed", "class")
    ]
    missed = view["differences"][2]
    assert (missed["mine"], plain(missed["yours"]), view["partner"]["name"]) == (
        [],
        [WALID],
        "amal",
    )


def test_one_proposes_and_the_other_agrees_or_passes(dispute, amal, badr):
    a, b = Caller(amal), Caller(badr)
    a.act(dispute, 0, "mine")
    a.act(dispute, 0, "agree", status=400)
    b.act(dispute, 0, "agree")
    b.act(dispute, 1, "spans", spans=[span(24, 31, "GPE")])
    a.act(dispute, 1, "mine", text="الباء خارج الاسم")
    b.act(dispute, 1, "yours")  # the same spans, so it settles
    a.act(dispute, 2, "neither")
    b.act(dispute, 2, "agree")
    assert b.close(dispute, status=400)["code"] == "unsettled"
    b.act(dispute, 3, "pass", text="لم نتفق")
    assert a.close(dispute)["status"] == "closed"
    assert result(dispute) == [SALIM[:2], (9, 22), RIYADH[:2]]
    dispute.refresh_from_db()
    assert dispute.stage == Stage.ADJUDICATION
    assert b.act(dispute, 3, "mine", status=409)["code"] == "frozen"


def test_a_stale_act_is_refused_but_other_differences_are_free(dispute, amal, badr):
    a, b = Caller(amal), Caller(badr)
    a.act(dispute, 0, "mine")
    a.act(dispute, 0, "neither")
    refusal = b.act(dispute, 0, "agree", version=1, status=409)
    assert refusal["conference"]["differences"][0]["proposal"] == []
    b.act(dispute, 1, "mine", version=0)


def test_the_pair_adds_what_both_missed_and_removes_what_both_marked(case, amal, badr):
    annotate(case, amal, (0, 3, "ORG"), SALIM)
    annotate(case, badr, (0, 3, "ORG"))
    a, b = Caller(amal), Caller(badr)
    conference = a.get("conference", case.pk)["id"]
    a.post("conference-differences", conference, start=9, end=13, spans=[span(*AMMAN)])
    a.post("conference-differences", conference, start=0, end=3)
    a.post("conference-differences", conference, start=4, end=8, spans=[span(*SALIM)], status=400)
    a.act(case, 1, "mine")
    for index in range(3):
        b.act(case, index, "agree")
    b.close(case)
    assert result(case) == [SALIM[:2], AMMAN[:2]]


def test_proposals_that_overlap_each_other_are_refused(dispute, amal):
    Caller(amal).act(dispute, 0, "spans", spans=[span(9, 31, "ORG")])
    assert Caller(amal).act(dispute, 1, "mine", status=400)["code"] == "overlap"


def test_like_differences_share_a_key(project, amal, badr):
    case = add_document(project, "بالرياض ثم وبجدة ثم لدبي")
    annotate(case, amal, (1, 7, "GPE"), (13, 16, "GPE"), (20, 24, "GPE"))
    annotate(case, badr, (0, 7, "GPE"), (11, 16, "GPE"), (21, 24, "GPE"))
    first, second, third = Caller(amal).get("conference", case.pk)["differences"]
    assert first["like"] == second["like"] != third["like"]


def test_the_turn_follows_the_thread(dispute, amal, badr):
    a, b = Caller(amal), Caller(badr)
    for index in range(4):
        a.act(dispute, index, "mine")
    assert (a.next(), b.next()) == (None, ("conference", dispute.pk))
    for index in range(4):
        b.act(dispute, index, "comment", text="لماذا؟")
    assert (a.next(), b.next()) == (("conference", dispute.pk), None)


def test_a_poll_is_short_until_something_changes(dispute, amal, badr):
    assert "differences" not in Caller(badr).get("conference", dispute.pk, version=0)
    Caller(amal).act(dispute, 0, "mine")
    assert Caller(badr).get("conference", dispute.pk, version=0)["differences"][0]["my_turn"]


def test_no_differences_skip_the_conference(case, amal, badr):
    annotate(case, amal, SALIM)
    annotate(case, badr, SALIM)
    assert (case.stage, Conference.objects.get().status) == (Stage.ADJUDICATION, "skipped")


def test_an_admin_sends_on_a_pair_that_never_answers(dispute, amal, badr, chadi, dalia):
    Caller(amal).act(dispute, 0, "mine")
    Caller(badr).act(dispute, 0, "agree")
    Caller(amal).post("send-on", dispute.pk, status=403)
    assert Caller(dalia).post("send-on", dispute.pk)["stage"] == "adjudication"
    view = Caller(chadi).post("adjudication", dispute.pk)
    assert view["conferences"][0]["status"] == "not-conferred"
    assert (plain(view["layer"]["spans"]), len(view["questions"])) == ([SALIM, (9, 22, "ORG")], 3)


def test_only_the_pair_reaches_its_conference(dispute, chadi, dalia):
    for user in (chadi, dalia):
        Caller(user).get("conference", dispute.pk, status=404)
        Caller(user).post("conference-close", Conference.objects.get().pk, version=0, status=404)
