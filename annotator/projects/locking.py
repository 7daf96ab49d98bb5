from collections.abc import Iterator
from contextlib import contextmanager

from django.db import transaction

from annotator.projects.models import Project


@contextmanager
def changing(project: Project) -> Iterator[None]:
    """A transaction in which no one else changes the project's team, classes or guidelines."""
    with transaction.atomic():
        Project.with_deleted.select_for_update(no_key=True).only("pk").get(pk=project.pk)
        yield
