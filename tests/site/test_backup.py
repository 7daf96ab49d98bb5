"""`wifaq backup` and `wifaq restore`, as real processes."""

import json
import sqlite3
import stat
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from zipfile import ZipFile

import pytest
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import connection
from django.urls import reverse

from annotator.accounts.models import User
from annotator.accounts.tokens import create_token
from annotator.backup import layout, saving
from annotator.backup.saving import write_backup
from annotator.learning.services import start_retraining
from annotator.projects.services import create_project
from tests.cast import SALIM, add_document, annotate, join
from tests.servers import PATIENCE, Site, running, wait_until
from tests.site.remote import PASSWORD, api, signs_in
from tests.site.routes import furnish


def back_up(path):
    with path.open("wb") as out:
        write_backup(out, float)
    return path


def rows_in(path):
    with ZipFile(path) as archive:
        tables = json.loads(archive.read(layout.HEADER))["tables"]
        return {
            label: [
                dict(zip(table["columns"], json.loads(line), strict=True))
                for line in archive.open(layout.table_entry(label))
            ]
            for label, table in tables.items()
        }


@contextmanager
def people_saving(server):
    """Yields, by layer, how many saves have been acknowledged so far."""
    project, stop, saved = create_project("busy", "مشغول"), threading.Event(), {}

    def keep_saving(layer, token):
        with api(server, token) as client:
            while not stop.wait(0.02):
                count = saved[layer.pk]
                span = {"start": 0, "end": 3, "label": "PER", "comment": str(count)}
                edit = {"op_id": f"op-{count}", "version": layer.version + count, "add": [span]}
                url = reverse("api:layer-edits", args=[layer.pk])
                client.post(url, json=edit)
                saved[layer.pk] += 1

    people = [join(project, f"busy-{number}", "annotator") for number in range(3)]
    layers = [annotate(add_document(project), person, submit=False) for person in people]
    saved.update({layer.pk: 0 for layer in layers})
    with ThreadPoolExecutor() as pool:
        tokens = [create_token(person, "load")[1] for person in people]
        savers = pool.map(keep_saving, layers, tokens)
        try:
            wait_until(lambda: all(saved.values()), "the first saves")
            yield saved
        finally:
            stop.set()
            list(savers)


def what_people_see(site, server, token):
    with api(server, token) as client:
        report, model, search = (
            client.get(url)
            for url in (
                reverse("api:report", args=["news"]),
                reverse("api:model-file", args=["news", 2]),
                reverse("api:search", args=["news"], query={"q": "سالم"}),
            )
        )
    export = site.output("export", "news", "--layer", "all")
    assert "سالم" in export
    assert "سالم" in search.text
    return report.json(), model.content, search.json(), [*map(json.loads, export.splitlines())]


def test_a_backup_taken_under_load_restores_into_postgresql(site, postgres, tmp_path):
    furnished, file = furnish(), tmp_path / "site.zip"
    dalia = furnished.people["dalia"]
    dalia.set_password(PASSWORD)
    dalia.save()
    token = create_token(dalia, "script")[1]
    server = site.serve("--web-processes", 1)
    before = what_people_see(site, server, token)

    with people_saving(server) as saved:
        start_retraining(furnished.project, None)
        at_start = dict(saved)
        site.output("backup", file)
        assert all(saved[layer] > at_start[layer] for layer in saved)
    server.stop()

    assert stat.S_IMODE(file.stat().st_mode) == 0o600
    rows = rows_in(file)
    layers = [row for row in rows["workflow.layer"] if row["id"] in saved]
    saves = {row["id"]: row["version"] - 1 for row in layers}
    assert all(saves[layer] >= at_start[layer] for layer in saved)
    assert sum(saves.values()) == len(rows["workflow.operation"])  # one moment in both tables

    with running(Site(tmp_path / "home", tmp_path, postgres.url)) as moved:
        moved.output("restore", file)
        moved.output("backup", tmp_path / "again.zip")
        assert rows_in(tmp_path / "again.zip") == rows
        server = moved.serve("--no-worker", "--web-processes", 1)
        assert what_people_see(moved, server, token) == before
        assert signs_in(server, "dalia")
        moved.output("project", "add", "after")
        server.stop()
        moved.output("restore", file, "--overwrite")
        assert "after" not in moved.output("project", "list")


