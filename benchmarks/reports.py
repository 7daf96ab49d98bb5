"""Agreement and search at 800,000 doubly annotated words, and at ten times as many.

The pages are timed on the sites of `benchmarks.sites`. The command reads text that is generated
from the demo's news, which has all 18 classes and about three times as many spans a word as
ANERcorp. The annotators' mistakes are simulated.
"""

import gc
import statistics
import tempfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path
from random import Random
from typing import Final

from annotator.demo.news_items import read_news_items
from annotator.demo.slips import SLIPS, with_slips
from benchmarks import consistency
from benchmarks.harness import WIFAQ, Row, run_process
from benchmarks.sites import Site, in_own_process, kept_site, open_quietly
from benchmarks.texts import generate
from ner_engine import formats
from ner_engine.document import Document, Span

WORDS: Final = 800_000
ITEMS_A_DOCUMENT: Final = 5  # about 300 words

FIGURES: Final = {
    "command": ("wifaq agreement on two files", 5),
    "report": ("report page, nothing changed", 1),
    "after-submission": ("report page after a submission", 1),
    "report-examples": ("examples page", None),
    "progress": ("progress page", None),
}

Times = Mapping[str, float]  # in seconds


def run(data: Path, scale: float = 1.0) -> Iterator[Row]:
    words = int(WORDS * scale)
    small, small_searches = in_own_process(_measure, kept_site(data, words), words, True)
    for key, (figure, target) in FIGURES.items():
        yield Row(figure, small[key], "s", target=target)
    yield Row("counting every document again, with no worker", small["recount"], "s")
    large, large_searches = in_own_process(_measure, kept_site(data, 10 * words), 10 * words, False)
    for key, (figure, _target) in FIGURES.items():
        yield Row(f"{figure}, growth at 10x", large[key] / small[key], "times", target=10)
    for size, times, target in (("800,000", small_searches, 50), ("8M", large_searches, 200)):
        for kind, seconds in times.items():
            yield Row(f"{kind}, p95 at {size}", 1000 * seconds, "ms", target=target)
    yield from consistency.run(data, scale)


def _measure(kept: Path, words: int, is_small: bool) -> tuple[Times, Times]:
    """The command and the pages, and then the searches."""
    gc.disable()  # making the documents is not what is timed
    documents = list(annotated_documents(words))
    times = {"command": _time_command(documents)}
    spare = iter([replace(each, layers={}) for each in documents[: len(documents) // 4]])
    del documents
    gc.enable()
    with Site.serving(kept, "--no-worker") as site:
        open_quietly(site.home)
        from benchmarks import report_site, search_site

        report_site.top_up(spare, words)
        times |= report_site.time_pages(site, spare)
        if is_small:
            times["recount"] = report_site.time_recount(site)
        return times, search_site.time_searches(site)


def _time_command(documents: Sequence[Document]) -> float:
    with tempfile.TemporaryDirectory() as folder:
        files = [Path(folder, f"{name}.jsonl") for name in "ab"]
        for file in files:
            own = (Document(each.text, each.layers[file.stem]) for each in documents)
            formats.write(own, file, "jsonl")
        command: list[str | Path] = [*WIFAQ, "agreement", *files, "--json"]
        return statistics.median(run_process(command).seconds for _ in range(3))


def annotated_documents(words: int) -> Iterator[Document]:
    """With true spans, and two layers that each have about one mistake in fifteen spans."""
    random = Random(0)
    items = generate(read_news_items(), words)
    number = 0
    while group := list(islice(items, ITEMS_A_DOCUMENT)):
        number += 1
        text = ""
        layers: dict[str, list[Span]] = {"a": [], "b": []}
        truth: list[Span] = []
        for item in group:
            truth += _moved(item.spans, len(text))
            for spans in layers.values():
                slipped = with_slips(item.text, item.spans, [random.choice(list(SLIPS))], random)
                spans += _moved(slipped, len(text))
            text += f"{item.text}\n"
        yield Document(text, truth, meta={"genre": f"{number % 8}"}, layers=layers)


def _moved(spans: Iterable[Span], by: int) -> list[Span]:
    return [replace(span, start=span.start + by, end=span.end + by) for span in spans]
