"""Erasing a document, and moving one to another split."""

import numpy as np
import pytest
from django.apps import apps
from django.core.files.storage import default_storage
from django.urls import reverse

from annotator.corpus.models import Document, TextBucket
from annotator.jobs.models import Job
from annotator.jobs.runner import run_queued
from annotator.learning.models import ModelVersion
from annotator.search import span_index
from annotator.search.models import SpanBucket
from annotator.workflow.adjudication.rulings import save_ruling
from annotator.workflow.annotation.machine_help import may_help
from annotator.workflow.annotation.suggestions import offer, stored_suggestions
from annotator.workflow.models import Case
from annotator.workflow.operations import once
from ner_engine.document import Span
from ner_engine.text.terms import POSTING
from tests import cast
from tests.cast import SALIM
from tests.site.test_text_corrections import mend
from tests.site.transfers import AdminClient, jsonl, record

LONG = "قال وزير الخارجية إن المحادثات بين البلدين ستستمر في العاصمة خلال الأسبوع المقبل برعاية"


@pytest.fixture
def admin(project, dalia):
    return AdminClient(project, dalia)


def add_model(project, number=1):
    blank = {name: {} for name in ("class_ids", "data", "dev_counts", "test_counts", "comparison")}
    return ModelVersion.objects.create(
        project=project, number=number, job_id=number, file="models/one", **blank
    )


def tables_holding(word):
    return {
        model.__name__
        for model in apps.get_models()
        if word in repr(list(model._default_manager.values_list()))
    }


def test_nothing_stored_quotes_an_erased_document(
    client, project, admin, chadi, dalia, django_capture_on_commit_callbacks
):
    secret = record("زار زكرياء عمان", (4, 10, "PER"), split="train")
    content = jsonl(secret, secret, record(cast.TEXT, SALIM))
    admin.bring(content)
    admin.upload(content, preview=True)
    old, other = Case.objects.order_by("pk")
    save_ruling(cast.member_of(project, chadi), old, (4, 10), None, "زكرياء اسم")
    once(chadi, "op", old, lambda case: {"comment": "زكرياء"})
    old.entities.create(project=project, link="z", name="زكرياء", added_by=chadi)
    new = mend(old, "وزار زكرياء عمان")
    span_index.catch_up(project)
    admin.fetch()
    assert admin.client.post(admin.url("releases"), {"name": "v1"}).status_code == 202
    run_queued(["short"])
    add_model(project)
    key = Job.objects.get(kind="export").result["key"]
    assert {"Document", "Import", "Job", "Operation", "Ruling"} <= tables_holding("زكرياء")

    client.force_login(dalia)
    with django_capture_on_commit_callbacks(execute=True):
        warning = cast.confirmed(client, reverse("document-erase", args=["news", new.pk]))
    assert "releases still hold it: \u2068v1" in warning
    assert "learnt from it: 1." in warning
    assert tables_holding("زكرياء") == set()
    assert not default_storage.exists(key)
    for buckets, layout in ((TextBucket, POSTING), (SpanBucket, span_index.POSTING)):
        postings = np.frombuffer(
            b"".join(buckets.objects.values_list("postings", flat=True)), layout
        )
        assert set(postings["document"].tolist()) == {other.pk}
    for each in project.imports.all():
        assert client.get(reverse("import-detail", args=["news", each.pk])).status_code == 200


def test_a_preview_of_an_erasure_erases_nothing(admin, case):
    url = admin.url("document-erase", case.pk)
    assert "for good" in admin.client.post(url, {"preview": True}).json()["warning"]
    assert admin.client.post(url).status_code == 200
    assert admin.client.post(url).status_code == 404


@pytest.mark.parametrize("route", ["document-erase", "document-move"])
def test_the_question_names_the_document(client, project, dalia, route):
    case = cast.add_document(project, LONG, split="test")
    client.force_login(dalia)
    page = client.post(reverse(route, args=["news", case.pk]), {"split": "train"})
    assert f"<bdi>{case.document.title}</bdi>" in page.text


def move(admin, case, split):
    return admin.client.post(admin.url("document-move", case.pk), {"split": split})


def test_a_move_to_test_takes_the_machine_off_the_document_and_its_near_copy(project, admin):
    first, _second, third = (cast.add_document(project, f"{LONG} {n}") for n in ("أ", "ب", "ب ج"))
    offer(project, {first.pk: [Span(*SALIM)]}, "import")
    assert move(admin, first, "test").status_code == 200
    assert Document.objects.get(pk=first.pk).split == "test"
    assert (stored_suggestions(first.pk), may_help(first), may_help(third)) == ([], False, False)


def test_a_document_annotated_with_suggestions_stays_in_train(project, admin, case, amal):
    offer(project, {case.pk: [Span(*SALIM)]}, "import")
    cast.annotate(case, amal, submit=False)
    answer = move(admin, mend(case, "وزار سالم عمان"), "dev")
    assert (answer.status_code, answer.json()["code"]) == (409, "machine-helped")


def test_what_a_model_learnt_from_stays_out_of_test_with_its_near_copies(project, admin):
    learnt, copy = (
        cast.add_document(project, LONG, gold=[]),
        cast.add_document(project, f"{LONG} ب"),
    )
    chosen_on = cast.add_document(project, "نص آخر", "dev", gold=[])
    add_model(project)
    later = cast.add_document(project, gold=[Span(*SALIM)])
    answers = [move(admin, each, "test").status_code for each in (learnt, copy, chosen_on, later)]
    assert answers == [409, 409, 409, 200]


def test_the_page_asks_before_a_move_to_train(client, project, dalia):
    case = cast.add_document(project, split="test")
    client.force_login(dalia)
    url = reverse("document-move", args=["news", case.pk])
    assert "cannot move back" in cast.confirmed(client, url, {"split": "train"})
    assert may_help(case)
