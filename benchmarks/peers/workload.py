"""What each tool is asked to do. Every figure is a time or a size, but for saves a second."""

import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from statistics import median
from typing import Final

from benchmarks.browser import chromium, new_profile, opening_time
from benchmarks.harness import percentile
from benchmarks.peers.tool import Action, Tool
from benchmarks.peers.trips import AWKWARD, round_trip
from ner_engine.document import Document

ANNOTATORS: Final = 10
NUMBER_LENGTH: Final = 5  # each text starts with its number, which is what a save marks
_TRIPS: Final = 3
_OPENINGS: Final = 5
_WINDOW: Final = (1400, 900)

Figures = Iterator[tuple[str, float]]


@dataclass(frozen=True)
class Workload:
    documents: Sequence[Document]
    long: Document
    words: Sequence[str]  # to search for, one a request
    saves_each: int

    @property
    def requests(self) -> int:
        return len(self.words)

    @property
    def labels(self) -> list[str]:
        return sorted({span.label for one in (*self.documents, *AWKWARD) for span in one.spans})


def measure(kind: type[Tool], work: Workload) -> dict[str, float]:
    with kind.running(WIFAQ_WARM_UP="1") as tool:
        tool.wait_until_at_rest()
        figures = {"memory at rest": tool.megabytes()}
        for part in (_exchange, _browse, _annotate, _draw):
            figures.update(part(tool, work))
        tool.wait_until_at_rest()
        return figures | {"memory just after all this": tool.megabytes()}


def _exchange(tool: Tool, work: Workload) -> Figures:
    first = round_trip(tool, AWKWARD, work.labels)
    trips = [round_trip(tool, work.documents, work.labels) for _ in range(_TRIPS)]
    yield "import", median(trip.import_seconds for trip in trips)
    yield "export", median(trip.export_seconds for trip in trips)
    yield "documents changed", first.changed + max(trip.changed for trip in trips)
    tool.wait_until_at_rest()


def _browse(tool: Tool, work: Workload) -> Figures:
    pages = len(work.documents) // 50
    lists = [partial(tool.list_documents, n % pages) for n in range(work.requests)]
    yield from _percentiles("list 50 documents", _timed(lists))
    hits: list[int] = []
    searches = [partial(lambda word: hits.append(tool.search(word)), w) for w in work.words]
    yield from _percentiles("search", _timed(searches))
    if not all(hits):
        raise RuntimeError(f"{tool.title} did not find a word that is there")


def _annotate(tool: Tool, work: Workload) -> Figures:
    tool.offer_as_work(work.documents)
    count, each = work.requests, work.saves_each
    ids = _ids(tool, 2 * count + ANNOTATORS * each)
    team = [tool.add_annotator(f"annotator{number}") for number in range(ANNOTATORS)]
    yield from _percentiles("next document", list(_next_times(team[0], count)))

    def hand_over(user: Tool, positions: range) -> None:
        for position in positions:
            user.begin(ids[position], work.documents[position], tool)

    def saves(user: Tool, positions: range) -> list[Action]:
        return [user.prepare_save(ids[position], NUMBER_LENGTH) for position in positions]

    user, own = tool.owner_of_spans(), range(count, 2 * count)
    hand_over(user, own)
    openings = [partial(user.open_document, position, ids[position]) for position in own]
    yield from _percentiles("open a document", _timed(openings))
    yield from _percentiles("save a span", _timed(saves(user, own)))

    batches = []
    for number, user in enumerate(team):
        own = range(2 * count + number * each, 2 * count + (number + 1) * each)
        hand_over(user, own)
        batches.append(saves(user, own))
    started = time.perf_counter()
    with ThreadPoolExecutor(ANNOTATORS) as pool:
        saved = sum(map(len, pool.map(_timed, batches)))
    yield "saves a second", saved / (time.perf_counter() - started)


def _next_times(user: Tool, count: int) -> Iterator[float]:
    taken = set()
    for _ in range(count):
        started = time.perf_counter()
        document = user.take_next()
        yield (time.perf_counter() - started) * 1000
        user.finish_document(document)
        taken.add(document)
    if len(taken) < count:
        raise RuntimeError(f"{user.title} gave the same document twice")


def _draw(tool: Tool, work: Workload) -> Figures:
    for size, document in (("320", work.documents[0]), ("10,000", work.long)):
        round_trip(tool, [document], work.labels)
        tool.offer_as_work([document])
        user, (number,) = tool.owner_of_spans(), tool.list_documents(0)
        user.begin(number, document, tool)
        with chromium() as browser:
            first_visits, later_visits = [], []
            for _ in range(_OPENINGS):
                page = new_profile(browser, user, _WINDOW)
                first_visits.append(opening_time(page, user.editor_path(number)))
                page.wait_for_load_state("load")
                later_visits.append(opening_time(page, user.editor_path(number)))
        yield f"highlights, {size} words, empty cache", median(first_visits)
        yield f"highlights, {size} words, next visit", median(later_visits)


def _ids(tool: Tool, count: int) -> list[int]:
    return [each for page in range(-(-count // 50)) for each in tool.list_documents(page)]


def _timed(actions: Sequence[Action]) -> list[float]:
    milliseconds = []
    for action in actions:
        started = time.perf_counter()
        action()
        milliseconds.append((time.perf_counter() - started) * 1000)
    return milliseconds


def _percentiles(name: str, milliseconds: Sequence[float]) -> Figures:
    for rank in (50, 95):
        yield f"{name}, p{rank}", percentile(milliseconds, rank)
