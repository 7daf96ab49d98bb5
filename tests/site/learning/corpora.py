"""Small gold corpora for the learning loop, from the demo's news items."""

from dataclasses import replace
from functools import cache

from django.urls import reverse

from annotator.demo.news_items import read_news_items
from annotator.jobs.runner import run_queued
from annotator.jobs.services import result_of
from annotator.learning.services import start_retraining
from annotator.workflow.models import Suggestions
from tests.cast import add_documents

items = cache(read_news_items)


def add_gold(project, train=12, dev=12, test=4):
    """A dozen items hold well over a hundred entities."""
    splits = ["train"] * train + ["dev"] * dev + ["test"] * test
    documents = [replace(one, split=split) for one, split in zip(items(), splits, strict=False)]
    return add_documents(project, documents, gold=True)


def add_spoiled_gold(project, count=30):
    """Train documents whose people are all labelled as vehicles, and so on."""
    documents = [
        replace(one, split="train", spans=[replace(span, label="VEH") for span in one.spans])
        for one in items()[-count:]
    ]
    return add_documents(project, documents, gold=True)


def add_raw(project, count=3, split="train", first=40):
    documents = [replace(one, split=split, spans=()) for one in items()[first : first + count]]
    return add_documents(project, documents)


def run(job):
    run_queued()
    job.refresh_from_db()
    return result_of(job)


def retrain(project, **recipe):
    return run(start_retraining(project, **recipe))


def sources(cases):
    found = dict(Suggestions.objects.values_list("case", "source"))
    return [found.get(case.pk) for case in cases]


def api(name, *arguments):
    return reverse(f"api:{name}", args=["news", *arguments])
