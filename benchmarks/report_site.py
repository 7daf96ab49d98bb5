"""A project of doubly annotated documents, and the time that its report takes from a real server.

Import this only after `open_site`.
"""

import statistics
import time
from collections.abc import Sequence
from datetime import timedelta
from typing import Final

import httpx
from django.urls import reverse
from django.utils import timezone

from annotator.accounts.models import User
from annotator.corpus.models import Batch
from annotator.corpus.services import store_documents
from annotator.projects.members import set_roles
from annotator.projects.models import Project, Role
from annotator.projects.services import create_project
from annotator.projects.tagset import Tagset
from annotator.workflow import intake
from annotator.workflow.assignments import assign
from annotator.workflow.editing import Edit, edit_layer, submit_layer
from annotator.workflow.marks import as_marks
from annotator.workflow.models import Case, Conference, Layer
from annotator.workflow.stages import pair_result
from benchmarks.search_site import time_searches
from ner_engine.document import Document

ANNOTATORS: Final = 6
WEEKS: Final = 16
REPEATS: Final = 5
_AT_ONCE: Final = 100


def time_pages(client: httpx.Client, documents: Sequence[Document]) -> dict[str, float]:
    """Seconds for the first report, and then the median for each page."""
    admin = User.objects.get(is_superuser=True)
    project = create_project("bench", "Benchmark", admin=admin)
    team = [User.objects.create(username=f"annotator-{number}") for number in range(ANNOTATORS)]
    for user in team:
        set_roles(project, user, [Role.ANNOTATOR])
    for start in range(0, len(documents), _AT_ONCE):
        age = timedelta(weeks=WEEKS * start / len(documents))
        _add_finished(project, team, documents[start : start + _AT_ONCE], age)

    def seconds(page: str) -> float:
        started = time.perf_counter()
        client.get(reverse(page, args=[project.slug])).raise_for_status()
        return time.perf_counter() - started

    times = {"first": seconds("report")}
    for page in ("report", "report-examples", "progress"):
        times[page] = statistics.median(seconds(page) for _ in range(REPEATS))
    times |= time_searches(client, project.slug, documents)
    fresh = []
    for document in documents[:REPEATS]:
        _submit_twice(project, team, document)
        fresh.append(seconds("report"))
    return times | {"after-submission": statistics.median(fresh)}


def _add_finished(
    project: Project, team: Sequence[User], documents: Sequence[Document], age: timedelta
) -> None:
    """Each gets its layers from people in turn, a result for each pair, and its spans as gold."""
    tagset = Tagset.of(project.pk)
    batch = Batch.objects.create(project=project)
    entries = [
        intake.Entry(
            row.pk,
            as_marks(document.spans, tagset),
            {
                team[(row.pk + seat) % len(team)].pk: as_marks(spans, tagset)
                for seat, spans in enumerate(document.layers.values())
            },
        )
        for row, document in zip(store_documents(batch, documents), documents, strict=True)
    ]
    intake.stage_cases(batch, entries, confer=False)
    conferences = Conference.objects.filter(case__batch=batch).select_related("first", "second")
    results = [pair_result(each.first, each.second, each.first.spans) for each in conferences]
    for conference, result in zip(conferences, Layer.objects.bulk_create(results), strict=True):
        conference.result, conference.status = result, Conference.Status.CLOSED
    Conference.objects.bulk_update(conferences, ["result", "status"])
    batch.layers.update(batch=None, seconds=600, submitted_at=timezone.now() - age)
    intake.publish(batch)


def _submit_twice(project: Project, team: Sequence[User], like: Document) -> None:
    tagset = Tagset.of(project.pk)
    batch = Batch.objects.create(project=project)
    (row,) = store_documents(batch, [Document(f"{like.text} جديد", split="train")])
    intake.stage_cases(batch, [intake.Entry(row.pk)])
    intake.publish(batch)
    for user, spans in zip(team[:2], like.layers.values(), strict=False):
        layer = assign(Case.objects.get(pk=row.pk), user, user)
        edit_layer(layer, layer.version, Edit(add=as_marks(spans, tagset)), tagset)
        submit_layer(layer, layer.version)
