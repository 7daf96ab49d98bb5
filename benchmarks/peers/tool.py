"""What starting and driving any of the tools takes."""

import copy
import os
import secrets
import shutil
import signal
import subprocess
import sys
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, ClassVar, Final, Self, TypeVar

import httpx
import psutil

from benchmarks.services import free_port
from ner_engine.document import Document

PATIENCE: Final = 900  # seconds
POLL_SECONDS: Final = 0.05  # the same for every tool

Found = TypeVar("Found")
Action = Callable[[], object]


def peer_environment(name: str, requirements: Sequence[str]) -> Path:
    """Its virtual environment under $WIFAQ_PEERS, installed there if it is missing."""
    folder = Path(os.environ.get("WIFAQ_PEERS") or Path.home() / ".cache/wifaq/peers") / name
    if not (folder / "bin" / name).exists():
        print(f"Installing {name} in {folder}", file=sys.stderr)
        python = shutil.which("python3.11") or sys.executable  # doccano's pins need 3.11
        subprocess.run([python, "-m", "venv", folder], check=True)
        subprocess.run([folder / "bin/pip", "install", "--quiet", *requirements], check=True)
    return folder.resolve()


def wait_for(look: Callable[[], Found | None], pause: float = POLL_SECONDS) -> Found:
    deadline = time.monotonic() + PATIENCE
    while not (found := look()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"nothing after {PATIENCE} s")
        time.sleep(pause)
    return found


class Tool(ABC):
    """A server with an empty database, and its admin signed in."""

    title: ClassVar[str]
    format: ClassVar[str]  # the one that it imports and exports
    highlight: ClassVar[str]  # the selector of a span drawn in its editor
    keeps_alive: ClassVar[bool] = False  # whichever way it answers sooner

    def __init__(self, home: Path, stack: ExitStack, settings: Mapping[str, str]) -> None:
        self.port = free_port()
        self.home, self.password, self.env = home, secrets.token_hex(12), dict(os.environ)
        self.settings = settings
        self.processes: list[subprocess.Popen[bytes]] = []
        self._stack = stack
        self.http = self._new_client()
        self._log = stack.enter_context((home / "output.log").open("ab"))
        stack.callback(self._stop)

    @classmethod
    @contextmanager
    def running(cls, **settings: str) -> Iterator[Self]:
        """`settings` are environment variables for its processes."""
        with TemporaryDirectory(prefix="wifaq-bench-") as home, ExitStack() as stack:
            tool = cls(Path(home), stack, settings)
            tool.start()
            wait_for(tool._answers, pause=0.5)
            tool.sign_in()
            yield tool

    def _new_client(self) -> httpx.Client:
        url = f"http://127.0.0.1:{self.port}"
        client = httpx.Client(base_url=url, timeout=PATIENCE, trust_env=False)
        return self._stack.enter_context(client)

    def visitor(self) -> Self:
        """The same server and project, for someone who has not signed in."""
        other = copy.copy(self)
        other.http = self._new_client()
        return other

    def _family(self) -> list[psutil.Process]:
        started = [psutil.Process(process.pid) for process in self.processes]
        return [each for root in started for each in (root, *root.children(recursive=True))]

    def wait_until_at_rest(self) -> None:
        """Until its processes use under a twentieth of a core for three seconds."""

        def used() -> float:
            return sum(sum(each.cpu_times()[:4]) for each in self._family())

        def is_resting() -> bool:
            with suppress(psutil.NoSuchProcess):
                before = used()
                time.sleep(3)
                return abs(used() - before) < 0.15
            return False

        wait_for(is_resting)

    def megabytes(self) -> float:
        """Proportional set size, which counts a shared page once. Linux only."""
        return sum(each.memory_full_info().pss for each in self._family()) / 2**20

    def launch(self, *argv: object, **options: Any) -> subprocess.Popen[bytes]:
        return subprocess.Popen(
            list(map(str, argv)),
            env={**self.env, **self.settings},
            cwd=self.home,
            stdout=self._log,
            stderr=self._log,
            **options,
        )

    def call(self, *argv: object, stdin: str = "") -> None:
        with self.launch(*argv, stdin=subprocess.PIPE) as process:
            process.communicate(stdin.encode())
        if process.returncode:
            raise self._failure()

    def spawn(self, *argv: object) -> None:
        self.processes.append(self.launch(*argv, stdin=subprocess.DEVNULL, start_new_session=True))

    def _failure(self) -> RuntimeError:
        return RuntimeError(f"{self.title} failed:\n{Path(self._log.name).read_text()[-4000:]}")

    def _answers(self) -> bool:
        if any(process.poll() is not None for process in self.processes):
            raise self._failure()
        try:
            return not self.http.get("/").is_server_error
        except httpx.TransportError:
            return False

    def _stop(self) -> None:
        for process in self.processes:
            process.terminate()
            with suppress(subprocess.TimeoutExpired):
                process.wait(20)
            with suppress(ProcessLookupError):  # its children are in the group that it leads
                os.killpg(process.pid, signal.SIGKILL)

    def send(self, method: str, path: str, **options: Any) -> httpx.Response:
        headers = {"X-CSRFToken": self.http.cookies.get("csrftoken") or ""}
        headers["Connection"] = "keep-alive" if self.keeps_alive else "close"
        response = self.http.request(method, path, headers=headers, **options)
        if response.is_error:
            raise RuntimeError(
                f"{self.title}: {path}: {response.status_code} {response.text[:500]}"
            )
        return response

    def get(self, path: str, **params: Any) -> Any:
        return self.send("GET", path, params=params).json()

    def post(self, path: str, body: Any) -> Any:
        return self.send("POST", path, json=body).json()

    def submit_sign_in(self, path: str, **fields: str) -> None:
        self.send("GET", path)
        if not self.send("POST", path, data={**fields, "password": self.password}).is_redirect:
            raise RuntimeError(f"{self.title} refused the sign-in")

    @abstractmethod
    def start(self) -> None: ...

    @abstractmethod
    def sign_in(self) -> None: ...

    @abstractmethod
    def create_project(self, labels: Sequence[str]) -> None:
        """The calls that follow go to this project."""

    @abstractmethod
    def import_file(self, content: bytes) -> None:
        """Returns once the documents and their spans are in the project."""

    @abstractmethod
    def export_file(self) -> bytes: ...

    @abstractmethod
    def list_documents(self, page: int) -> list[int]:
        """The ids on a page of fifty, counting pages from 0."""

    @abstractmethod
    def search(self, word: str) -> int:
        """How many hits the first page of fifty holds."""

    def offer_as_work(self, documents: Sequence[Document]) -> None:
        """Makes the imported documents open to annotators, with their spans."""
        return

    @abstractmethod
    def add_annotator(self, name: str) -> Self:
        """A new member of the project, signed in."""

    def owner_of_spans(self) -> Self:
        """Someone who can be shown the imported spans as their own."""
        return self

    @abstractmethod
    def take_next(self) -> int:
        """Asks for the next document, and fetches what is needed to show it."""

    @abstractmethod
    def finish_document(self, document: int) -> None: ...

    def begin(self, document: int, source: Document, admin: Self) -> None:
        """Makes a document this user's to edit, with the spans of its `source`."""
        return

    @abstractmethod
    def open_document(self, position: int, document: int) -> None:
        """The calls that its editor makes when it moves to another document."""

    @abstractmethod
    def prepare_save(self, document: int, end: int) -> Action:
        """The one call that saves a new span, from the start of the text to `end`."""

    @abstractmethod
    def editor_path(self, document: int) -> str:
        """Of the project's only document."""
