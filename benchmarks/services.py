"""A private PostgreSQL and Redis on loopback, for the load benchmark and the fault tests."""

import os
import pwd
import secrets
import shutil
import signal
import socket
import subprocess
import time
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, ClassVar, Final, Self

_PATIENCE: Final = 90  # seconds


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


class Service(ABC):
    program: ClassVar[str]
    _ready: ClassVar[str]  # what it prints once it answers
    _quick_stop: ClassVar[signal.Signals]

    def __init__(self, folder: Path) -> None:
        executable = self.find()
        if executable is None:
            raise FileNotFoundError(f"{self.program} is not installed")
        self._executable, self._folder = executable, folder
        self._port, self._password = free_port(), secrets.token_hex(16)
        self._account: dict[str, Any] = {}
        self._process: subprocess.Popen[bytes] | None = None

    @classmethod
    def find(cls) -> Path | None:
        debian = sorted(map(str, Path("/usr/lib/postgresql").glob("*/bin")), reverse=True)
        found = shutil.which(cls.program, path=os.pathsep.join([*os.get_exec_path(), *debian]))
        return Path(found) if found else None

    @classmethod
    @contextmanager
    def running(cls) -> Iterator[Self]:
        with TemporaryDirectory(prefix=f"wifaq-{cls.program}-") as folder:
            service = cls(Path(folder))
            try:
                service.start()
                yield service
            finally:
                service.kill(cls._quick_stop)

    def start(self) -> None:
        """Tries until it answers: a killed PostgreSQL's children hold its data for a moment."""
        log, deadline = self._folder / "log", time.monotonic() + _PATIENCE
        while time.monotonic() < deadline:
            if self._process is None or self._process.poll() is not None:
                with log.open("w") as out:
                    self._process = subprocess.Popen(
                        [self._executable, *self._arguments()],
                        cwd=self._folder,
                        stdout=out,
                        stderr=out,
                        **self._account,
                    )
            time.sleep(0.1)
            if self._ready in log.read_text():
                return
        raise RuntimeError(f"{self.program} did not start:\n{log.read_text()}")

    def kill(self, number: signal.Signals = signal.SIGKILL) -> None:
        if self._process:
            self._process.send_signal(number)
            self._process.wait()

    @property
    @abstractmethod
    def url(self) -> str: ...

    @abstractmethod
    def _arguments(self) -> list[str]: ...


class Postgres(Service):
    """With the default settings, so every commit waits for the disk."""

    program = "postgres"
    _ready = "ready to accept connections"
    _quick_stop = signal.SIGQUIT

    def __init__(self, folder: Path) -> None:
        super().__init__(folder)
        if os.geteuid() == 0:  # PostgreSQL refuses to run as root
            owner = pwd.getpwnam("postgres")
            self._account = {"user": owner.pw_uid, "group": owner.pw_gid, "extra_groups": []}
            os.chown(folder, owner.pw_uid, owner.pw_gid)
        (folder / "password").write_text(self._password)
        (folder / "password").chmod(0o644)  # the folder is private
        initdb = self._executable.resolve().with_name("initdb")
        options = ["--username=wifaq", "--pwfile=password", "--auth=scram-sha-256", "--no-sync"]
        subprocess.run(
            [initdb, "data", "-EUTF8", "--locale=C", *options],
            cwd=folder,
            stdout=subprocess.DEVNULL,
            check=True,
            **self._account,
        )

    @property
    def url(self) -> str:
        return f"postgres://wifaq:{self._password}@127.0.0.1:{self._port}/postgres"

    def _arguments(self) -> list[str]:
        return ["-D", "data", "-h", "127.0.0.1", "-p", str(self._port), "-k", ""]


class Redis(Service):
    """Keeps nothing on disk, so a restart loses every message."""

    program = "redis-server"
    _ready = "Ready to accept"
    _quick_stop = signal.SIGTERM

    @property
    def url(self) -> str:
        return f"redis://:{self._password}@127.0.0.1:{self._port}/0"

    def _arguments(self) -> list[str]:
        address = ["--bind", "127.0.0.1", "--port", str(self._port)]
        return [*address, "--requirepass", self._password, "--save", ""]
