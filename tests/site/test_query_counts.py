"""How many queries each page and route makes, which must not depend on how much the site holds.

The requests are those of benchmarks/features/calls.py.
"""

import re
from contextlib import ExitStack
from copy import deepcopy
from unittest.mock import patch

import pytest
from django.db import connection, transaction
from django.test import Client, TestCase
from django.utils import timezone

from annotator.accounts.models import User
from annotator.demo.news_items import read_news_items
from annotator.jobs.models import Queue, State, Worker
from annotator.jobs.runner import run_queued
from annotator.releases.packing import Contents
from annotator.releases.services import start_release
from benchmarks.features.calls import CALLS, WITH_A_WORKER
from benchmarks.features.commands import commands_without_a_line
from benchmarks.features.requests import prepare, routes_without_a_call
from benchmarks.features.scene import STAGES, Scene
from benchmarks.site_building import build_project, keep_house

# What an annotator waits for at every step. Only these are held to an exact count.
HOT_PATHS = {
    "POST api:next": 34,
    "GET annotate": 12,
    "GET api:document": 11,
    "POST api:layer-edits": 11,
    "POST api:layer-submit": 18,
    "GET api:conference polling": 4,
}
# Statements that only lock, which SQLite has no need of.
LOCKING = re.compile(r'SAVEPOINT|pg_advisory|"projects_membership".*FOR NO KEY UPDATE')
PASSWORD = "a long enough password"


class Counter:
    def __init__(self, scene):
        self.scene, self.client, self.cookies = scene, Client(), {}
        self.queries = []
        for name, user in scene.builder.users.items():
            self.cookies[name] = self._sign_in(user)

    def _sign_in(self, user):
        client = Client()
        if user:
            client.force_login(user)
        return client.cookies

    def _note(self, execute, sql, *rest):
        if not LOCKING.search(sql):
            self.queries.append(sql)
        return execute(sql, *rest)

    def _be_the_worker(self, job, timeout):
        """In place of polling, which takes as many queries as the worker is slow."""
        so_far = len(self.queries)
        run_queued()
        del self.queries[so_far:]
        job.refresh_from_db()
        return job

    def count(self, name):
        """Whatever the call and its preparation write is undone."""
        with transaction.atomic(), patch.dict(self.scene.made), ExitStack() as stack:
            request = prepare(name, self.scene)
            if name in WITH_A_WORKER:
                Worker.objects.create(name="here", queue=Queue.SHORT, heartbeat=timezone.now())
                stack.enter_context(patch("annotator.jobs.services.wait_for", self._be_the_worker))
            self.client.cookies = deepcopy(self.cookies.get(request.who)) or self._sign_in(
                User.objects.filter(username=request.who).first()
            )
            send = getattr(self.client, request.method.lower())
            options = {"content_type": "application/json"} if request.is_json else {}
            self.queries.clear()
            with (
                connection.execute_wrapper(self._note),
                TestCase.captureOnCommitCallbacks(execute=True),
            ):
                response = send(request.url, request.data | request.files, **options)
                content = response.getvalue()
            self.last = request, response, content
            transaction.set_rollback(True)
        request.check(response.status_code, response.get("Location", ""), content)
        return len(self.queries)


def lengthen_every_list(scene, documents):
    builder, admin = scene.builder, scene.admin
    builder.add_gold(documents[:20], weeks_ago=1)
    builder.add_under_way(documents[20:25])
    builder.add_new(documents[25:])
    scene.spare_model()
    start_release(admin, Contents(documents[0].id))
    run_queued()
    scene.add_findings()
    for parameter in ("token_id", "invitation_id", "project_id", "ruling_id", "batch_id"):
        getattr(scene, parameter)
    scene.newcomer()
    scene.tidy()
    for stage in STAGES:
        scene.at(stage)
    for make in (scene.side_project, scene.unused_class, scene.export):
        make()
    for how_far in ("previewed", "done"):
        scene.imported(how_far)
    keep_house()
    scene.job(State.FAILED, "retrain")


@pytest.mark.django_db
def test_each_request_makes_no_more_queries_on_a_larger_site(monkeypatch):
    # A search reads three stretches of ids at most, and only the larger site may reach the second.
    monkeypatch.setattr("annotator.search.concordance._STRETCHES", ())
    items = read_news_items()[5:]  # the first five make the document that the calls work on
    build_project(items[:20], PASSWORD)
    counter, counts = Counter(Scene(PASSWORD)), []
    for documents in (items[20:50], items[50:]):
        lengthen_every_list(counter.scene, documents)
        counts.append({name: counter.count(name) for name in CALLS})
    small, large = counts
    assert {name: (small[name], large[name]) for name in CALLS if large[name] > small[name]} == {}
    assert {name: small[name] for name in HOT_PATHS} == HOT_PATHS


def test_the_benchmark_times_every_route_and_command():
    assert routes_without_a_call() == []
    assert commands_without_a_line() == []
