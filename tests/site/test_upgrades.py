"""Every version must open, whole, what each earlier one left in tests/fixtures/."""

import json
import lzma
import shutil
import sqlite3
import stat
from contextlib import closing
from importlib import import_module

import pytest
from django.apps import apps
from django.urls import reverse

from annotator.backup.saving import write_backup
from annotator.demo.news_items import read_news_items
from annotator.workflow.queue.next_work import next_work
from ner_engine import formats
from ner_engine.evaluation.scores import score
from ner_engine.tagger import Tagger
from tests.cast import SALIM, add_document, member_of
from tests.fixtures.make import FIGURES
from tests.servers import ROOT, Site, running
from tests.site.remote import api, signs_in

pytestmark = pytest.mark.slow

LATER = {"WIFAQ_SETTINGS_MODULE": "tests.later_version.settings"}
RELEASES = sorted(path.parent for path in (ROOT / "tests" / "fixtures").glob("*/backup.zip"))
every_release = pytest.mark.parametrize("release", RELEASES, ids=lambda folder: folder.name)


@pytest.fixture
def new_site(tmp_path):
    with running(Site(tmp_path / "home", tmp_path)) as site:
        yield site


def unpacked(path):
    return lzma.decompress(path.read_bytes())


def unpack_files(release, folder):
    shutil.unpack_archive(release / "files.zip", folder)


def records(lines):
    return [json.loads(line) for line in lines.splitlines()]


def cut_to(old, new):
    """Drop from a JSON value the keys that an older one lacks, at any depth."""
    if isinstance(old, dict):
        return {key: cut_to(old[key], new[key]) for key in old}
    if isinstance(old, list):
        return [cut_to(*pair) for pair in zip(old, new, strict=True)]
    return new


def assert_holds_the_project(site, release):
    """A later version may add to what it exports, and lose nothing."""
    exported = records(site.output("export", "demo", "--layer", "all"))
    pinned = records(unpacked(release / "export.jsonl.xz"))
    assert cut_to(pinned, exported) == pinned
    report = json.loads(site.output("report", "demo", "--json"))
    figures = json.loads((release / "report.json").read_text())
    assert {name: report[name] for name in FIGURES} == pytest.approx(figures)
    always = ("--start", "2000-01-01", "--end", "2999-12-31")
    paid = json.loads(site.output("pay", "demo", "--json", *always))["work"]
    assert {"annotation", "conference", "adjudication"} <= {row["stage"] for row in paid}


def assert_is_the_site(site, release):
    site.env["WIFAQ_SETTINGS_MODULE"] = ""  # with the real password hashers
    server = site.serve("--no-worker", "--web-processes", 1)
    assert signs_in(server, "hala")
    with api(server, site.output("user", "token", "hala").strip()) as client:
        model = client.get(reverse("api:model-file", args=["demo", 1]))
        found = client.get(reverse("api:search", args=["demo"]), params={"q": "المطار"})
        named = client.get(reverse("api:search", args=["demo"]), params={"q": "في", "label": "*"})
    assert model.is_success
    assert "المطار" in found.text
    assert named.json()["hits"]
    assert_holds_the_project(site, release)


@every_release
def test_its_database_opens(new_site, release):
    unpack_files(release, new_site.home / "files")
    (new_site.home / "wifaq.sqlite3").write_bytes(unpacked(release / "wifaq.sqlite3.xz"))
    assert_is_the_site(new_site, release)


@every_release
def test_its_backup_restores(new_site, release):
    new_site.output("restore", release / "backup.zip")
    assert_is_the_site(new_site, release)


def test_the_oldest_backup_restores_into_postgresql(new_site, postgres):
    new_site.output("restore", RELEASES[0] / "backup.zip", DATABASE_URL=postgres.url)
    assert "demo" in new_site.output("project", "list", DATABASE_URL=postgres.url)


@every_release
def test_its_project_archive_opens(empty_site, release):
    empty_site.output("unarchive", release / "archive.zip")
    assert_holds_the_project(empty_site, release)


@every_release
def test_its_model_scores_what_it_did(release, tmp_path):
    unpack_files(release, tmp_path)
    (model,) = (tmp_path / "models").iterdir()
    gold = {item.text: item.spans for item in read_news_items()}
    then = list(formats.read([release / "predictions.jsonl"]))
    right = [gold[document.text] for document in then]
    before = score(right, [document.spans for document in then])
    now = score(right, list(Tagger.load(model).tag_documents(then)))
    assert before.predicted > 100
    assert now.f1 == pytest.approx(before.f1, abs=0.005)


def test_a_database_is_copied_aside_before_it_is_migrated(empty_site):
    empty_site.output("project", "add", "news", "--name", "Before")
    assert not list(empty_site.home.glob("before-*"))

    server = empty_site.serve("--no-worker", "--web-processes", 1, **LATER)

    assert "Migrated" in empty_site.output("project", "list", **LATER)
    (copy,) = empty_site.home.glob("before-upgrade-*")
    with closing(sqlite3.connect(copy)) as database:
        assert database.execute("SELECT name FROM projects_project").fetchall() == [("Before",)]
    assert stat.S_IMODE(copy.stat().st_mode) == 0o600
    assert str(copy) in server.output


def test_an_upgrade_closes_a_seat_that_was_left_open_on_gold(project, amal):
    add_document(project, gold=[SALIM])
    project.cases.update(seats=1, open_seats=1)
    import_module("annotator.workflow.migrations.0005_indexes").close_seats_of_gold(apps, None)
    assert next_work(member_of(project, amal)) is None


def test_people_whom_the_old_backend_signed_in_stay_signed_in(client, amal):
    client.force_login(amal, backend="annotator.accounts.sessions.ModelBackend")
    import_module("annotator.accounts.migrations.0004_django_backend").rename_backend(apps, None)
    assert client.get(reverse("account")).status_code == 200


def test_a_later_version_restores_a_backup_through_its_migrations(
    transactional_db, project, postgres, new_site, tmp_path
):
    with (tmp_path / "old.zip").open("wb") as out:
        write_backup(out, float)
    for database in ("", postgres.url):
        new_site.output("restore", "old.zip", **LATER, DATABASE_URL=database)
        assert "Migrated" in new_site.output("project", "list", **LATER, DATABASE_URL=database)
