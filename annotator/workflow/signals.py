"""What the workflow tells the layers above it. Each is sent on commit, with `project_id`."""

from django.db import transaction
from django.dispatch import Signal

gold_changed = Signal()
documents_added = Signal()


def announce(signal: Signal, project_id: int) -> None:
    transaction.on_commit(lambda: signal.send_robust(None, project_id=project_id))
