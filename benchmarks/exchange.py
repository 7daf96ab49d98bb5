"""`wifaq import` and `wifaq export` as whole processes, and at ten times the size."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Final

from benchmarks.harness import WIFAQ, Finished, Row, run_process
from benchmarks.texts import anercorp, generate
from ner_engine import formats

DOCUMENTS: Final = 2500  # of about 320 words


def by_command(data: Path, count: int) -> tuple[Finished, Finished]:
    with TemporaryDirectory() as folder:
        file, env = Path(folder, "corpus.jsonl"), {"WIFAQ_HOME": folder, "DATABASE_URL": ""}
        formats.write(islice(generate(anercorp(data), words=count * 1000), count), file)
        run_process([*WIFAQ, "project", "add", "bench"], env=env)
        imported = run_process([*WIFAQ, "import", "bench", file, "--add-labels"], env=env)
        return imported, run_process([*WIFAQ, "export", "bench", "-o", file], env=env)


def run(data: Path, scale: float = 1.0) -> Iterator[Row]:
    count = max(round(DOCUMENTS * scale), 10)
    sizes = zip(by_command(data, count), by_command(data, count * 10), strict=True)
    for name, (small, large) in zip(("import", "export"), sizes, strict=True):
        yield Row(f"`wifaq {name}`, {count:,} documents", small.seconds, "s")
        yield Row(f"`wifaq {name}`, ten times that", large.seconds, "s", target=small.seconds * 10)
        yield Row(f"`wifaq {name}`, ten times that, peak", large.peak_megabytes, "MB", target=500)
