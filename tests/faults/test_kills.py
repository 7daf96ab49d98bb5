"""Each part of a site gets SIGKILL while someone saves, with an import and a training half done."""

import os
import signal
import sqlite3
import subprocess
from contextlib import ExitStack, closing, contextmanager

import psycopg
import pytest

from benchmarks.services import Postgres, Redis, free_port
from tests.faults.team import PROJECT, Admin, as_gold, invented_texts
from tests.servers import Site, answers, running, service, wait_until

pytestmark = pytest.mark.slow

JOBS = ("import", "retrain")
DOCUMENTS = 250  # an import writes 200 in a transaction, so it stops with some written


def children_of(pid):
    listed = subprocess.run(["ps", "-Ao", "pid=,ppid="], capture_output=True, text=True, check=True)
    pairs = [tuple(map(int, line.split())) for line in listed.stdout.splitlines()]
    return [child for child, parent in pairs if parent == pid]


def kill_with_descendants(pid):
    """As when a container is killed: nothing is left to tidy up."""
    family = [pid]
    for member in family:
        family += children_of(member)
    for member in family:
        os.kill(member, signal.SIGKILL)


class Drill:
    def __init__(self, site, *options):
        self.site, self.options, self.port = site, options, free_port()
        self.gates = {kind: site.folder / kind for kind in JOBS}
        site.env |= {
            "WIFAQ_TASK_MODULES": "tests.gated_jobs",
            "TEST_GATES": str(site.folder),
            "WIFAQ_LEASE_SECONDS": "4",
        }
        self.serve()
        self.admin = Admin(site, self.server.url)

    def serve(self):
        self.server = self.site.serve("--web-processes", 1, *self.options, port=self.port)

    def fill(self):
        self.gold, self.models = invented_texts(20, 4, "first"), 0
        self.admin.result_of(self.admin.start_import(as_gold(self.gold)))
        self.draft = self.admin.open_draft()

    def stored_documents(self):
        """Hidden ones too, which no page shows."""
        url, file = self.site.env["DATABASE_URL"], self.site.home / "wifaq.sqlite3"
        with closing(psycopg.connect(url) if url else sqlite3.connect(file)) as database:
            return database.execute("SELECT count(*) FROM corpus_document").fetchone()[0]

    @contextmanager
    def in_the_midst_of_work(self):
        """Yields the ids of the two jobs' processes, and afterwards checks that nothing is lost."""
        admin, before = self.admin, self.stored_documents()
        texts = invented_texts(DOCUMENTS, 4, seed=before)
        for gate in self.gates.values():
            gate.write_text("")
        training = admin.ask("POST", f"{PROJECT}/retrain/")
        importing = admin.start_import(as_gold(texts))
        workers = [int(wait_until(gate.read_text, gate.name)) for gate in self.gates.values()]
        assert before < self.stored_documents() < before + DOCUMENTS
        assert admin.gold_texts() == sorted(self.gold)

        with self.draft:
            self.draft.wait_for_more_saves()
            yield workers
            self.draft.wait_for_more_saves()
        for gate in self.gates.values():
            gate.unlink()
        self.gold, self.models = self.gold + texts, self.models + 1

        assert self.draft.stored() == self.draft.acknowledged
        assert admin.result_of(importing)["added"] == DOCUMENTS
        assert admin.result_of(training)["version"] == self.models
        assert admin.gold_texts() == sorted(self.gold)
        assert self.stored_documents() == before + DOCUMENTS
        wait_until(lambda: not any(job["is_active"] for job in self.jobs()), "every job to end")
        assert {job["state"] for job in self.jobs()} == {"done"}

    def jobs(self):
        return self.admin.ask("GET", f"{PROJECT}/jobs/")


@pytest.fixture(scope="module")
def team(tmp_path_factory):
    """A web server, a worker, PostgreSQL and Redis. Each test leaves them all running."""
    folder = tmp_path_factory.mktemp("team")
    with ExitStack() as stack:
        postgres, redis = (stack.enter_context(service(kind)) for kind in (Postgres, Redis))
        site = stack.enter_context(running(Site(folder / "home", folder, postgres.url)))
        site.env["REDIS_URL"] = redis.url
        drill = Drill(site, "--no-worker")
        drill.postgres, drill.redis, drill.worker = postgres, redis, site.work()
        drill.fill()
        yield drill
        drill.admin.close()  # or the server would wait for its connections


def test_the_web_server_is_killed(team):
    with team.in_the_midst_of_work():
        (master,) = children_of(team.server.pid)
        kill_with_descendants(master)  # `wifaq serve` replaces it
        team.draft.wait_for_more_saves()
        kill_with_descendants(team.server.pid)
        team.serve()
    assert team.draft.refusals == []


def test_the_processes_of_both_jobs_are_killed(team):
    with team.in_the_midst_of_work() as workers:
        assert set(workers) == set(children_of(team.worker.pid))
        for pid in workers:
            os.kill(pid, signal.SIGKILL)
    assert team.draft.refusals == []


def test_redis_is_killed(team):
    with team.in_the_midst_of_work():
        team.redis.kill()
        team.draft.wait_for_more_saves()
        export = team.admin.ask("POST", f"{PROJECT}/exports/", layer="gold")
        team.redis.start()
        team.admin.result_of(export)
    assert team.draft.refusals == []


def test_postgresql_is_killed(team):
    with team.in_the_midst_of_work():
        team.postgres.kill()
        wait_until(lambda: not answers(f"{team.server.url}/healthz") and team.draft.refusals)
        page = team.admin.get("/p/news/")
        command = team.site.run("export", "news")
        team.postgres.start()
    assert set(team.draft.refusals) == {(503, "database-unavailable")}
    assert (page.status_code, "The database is busy, stopped" in page.text) == (503, True)
    assert command.stderr.startswith("Error: Cannot open the database")


def test_a_whole_site_on_sqlite_is_killed(empty_site):
    empty_site.env["REDIS_URL"] = ""
    drill = Drill(empty_site)
    drill.fill()
    with drill.in_the_midst_of_work():
        kill_with_descendants(drill.server.pid)
        drill.serve()
    drill.admin.close()
    assert drill.draft.refusals == []
