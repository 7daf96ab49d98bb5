"""Annotators who each save once a second on a large project, while a retraining and an import run.

The project has 800,000 words of generated gold in 18 classes. The import brings as many words of
raw text, which the worker then pre-annotates. Annotators sign in as a browser does, and each save
adds one span. Its time counts from when it was due, so a server that falls behind cannot hide it.
"""

import http.client
import json
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Final
from urllib.parse import urlsplit

import httpx

from benchmarks.harness import Row, percentile
from benchmarks.peers.tool import PATIENCE
from benchmarks.peers.wifaq import Wifaq, as_jsonl
from benchmarks.reports import annotated_documents
from benchmarks.services import Postgres, Redis
from benchmarks.texts import raw_documents
from ner_engine.document import Document
from ner_engine.tagger import warm_up

WORDS: Final = 800_000
SECONDS: Final = 120
ON_POSTGRESQL: Final = 50
ON_SQLITE: Final = 15
_LOOK_EVERY: Final = 0.5  # seconds, at a running job


@dataclass(frozen=True, slots=True)
class Save:
    due: float
    milliseconds: float
    acknowledged: bool


class Annotator:
    """Joins by an invitation, takes a document, and tags one word after another."""

    def __init__(self, site: Wifaq, name: str, link: str) -> None:
        with httpx.Client(base_url=site.http.base_url, timeout=PATIENCE, trust_env=False) as page:
            page.get(link)
            account = {"username": name, "password": site.password, "again": site.password}
            page.post(link, data=account, headers={"X-CSRFToken": page.cookies["csrftoken"]})
            self._headers = {
                "Cookie": "; ".join(f"{key}={value}" for key, value in page.cookies.items()),
                "X-CSRFToken": page.cookies["csrftoken"],
                "Content-Type": "application/json",
            }
        # The plainest client there is, since it shares the machine with the server.
        self._connection = http.client.HTTPConnection("127.0.0.1", site.port, timeout=60)
        work = self._ask("POST", f"{site.base}/next/", {})["work"]
        self._document = self._ask("GET", f"/api/documents/{work['document_id']}/")
        self._url = f"/api/layers/{self._document['layer']['id']}/"
        self._connection.close()  # the server would, while the others join
        self._acknowledged: set[tuple[int, int, int]] = set()

    def _ask(self, method: str, path: str, body: Any = None) -> Any:
        content = None if body is None else json.dumps(body).encode()
        self._connection.request(method, path, content, self._headers)
        response = self._connection.getresponse()
        answer = response.read()
        if response.status != 200:
            raise http.client.HTTPException(f"{path}: {response.status} {answer[:300]!r}")
        return json.loads(answer)

    def keep_saving(self, first_due: float, count: int) -> list[Save]:
        bounds, classes = self._document["words"], self._document["classes"]
        version, saves = self._document["layer"]["version"], []
        for number in range(count):
            due = first_due + number
            start, end = bounds[2 * number : 2 * number + 2]
            span = {"start": start, "end": end, "class_id": classes[number % len(classes)]["id"]}
            edit = {"op_id": str(number), "version": version, "add": [span], "seconds": 1}
            time.sleep(max(due - time.perf_counter(), 0))
            try:
                answer = self._ask("POST", f"{self._url}edits/", edit)
            except (OSError, http.client.HTTPException):
                answer = None
                self._connection.close()
            saves.append(Save(due, (time.perf_counter() - due) * 1000, answer is not None))
            if answer:
                version = answer["version"]
                self._acknowledged |= _places(answer["added"])
        self._connection.close()
        return saves

    def count_lost(self) -> int:
        stored = _places(self._ask("GET", self._url)["spans"])
        self._connection.close()
        return len(self._acknowledged - stored)


def _places(spans: list[dict[str, int]]) -> set[tuple[int, int, int]]:
    return {(span["start"], span["end"], span["class_id"]) for span in spans}


def run(data: Path, scale: float = 1.0) -> Iterator[Row]:
    warm_up()  # fills the cache on disk, as a site's first start does
    words, seconds = round(WORDS * scale), max(round(SECONDS * scale), 3)
    gold = as_jsonl(replace(one, split=None, layers={}) for one in annotated_documents(words))
    incoming = as_jsonl(raw_documents(data, words))

    def measure(database: str, people: int, **settings: str) -> Iterator[Row]:
        people = max(round(people * scale), 3)
        with Wifaq.running(**settings) as site:
            annotators = _prepare(site, gold, people)
            for row in _load(site, annotators, incoming, seconds):
                yield replace(row, figure=f"{people} on {database}: {row.figure}")

    with Postgres.running() as postgres, Redis.running() as redis:
        yield from measure(
            "PostgreSQL", ON_POSTGRESQL, DATABASE_URL=postgres.url, REDIS_URL=redis.url
        )
    yield from measure("SQLite", ON_SQLITE)


def _prepare(site: Wifaq, gold: bytes, people: int) -> list[Annotator]:
    site.create_project()
    site.import_file(gold)
    # The added word keeps these from being taken for the gold's own texts.
    waiting = (Document(f"{one.text} جديد") for one in annotated_documents(400 * people))
    long_enough = (one for one in waiting if len(one.text.split()) > SECONDS)
    site.import_file(as_jsonl(replace(one, labelled=False) for one in long_enough))
    invitations = (
        site.post(f"{site.base}/invitations/", {"roles": ["annotator"]}) for _ in range(people)
    )
    links = [urlsplit(invitation["url"]).path for invitation in invitations]
    with ThreadPoolExecutor(2) as pool:  # hashing their passwords is most of the wait
        annotators = list(pool.map(lambda n: Annotator(site, f"p{n}", links[n]), range(people)))
    site.wait_until_idle()
    return annotators


def _load(site: Wifaq, annotators: list[Annotator], incoming: bytes, seconds: int) -> Iterator[Row]:
    def until_done(work: Callable[[], object]) -> float:
        work()
        return time.perf_counter()

    def retrain() -> None:
        site.finish(site.post(f"{site.base}/retrain/", {})["id"], _LOOK_EVERY)

    began = time.perf_counter() + 0.5
    with ThreadPoolExecutor(len(annotators) + 2) as pool:
        saving = [
            pool.submit(annotator.keep_saving, began + number / len(annotators), seconds)
            for number, annotator in enumerate(annotators)
        ]
        time.sleep(max(began - time.perf_counter(), 0))
        jobs = {
            "retraining": pool.submit(until_done, retrain),
            "import": pool.submit(until_done, lambda: site.import_file(incoming, _LOOK_EVERY)),
        }
    saves = [save for each in saving for save in each.result()]
    log = (site.home / "output.log").read_text()

    yield Row("saves", len(saves), "")
    yield Row("errors", sum(not save.acknowledged for save in saves), "", target=0)
    yield Row('"database is locked" in the log', log.count("database is locked"), "", target=0)
    yield Row("acknowledged spans lost", sum(one.count_lost() for one in annotators), "", target=0)
    times = [save.milliseconds for save in saves]
    yield Row("a save, median", percentile(times, 50), "ms")
    yield Row("a save, p95", percentile(times, 95), "ms", target=100)
    yield Row("the slowest save", max(times), "ms")
    for name, job in jobs.items():
        meanwhile = [save.milliseconds for save in saves if save.due <= job.result()]
        yield Row(f"the {name} took", job.result() - began, "s")
        yield Row(f"a save during the {name}, p95", percentile(meanwhile, 95), "ms")
