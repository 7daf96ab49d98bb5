"""Agreement and search at 800,000 doubly annotated words, and at ten times as many.

The text is generated from the demo's news, which has all 18 classes and about three times as many
spans a word as ANERcorp. The annotators' mistakes are simulated. On the site, one document in ten
has two pairs, and every document has its conference results and gold.
"""

import tempfile
from collections.abc import Iterable, Iterator, Mapping
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from itertools import islice
from multiprocessing import get_context
from pathlib import Path
from random import Random
from typing import Final

from annotator.cli.site import open_site
from annotator.demo.news_items import read_news_items
from annotator.demo.slips import SLIPS, with_slips
from benchmarks import consistency
from benchmarks.harness import WIFAQ, Row, run_process
from benchmarks.peers.wifaq import Wifaq
from benchmarks.texts import generate
from ner_engine import formats
from ner_engine.document import Document, Span

WORDS: Final = 800_000
ITEMS_A_DOCUMENT: Final = 5  # about 300 words
TWO_PAIRS_EVERY: Final = 10
# Spans have no index, so this kind of search may read every layer. It is timed with no target.
FULL_SCAN: Final = "a common word in a class that seldom holds it"

FIGURES: Final = {
    "command": ("wifaq agreement on two files", 5),
    "report": ("report page", 1),
    "after-submission": ("report page after a submission", 1),
    "first": ("report page with nothing counted yet", None),
    "report-examples": ("examples page", None),
    "progress": ("progress page", None),
}


class WithoutWorker(Wifaq):
    options = ("--no-worker",)  # so that nothing is counted ahead


def run(data: Path, scale: float = 1.0) -> Iterator[Row]:
    small = _in_own_process(int(WORDS * scale))
    for key, (figure, target) in FIGURES.items():
        yield Row(figure, small[key], "s", target=target)
    large = _in_own_process(int(10 * WORDS * scale))
    for key, (figure, target) in FIGURES.items():
        if target:
            yield Row(f"{figure}, growth at 10x", large[key] / small[key], "times", target=10)
    for size, times, target in (("800,000", small, 50), ("8 million", large, 200)):
        for key, seconds in times.items():
            if key.startswith("search"):
                figure = f"{key}, p95 at {size} words"
                yield Row(figure, 1000 * seconds, "ms", target=None if FULL_SCAN in key else target)
    yield from consistency.run(data, scale)


def _in_own_process(words: int) -> Mapping[str, float]:
    """Django can be set up for only one site in a process."""
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(_measure, words).result()


def _measure(words: int) -> Mapping[str, float]:
    documents = list(annotated_documents(words))
    with tempfile.TemporaryDirectory() as folder:
        files = [Path(folder, f"{name}.jsonl") for name in "ab"]
        for file in files:
            own = (Document(each.text, each.layers[file.stem]) for each in documents)
            formats.write(own, file, "jsonl")
        command = run_process([*WIFAQ, "agreement", *files, "--json"])

    with WithoutWorker.running() as site:
        open_site(site.home)
        from benchmarks.report_site import time_pages

        return time_pages(site.http, documents) | {"command": command.seconds}


def annotated_documents(words: int) -> Iterator[Document]:
    """With true spans, and layers that each have about one mistake in fifteen spans."""
    random = Random(0)
    items = generate(read_news_items(), words)
    number = 0
    while group := list(islice(items, ITEMS_A_DOCUMENT)):
        number += 1
        two_pairs = number % TWO_PAIRS_EVERY == 0
        text = ""
        layers: dict[str, list[Span]] = {name: [] for name in ("abcd" if two_pairs else "ab")}
        truth: list[Span] = []
        for item in group:
            truth += _moved(item.spans, len(text))
            for spans in layers.values():
                slipped = with_slips(item.text, item.spans, [random.choice(list(SLIPS))], random)
                spans += _moved(slipped, len(text))
            text += f"{item.text}\n"
        split = "test" if two_pairs else "train"
        yield Document(text, truth, split=split, meta={"genre": f"{number % 8}"}, layers=layers)


def _moved(spans: Iterable[Span], by: int) -> list[Span]:
    return [replace(span, start=span.start + by, end=span.end + by) for span in spans]
