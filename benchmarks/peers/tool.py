"""What starting and driving any of the tools takes."""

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

from benchmarks.services import free_port

PATIENCE: Final = 900  # seconds
POLL_SECONDS: Final = 0.05  # the same for every tool

Found = TypeVar("Found")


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

    def __init__(self, home: Path, stack: ExitStack, settings: Mapping[str, str]) -> None:
        self.port = free_port()
        self.home, self.password, self.env = home, secrets.token_hex(12), dict(os.environ)
        self.settings = settings
        self.processes: list[subprocess.Popen[bytes]] = []
        url = f"http://127.0.0.1:{self.port}"
        self.http = stack.enter_context(
            httpx.Client(base_url=url, timeout=PATIENCE, trust_env=False)
        )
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
        # Label Studio answers sooner on a new connection, and doccano closes every one anyway.
        headers = {"X-CSRFToken": self.http.cookies.get("csrftoken") or "", "Connection": "close"}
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