def test_what_changes_during_a_backup_leaves_it_whole(transactional_db, tmp_path, monkeypatch):
    pruned = default_storage.save("models/pruned", ContentFile(b"weights"))
    growing = default_storage.save("models/growing", ContentFile(b"half"))
    snapshot = saving.snapshot

    def write_meanwhile():
        User.objects.create(username="late")
        connection.close()

    @contextmanager
    def eventful_snapshot():
        with default_storage.open(growing, "ab") as file:
            file.write(b" and half")
        with snapshot(), ThreadPoolExecutor() as elsewhere:
            elsewhere.submit(write_meanwhile).result(PATIENCE)
            default_storage.delete(pruned)
            yield

    monkeypatch.setattr(saving, "snapshot", eventful_snapshot)
    with ZipFile(file := back_up(tmp_path / "a.zip")) as archive:
        files = json.loads(archive.read(layout.HEADER))["files"]
        contents = [archive.read(files[key]["entry"]) for key in (pruned, growing)]
    assert contents == [b"weights", b"half and half"]
    assert rows_in(file)["accounts.user"] == []


@pytest.fixture
def backup(transactional_db, case, amal, tmp_path):
    annotate(case, amal, SALIM)
    create_project("gone", "Gone").delete()
    return back_up(tmp_path / "site.zip")


def query(database, sql):
    with closing(sqlite3.connect(database)) as opened:
        return [value for (value,) in opened.execute(sql)]


def usernames(database):
    return query(database, "SELECT username FROM accounts_user")


def test_restore_replaces_a_site_only_when_told_and_stopped(empty_site, backup, project):
    database = empty_site.home / "wifaq.sqlite3"
    empty_site.output("user", "add", "huda", stdin=PASSWORD)
    assert "--overwrite" in empty_site.run("restore", backup).stderr
    server = empty_site.serve("--no-worker", "--web-processes", 1)
    assert "is running" in empty_site.run("restore", backup, "--overwrite").stderr
    server.stop()
    assert usernames(database) == ["huda"]

    empty_site.output("restore", backup, "--overwrite")

    (copy,) = empty_site.home.glob("before-restore-*")
    assert (usernames(database), usernames(copy)) == (["amal"], ["huda"])
    last_id = query(database, "SELECT seq FROM sqlite_sequence WHERE name = 'projects_project'")
    assert last_id == [project.pk + 1]


def test_a_backup_never_replaces_the_database(empty_site):
    database = empty_site.home / "wifaq.sqlite3"
    assert "own data" in empty_site.run("backup", database).stderr
    assert usernames(database) == []


def edited(backup, entry, old, new):
    copy = backup.with_name("edited.zip")
    with ZipFile(backup) as source, ZipFile(copy, "w") as target:
        for name in source.namelist():
            content = source.read(name)
            target.writestr(name, content.replace(old, new) if name == entry else content)
    return copy


def test_a_damaged_or_newer_backup_changes_nothing(empty_site, backup):
    empty_site.output("user", "add", "huda", stdin=PASSWORD)

    def refusal(file):
        result = empty_site.run("restore", file, "--overwrite")
        assert usernames(empty_site.home / "wifaq.sqlite3") == ["huda"]
        assert (result.returncode, "Traceback" in result.stderr) == (1, False)
        return result.stderr

    assert "newer Wifaq" in refusal(edited(backup, layout.HEADER, b"0001_initial", b"9999_later"))
    assert "damaged" in refusal(edited(backup, layout.table_entry("workflow.layer"), b"]\n", b"\n"))
    backup.write_bytes(backup.read_bytes()[:-100])
    assert "damaged" in refusal(backup)
