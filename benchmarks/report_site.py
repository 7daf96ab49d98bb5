"""The time that the report takes from a real server. Import this only after `open_site`."""

import statistics
import time
from collections.abc import Iterator
from itertools import islice
from typing import Final

from django.db.models import Sum
from django.urls import reverse

from annotator.projects.models import Project
from annotator.reports.models import CaseCounts
from annotator.workflow.access import cases_of
from annotator.workflow.models import Stage
from benchmarks.site_building import Builder, keep_house
from benchmarks.sites import ANNOTATORS, SLUG, Site
from benchmarks.texts import take_words
from ner_engine.document import Document

REPEATS: Final = 5


def top_up(documents: Iterator[Document], words: int) -> None:
    """Some of a site is not annotated yet, so this adds gold until that many words are."""
    project = Project.objects.get(slug=SLUG)
    gold = cases_of(project).filter(stage=Stage.GOLD).aggregate(words=Sum("document__words"))
    Builder(project).add_gold(list(take_words(documents, words - gold["words"])), weeks_ago=1)
    keep_house()


def time_pages(site: Site, documents: Iterator[Document]) -> dict[str, float]:
    """The median seconds of each. Some of `documents` are annotated meanwhile."""
    times = {
        page: statistics.median(_seconds(site, page) for _ in range(REPEATS))
        for page in ("report", "report-examples", "progress")
    }
    builder, fresh = Builder(Project.objects.get(slug=SLUG)), []
    for document in islice(documents, REPEATS):
        (case,) = builder.add_new([document])
        builder.take_to("conference", case, document, ANNOTATORS)
        fresh.append(_seconds(site, "report"))
    return times | {"after-submission": statistics.median(fresh)}


def time_recount(site: Site) -> float:
    CaseCounts.objects.all().delete()
    return _seconds(site, "api:report")


def _seconds(site: Site, page: str) -> float:
    started = time.perf_counter()
    site.send("GET", reverse(page, args=[SLUG]))
    return time.perf_counter() - started
