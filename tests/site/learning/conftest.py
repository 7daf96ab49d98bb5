import pytest

from annotator.jobs import services
from annotator.jobs.models import Queue
from annotator.jobs.runner import run_queued


@pytest.fixture
def short_worker(monkeypatch):
    """The short queue is served in this process, whenever a request waits for it."""
    wait_for = services.wait_for
    monkeypatch.setattr(services, "worker_alive", lambda queue: queue == Queue.SHORT)
    monkeypatch.setattr(
        services, "wait_for", lambda *given: run_queued([Queue.SHORT]) or wait_for(*given)
    )
