"""Real processes for tests: the `wifaq` command, a server with its worker, and Chromium."""

import os
import shutil
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import quote, urlsplit

import httpx
import pytest
from django.conf import settings
from django.db import connection, connections
from django.test import Client

from benchmarks.services import Postgres, free_port

ROOT = Path(__file__).resolve().parents[1]
PATIENCE = 90  # seconds; generous, since only a failing test waits this long

# Each new window would draw the address bar's pop-ups and start a spare renderer, which costs more
# than most tests. The option replaces Playwright's own, so what matters of that one is repeated.
UNWANTED_FEATURES = """
    WebUIOmniboxPopup WebUIOmniboxAimPopup SpareRendererForSitePerProcess
    AimEnabled AvoidUnnecessaryBeforeUnloadCheckSync DestroyProfileOnBrowserClose HttpsUpgrades
    HttpsFirstBalancedModeAutoEnable LensOverlay MediaRouter NetworkTimeServiceQuerying
    OptimizationHints PaintHolding PreconnectToSearch ThirdPartyStoragePartitioning
"""
CHROMIUM_OPTIONS = ["--disable-gpu", f"--disable-features={','.join(UNWANTED_FEATURES.split())}"]


def missing(what):
    """Skips on a developer's machine, and fails in CI, where everything must be installed."""
    if os.environ.get("CI") == "true":
        pytest.fail(f"CI needs {what}")
    pytest.skip(f"this test needs {what}")


def service(kind):
    """A context in which a PostgreSQL or a Redis of the test's own runs."""
    if not kind.find():
        missing(f"the program {kind.program}")
    return kind.running()


def wait_until(condition, what="the condition"):
    deadline = time.monotonic() + PATIENCE
    while not (found := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.05)
    return found


# One for all: making a client loads every certificate, which a poll would spend its time on.
_prober = httpx.Client(trust_env=False, timeout=PATIENCE, headers={"Connection": "close"})


def answers(url):
    try:
        return _prober.get(url).is_success
    except httpx.TransportError:
        return False


class Process:
    """A command that keeps running. `output` is all that it has printed."""

    def __init__(self, argv, env, log):
        self.log = log
        with log.open("w") as out:
            self.popen = subprocess.Popen(
                argv, env=env, cwd=log.parent, stdin=subprocess.DEVNULL, stdout=out, stderr=out
            )
        self.pid = self.popen.pid

    @property
    def output(self):
        return self.log.read_text()

    def wait_until(self, condition):
        wait_until(lambda: self.popen.poll() is not None or condition(), self.popen.args)
        assert self.popen.poll() is None, self.output

    def stop(self):
        self.popen.terminate()
        return self.popen.wait(PATIENCE)


class Site:
    """Runs `wifaq` on one home and database. Keyword arguments are environment variables."""

    def __init__(self, home, folder, database_url=""):
        self.home, self.folder, self.processes = home, folder, []
        self.env = {
            **os.environ,
            "PYTHONPATH": str(ROOT),
            "WIFAQ_HOME": str(home),
            "WIFAQ_DEMO_HOME": str(folder / "demo-home"),
            "WIFAQ_SETTINGS_MODULE": "tests.server_settings",
            "WIFAQ_WARM_UP": "0",
            "DATABASE_URL": database_url,
        }

    def _argv(self, arguments):
        return [sys.executable, "-m", "annotator", *map(str, arguments)]

    def run(self, *arguments, stdin="", **env):
        return subprocess.run(
            self._argv(arguments),
            env=self.env | env,
            cwd=self.folder,
            input=stdin,
            capture_output=True,
            text=True,
            timeout=5 * PATIENCE,
        )

    def output(self, *arguments, **options):
        """What a command that must succeed prints."""
        result = self.run(*arguments, **options)
        assert result.returncode == 0, result.stderr
        return result.stdout

    def start(self, *arguments, **env):
        log = self.folder / f"process-{len(self.processes)}.log"
        self.processes.append(Process(self._argv(arguments), self.env | env, log))
        return self.processes[-1]

    def serve(self, *options, command="serve", port=None, **env):
        """The running server. Its `url` has no final slash, so add what reverse() gives."""
        port = port or free_port()
        server = self.start(command, "--port", port, *options, **env)
        server.url = f"http://127.0.0.1:{port}"
        server.wait_until(lambda: "Ctrl-C" in server.output and answers(f"{server.url}/healthz"))
        return server

    def work(self, *options, **env):
        worker = self.start("worker", *options, **env)
        worker.wait_until(lambda: "The worker is running" in worker.output)
        return worker


