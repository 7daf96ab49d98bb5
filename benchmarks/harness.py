"""What every benchmark shares: a row of results, and ways to take one."""

import math
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import IO

WIFAQ = (sys.executable, "-m", "annotator")


@dataclass(frozen=True)
class Row:
    figure: str
    measured: float
    unit: str
    peer: float | None = None
    target: float | None = None
    higher_is_better: bool = False

    @property
    def missed(self) -> bool:
        if self.target is None:
            return False
        return self.measured < self.target if self.higher_is_better else self.measured > self.target


@dataclass(frozen=True)
class Finished:
    seconds: float
    peak_megabytes: float
    stdout: str


def run_process(
    argv: Sequence[str | Path],
    cores: int | None = None,
    env: Mapping[str, str] | None = None,
    stdin: IO[bytes] | None = None,
) -> Finished:
    """Time a whole process, start-up included. `cores` pins it to that many (Linux only)."""

    def pin() -> None:
        os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:cores])

    with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as errors:
        started = time.perf_counter()
        process = subprocess.Popen(
            argv,
            stdin=stdin,
            stdout=output,
            stderr=errors,
            env={**os.environ, **(env or {})},
            preexec_fn=pin if cores else None,
        )
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - started
        process.returncode = os.waitstatus_to_exitcode(status)
        output.seek(0)
        errors.seek(0)
        if process.returncode:
            raise RuntimeError(f"{argv} failed:\n{errors.read().decode()}")
        unit = 1024**2 if sys.platform == "darwin" else 1024
        return Finished(seconds, usage.ru_maxrss / unit, output.read().decode())


def percentile(values: Sequence[float], rank: float) -> float:
    """Nearest rank, with `rank` from 0 to 100."""
    return sorted(values)[max(math.ceil(len(values) * rank / 100) - 1, 0)]
