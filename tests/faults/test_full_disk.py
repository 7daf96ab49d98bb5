"""A site on SQLite that runs out of room.

Its disk is a small tmpfs. The last test needs no right to mount one: it limits the size of files.
"""

import resource
import shutil
import subprocess
from contextlib import contextmanager, suppress

import pytest

from benchmarks.services import free_port
from tests.faults.team import Admin, as_gold, invented_texts
from tests.servers import Site, running

pytestmark = pytest.mark.slow

FULL = "disk is full"
MEGABYTE = 2**20


@pytest.fixture(scope="module")
def disk(tmp_path_factory):
    folder = tmp_path_factory.mktemp("disk")
    mount = ["mount", "-t", "tmpfs", "-o", "size=32m", "tmpfs", folder]
    if not shutil.which("mount") or subprocess.run(mount, capture_output=True).returncode:
        pytest.skip("this test needs the right to mount a tmpfs")
    yield folder
    subprocess.run(["umount", "--lazy", folder], check=True)


@pytest.fixture(scope="module")
def small_site(disk, migrated_home, tmp_path_factory):
    home = shutil.copytree(migrated_home, disk / "home")
    with running(Site(home, tmp_path_factory.mktemp("small-site"))) as site:
        site.env |= {"REDIS_URL": "", "WIFAQ_LEASE_SECONDS": "4"}
        site.server = site.serve("--web-processes", 1)
        site.admin = Admin(site, site.server.url)
        site.draft = site.admin.open_draft()
        yield site
        site.admin.close()


@contextmanager
def filled(disk, leaving=0):
    ballast = disk / "ballast"
    with ballast.open("wb", buffering=0) as file:
        with suppress(OSError):
            while True:
                file.write(bytes(MEGABYTE))
        file.truncate(file.tell() - leaving)
    try:
        yield
    finally:
        ballast.unlink()


def test_a_full_disk_is_named_everywhere_and_loses_nothing(small_site, disk, tmp_path):
    admin, draft, texts = small_site.admin, small_site.draft, invented_texts(50, 20, "more")
    (tmp_path / "more.jsonl").write_bytes(as_gold(texts))

    with filled(disk):
        refused = draft.save_until_refused()
        page = admin.post("/p/news/import/", files={"files": ("more.jsonl", as_gold(texts))})
        upload = admin.upload(as_gold(texts))
        importing = small_site.run("import", "news", tmp_path / "more.jsonl")
        converting = small_site.run("convert", tmp_path / "more.jsonl", "-o", disk / "out.jsonl")
        assert draft.stored() == draft.acknowledged

    for answer in (refused, upload):
        assert (answer.status_code, answer.json()["code"]) == (507, "disk-full")
    assert (page.status_code, FULL in page.text) == (507, True)
    assert FULL in importing.stderr
    assert "No space left on device" in converting.stderr
    for command in (importing, converting):
        assert (command.returncode, "Traceback" in command.stderr) == (1, False)
    assert not (disk / "out.jsonl").exists()

    assert draft.save().is_success
    assert draft.stored() == draft.acknowledged
    admin.result_of(admin.start_import(as_gold(texts)))
    assert admin.gold_texts() == sorted(texts)


def test_an_upload_that_does_not_fit_leaves_the_room_for_saving(small_site, disk):
    with filled(disk, leaving=2 * MEGABYTE):
        assert small_site.admin.upload(bytes(3 * MEGABYTE)).status_code == 507
        assert shutil.disk_usage(disk).free > MEGABYTE


def test_an_import_that_fills_the_disk_ends_once_there_is_room(small_site, disk):
    admin, texts = small_site.admin, invented_texts(1500, 40, "many")
    before, content = admin.gold_texts(), as_gold(texts)
    with filled(disk, leaving=len(content) + 100_000):
        job = admin.start_import(content)
        small_site.server.wait_until(lambda: "(import) lost" in small_site.server.output)
    assert admin.result_of(job)["added"] == len(texts)
    assert admin.gold_texts() == sorted(before + texts)


@contextmanager
def files_limited_to(size):
    """Processes that start meanwhile keep the limit."""
    usual = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, usual[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, usual)


def test_a_database_that_cannot_grow_says_so_and_loses_nothing(empty_site, tmp_path):
    (tmp_path / "more.jsonl").write_bytes(as_gold(invented_texts(50, 20, "more")))
    another = {"name": "More", "slug": "more", "tagset": "default", "workflow": "solo"}
    options, port = ("--web-processes", 1), free_port()
    server = empty_site.serve(*options, port=port, REDIS_URL="")
    admin = Admin(empty_site, server.url)
    draft = admin.open_draft()
    draft.save().raise_for_status()
    admin.get("/healthz", headers={"Connection": "close"})  # or the server would wait for it
    server.stop()

    with files_limited_to(MEGABYTE // 4):
        empty_site.serve("--no-worker", *options, port=port)
        refused = draft.save_until_refused()
        page = admin.post("/new-project/", data=another)
        command = empty_site.run("import", "news", tmp_path / "more.jsonl")

    assert (refused.status_code, page.status_code, command.returncode) == (503, 503, 1)
    for message in (refused.json()["message"], page.text, command.stderr):
        assert "out of space" in message
    assert draft.stored() == draft.acknowledged
    admin.close()
