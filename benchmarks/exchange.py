"""Import and export over HTTP beside doccano and Label Studio, and at ten times the size."""

import io
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Final

from benchmarks.harness import WIFAQ, Finished, Row, run_process
from benchmarks.peers.doccano import Doccano
from benchmarks.peers.label_studio import LabelStudio
from benchmarks.peers.tool import Tool
from benchmarks.peers.wifaq import Wifaq
from benchmarks.texts import anercorp, generate
from ner_engine import formats
from ner_engine.document import Document, Span

DOCUMENTS: Final = 2500  # of about 320 words
REPEATS: Final = 3
# Each tool first gets these, untimed: they warm it up, and they are where offsets go wrong.
AWKWARD: Final = (
    Document("😀 زار سالم عمان", [Span(6, 10, "PERS"), Span(11, 15, "LOC")]),
    Document("خبر\r\nزار مُحَمَّد عمان", [Span(9, 17, "PERS"), Span(18, 22, "LOC")]),
    Document('قال "سالم" <وبالقاهرة> أقام', [Span(5, 9, "PERS"), Span(14, 21, "LOC")]),
)


@dataclass(frozen=True)
class Trip:
    import_seconds: float
    export_seconds: float
    changed: int  # documents that did not come back with their text and spans


def corpus(data: Path, count: int) -> Iterator[Document]:
    return islice(generate(anercorp(data), words=count * 1000), count)


def round_trip(tool: Tool, documents: Sequence[Document], labels: Sequence[str]) -> Trip:
    """Through a new project, in the tool's own format as Wifaq writes and reads it."""
    content = io.BytesIO()
    formats.write(documents, content, tool.format)
    tool.create_project(labels)
    started = time.perf_counter()
    tool.import_file(content.getvalue())
    imported = time.perf_counter()
    exported = tool.export_file()
    finished = time.perf_counter()
    (tool.home / "exported").write_bytes(exported)
    back = {(one.text, frozenset(one.spans)) for one in formats.read(tool.home / "exported")}
    changed = sum((one.text, frozenset(one.spans)) not in back for one in documents)
    return Trip(imported - started, finished - imported, changed)


def measure(kind: type[Tool], documents: Sequence[Document]) -> Trip:
    labels = sorted({span.label for one in (*documents, *AWKWARD) for span in one.spans})
    with kind.running() as tool:
        first = round_trip(tool, AWKWARD, labels)
        trips = [round_trip(tool, documents, labels) for _ in range(REPEATS)]
    return Trip(
        median(trip.import_seconds for trip in trips),
        median(trip.export_seconds for trip in trips),
        first.changed + max(trip.changed for trip in trips),
    )


def by_command(data: Path, count: int) -> tuple[Finished, Finished]:
    with TemporaryDirectory() as folder:
        file, env = Path(folder, "corpus.jsonl"), {"WIFAQ_HOME": folder, "DATABASE_URL": ""}
        formats.write(corpus(data, count), file)
        run_process([*WIFAQ, "project", "add", "bench"], env=env)
        imported = run_process([*WIFAQ, "import", "bench", file, "--add-labels"], env=env)
        return imported, run_process([*WIFAQ, "export", "bench", "-o", file], env=env)


def run(data: Path, scale: float = 1.0) -> Iterator[Row]:
    count = max(round(DOCUMENTS * scale), 10)
    # First, because a child's peak memory starts from what this process holds.
    sizes = zip(by_command(data, count), by_command(data, count * 10), strict=True)
    for name, (small, large) in zip(("import", "export"), sizes, strict=True):
        yield Row(f"`wifaq {name}`, {count:,} documents", small.seconds, "s")
        yield Row(f"`wifaq {name}`, ten times that", large.seconds, "s", target=small.seconds * 10)
        yield Row(f"`wifaq {name}`, ten times that, peak", large.peak_megabytes, "MB", target=500)

    documents = list(corpus(data, count))
    yield Row("words in the corpus", sum(len(one.text.split()) for one in documents), "")
    ours = measure(Wifaq, documents)
    peers = {kind.title: measure(kind, documents) for kind in (Doccano, LabelStudio)}
    for title, trip in {"Wifaq": ours, **peers}.items():
        yield Row(f"documents changed by a trip through {title}", trip.changed, "", target=0)
    for title, trip in peers.items():
        figure, peer = f"import over HTTP, against {title}", trip.import_seconds
        yield Row(figure, ours.import_seconds, "s", peer, peer / 2)
        figure, peer = f"export over HTTP, against {title}", trip.export_seconds
        yield Row(figure, ours.export_seconds, "s", peer, peer / 5)