@contextmanager
def running(site):
    try:
        yield site
    finally:
        for process in site.processes:
            process.stop()
            print(process.output)  # pytest shows it if the test failed


def url_of_test_database():
    name = str(connection.settings_dict["NAME"])
    if connection.vendor == "sqlite":
        return f"sqlite:///{quote(name)}"
    return urlsplit(os.environ["WIFAQ_TEST_DATABASE_URL"])._replace(path=f"/{name}").geturl()


@pytest.fixture
def site(transactional_db, tmp_path_factory):
    """Commands that share the test's own database and files, so that fixtures can fill it."""
    folder = tmp_path_factory.mktemp("site")
    with running(Site(settings.WIFAQ_HOME, folder, url_of_test_database())) as site:
        yield site


@pytest.fixture
def postgres():
    """An empty PostgreSQL, apart from the test's own database."""
    with service(Postgres) as postgres:
        yield postgres


@pytest.fixture
def server(site):
    """`wifaq serve`, with its worker, on the test's own database."""
    return site.serve("--web-processes", 1)


@pytest.fixture(scope="session")
def migrated_home(tmp_path_factory):
    folder = tmp_path_factory.mktemp("template")
    script = "from annotator.cli.site import open_site; open_site()"
    subprocess.run([sys.executable, "-c", script], env=Site(folder, folder).env, check=True)
    return folder


@pytest.fixture
def empty_site(migrated_home, tmp_path_factory):
    """A separate site on SQLite, with no user, reached only through commands and HTTP."""
    folder = tmp_path_factory.mktemp("empty-site")
    with running(Site(shutil.copytree(migrated_home, folder / "home"), folder)) as site:
        yield site


@pytest.fixture(scope="session")
def chromium(django_db_setup):
    # The first is the same engine without the browser around it, and opens a window far sooner.
    names = ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome")
    executable = next(filter(None, map(shutil.which, names)), None) or missing("Chromium on PATH")
    from playwright.sync_api import sync_playwright

    # Playwright keeps an event loop in this thread, which Django would take for async code.
    with pytest.MonkeyPatch.context() as patch, sync_playwright() as playwright:
        patch.setenv("DJANGO_ALLOW_ASYNC_UNSAFE", "true")
        yield playwright.chromium.launch(executable_path=executable, args=CHROMIUM_OPTIONS)
        connections.close_all()


def session_cookie(user):
    client = Client()
    client.force_login(user)
    return client.cookies[settings.SESSION_COOKIE_NAME].value


@pytest.fixture
def open_page(chromium):
    """open_page(server, user=None) is a page in a browser profile of its own, signed in as `user`.

    The test fails if a script throws or the content security policy blocks something.
    """
    contexts, faults = [], []

    def note_blocked(message):
        if message.type == "error" and "Content Security Policy" in message.text:
            faults.append(message.text)

    def open_page(server, user=None, **options):
        context = chromium.new_context(base_url=server.url, **options)
        contexts.append(context)
        context.on("weberror", lambda fault: faults.append(str(fault.error)))
        context.on("console", note_blocked)
        if user:
            name, value = settings.SESSION_COOKIE_NAME, session_cookie(user)
            context.add_cookies([{"name": name, "value": value, "url": server.url}])
        return context.new_page()

    yield open_page
    for context in contexts:
        context.close()
    assert faults == []
