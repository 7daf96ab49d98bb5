"""Times every call against a real server. Import this only after `open_site`."""

import secrets
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cache
from statistics import median
from typing import Any, Final

import httpx
from django.conf import settings
from django.test import Client

from annotator.accounts.models import User
from annotator.jobs.models import Queue
from annotator.jobs.queries import worker_alive
from benchmarks.features import calls
from benchmarks.features.requests import Request, prepare
from benchmarks.features.scene import DOCUMENT, Scene, fresh_name
from benchmarks.features.sizes import Size, Timing
from benchmarks.harness import WIFAQ
from benchmarks.peers.tool import wait_for
from benchmarks.site_building import keep_house
from benchmarks.sites import ANNOTATORS, Site

LIMIT: Final = 0.3  # seconds
_REPEATS: Final = 3
_ANNOTATOR_REPEATS: Final = 11  # their targets are tighter
_ENOUGH: Final = 1.5  # seconds, after which a call is not repeated
_CSRF: Final = secrets.token_hex(16)
_OF_THE_AGREEMENT_REPORT: Final = {
    "report",
    "api:report",
    "api:report-csv",
    "api:report-xlsx",
    "api:datasheet",
}
# `reports` has the targets of searches. The others list or count all, and no page calls them.
_MAY_GROW: Final = {"search", "search-total", "api:search", "api:rulings", "api:feedback"}


def time_site(site: Site, size: Size) -> Iterator[Timing]:
    scene = Scene(site.password)
    scene.builder.add_gold([DOCUMENT] * 100, weeks_ago=0)  # the same feedback at every size
    scene.tidy()
    keep_house()
    with httpx.Client(base_url=site.http.base_url, timeout=None, trust_env=False) as http:
        for name in calls.READS:
            yield _time(http, name, _repeated(prepare(name, scene)))
        asked = {name: prepare(name, scene) for name in calls.WITH_A_WORKER}
        scene.tidy()
        with _worker(site) as start_seconds:
            yield Timing("wifaq worker, until it is alive", start_seconds)
            for name, request in asked.items():
                _send(http, request)  # the worker loads the model
                yield _time(http, name, _repeated(request))
            yield from _time_jobs(site, size)
        scene.tidy()
        for name in calls.WRITES | calls.WITH_A_PASSWORD:
            yield _time(http, name, _made_anew(name, scene))
            scene.tidy()
        for name in calls.SWEEPING:
            yield _time(http, name, [prepare(name, scene)])


def _repeated(request: Request) -> list[Request]:
    return [request] * _ANNOTATOR_REPEATS


def _made_anew(name: str, scene: Scene) -> Iterator[Request]:
    while True:
        yield prepare(name, scene)
        scene.tidy()


def _time(http: httpx.Client, name: str, requests: Iterable[Request]) -> Timing:
    times = []
    for request in requests:
        times.append(_send(http, request))
        by_annotator = request.who in ANNOTATORS
        if len(times) == (_ANNOTATOR_REPEATS if by_annotator else _REPEATS) or sum(times) > _ENOUGH:
            break
    route = name.split()[1]
    unlimited = route in _OF_THE_AGREEMENT_REPORT or name in calls.WITH_A_PASSWORD
    flat = by_annotator and route not in _MAY_GROW
    return Timing(name, median(times), None if unlimited else LIMIT, flat)


def _send(http: httpx.Client, request: Request) -> float:
    cookies = f"{settings.CSRF_COOKIE_NAME}={_CSRF}"
    if request.who:
        cookies += f"; {settings.SESSION_COOKIE_NAME}={_session(request.who)}"
    kind = "params" if request.method == "GET" else "json" if request.is_json else "data"
    options: dict[str, Any] = {kind: request.data, "files": request.files or None}
    headers = {"Cookie": cookies, "X-CSRFToken": _CSRF}
    built = http.build_request(request.method, request.url, headers=headers, **options)
    started = time.perf_counter()
    response = http.send(built)
    seconds = time.perf_counter() - started
    request.check(response.status_code, response.headers.get("Location", ""), response.content)
    return seconds


@cache
def _session(username: str) -> str:
    client = Client()
    client.force_login(User.objects.get(username=username))
    return client.cookies[settings.SESSION_COOKIE_NAME].value


@contextmanager
def _worker(site: Site) -> Iterator[float]:
    """At other times there is none, so that what a write queues cannot slow the next call."""
    started = time.perf_counter()
    site.spawn(*WIFAQ, "worker")
    wait_for(lambda: worker_alive(Queue.SHORT))
    seconds = time.perf_counter() - started
    site.wait_until_idle()
    yield seconds
    site.processes[-1].terminate()
    site.processes[-1].wait()


def _time_jobs(site: Site, size: Size) -> Iterator[Timing]:
    jobs = {"job: a release": ("releases", {"name": fresh_name()})}
    if size < Size.LARGE:
        jobs["job: a consistency review"] = ("consistency", {})
    for name, (route, body) in jobs.items():
        started = time.perf_counter()
        site.finish(site.post(f"{site.base}/{route}/", body)["id"], pause=0.2)
        yield Timing(name, time.perf_counter() - started)
