"""A release is frozen, names no one, and can leave the text out."""

import json
import re
from hashlib import sha256
from io import BytesIO
from zipfile import ZipFile

import pytest
from django.urls import reverse

from annotator.accounts.models import User
from annotator.jobs.runner import run_queued
from annotator.projects.guidelines import revise_guidelines
from annotator.workflow.adjudication import revise_gold
from tests.cast import AMMAN, SALIM, add_document, adjudicate, annotate, confer, member_of

TEXT = "زار زهران صلالة"
SPANS = [(4, 9, "PER"), (10, 15, "GPE")]


@pytest.fixture
def done(project, amal, badr, chadi, dalia):
    User.objects.filter(pk=amal.pk).update(display_name="أمل الخطيب")
    User.objects.filter(pk=badr.pk).update(username="badr_k", display_name="Badr K")
    case = add_document(project, TEXT, title="رحلة زهران", genre="أسفار", checked_by="Badr K")
    annotate(case, amal, *SPANS)
    annotate(case, badr, SPANS[0])
    confer(case, amal)
    adjudicate(case, chadi)
    texts = {"text_en": "Ask chadi.", "text_ar": "اسأل أمل الخطيب.", "summary": "As badr_k asked."}
    revise_guidelines(project, dalia, version=1, **texts)
    annotate(add_document(project), amal, SALIM, AMMAN)  # still blind
    return case


@pytest.fixture
def release(client, dalia):
    def release(status=202, **chosen):
        client.force_login(dalia)
        address = reverse("api:releases", args=["news"])
        response = client.post(address, {"name": "1.0", **chosen}, content_type="application/json")
        assert response.status_code == status, response.text
        run_queued()
        return client.get(address).json()

    return release


def download(client, release):
    content = client.get(reverse("api:release-file", args=["news", release["id"]])).getvalue()
    assert sha256(content).hexdigest() == release["sha256"]
    archive = ZipFile(BytesIO(content))
    return {name: archive.read(name).decode() for name in archive.namelist()}


def test_it_stays_as_it_was(client, project, done, release, chadi):
    (first,) = release(format="conll")
    files = download(client, first)
    assert {"tagset.json", "guidelines.ar.txt", "splits.json", "datasheet.md"} < files.keys()
    assert "B-GPE" in files["train.conll"]
    assert json.loads(files["agreement.json"])["f1"] == pytest.approx(2 / 3)

    revise_gold(member_of(project, chadi), done.pk, [], done.gold_id, "")
    second, first = release(name="1.1", format="conll")
    assert download(client, first) == files
    assert "B-GPE" not in download(client, second)["train.conll"]
    release(status=409)


def test_it_names_no_one_and_holds_no_blind_work(client, done, release):
    files = download(client, *release(annotations=True))
    assert not re.findall("amal|badr|chadi|dalia|الخطيب", str(files), re.IGNORECASE)
    (document,) = map(json.loads, files["train.jsonl"].splitlines())
    assert document["text"] == TEXT
    assert document["layers"].keys() == json.loads(files["agreement.json"])["people"].keys()
    assert len(document["layers"]) == 2


def test_stand_off_has_offsets_and_hashes_only(client, done, release):
    files = download(client, *release(stand_off=True, annotations=True))
    assert not re.findall("زهران|صلالة|أسفار|checked_by", str(files))
    record = json.loads(files["train.standoff.jsonl"])
    assert record["sha256"] == sha256(TEXT.encode()).hexdigest()
    assert [tuple(span.values()) for span in record["spans"]] == SPANS


def test_it_needs_gold(client, release):
    assert release(status=400) == []
    page = client.post(reverse("releases", args=["news"]), {"name": "1.0", "format": "jsonl"})
    assert "There is no gold to release yet." in page.text
