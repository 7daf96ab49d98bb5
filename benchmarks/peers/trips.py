"""A corpus's way into a tool and out again."""

import io
import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Final

from benchmarks.peers.tool import Tool
from ner_engine import formats
from ner_engine.document import Document, Span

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
