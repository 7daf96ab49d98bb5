"""One Celery worker process, serving one queue."""

import logging
import os

from django.conf import settings
from django.db import close_old_connections

from annotator.jobs.broker import KEEP_HOUSE, RUN_JOBS, celery_app
from annotator.jobs.models import Queue
from annotator.jobs.registry import registry
from annotator.jobs.runner import run_hooks, run_queued

logger = logging.getLogger(__name__)

# Short jobs share a process in threads, so that an import does not hold up a request for tags.
JOBS_AT_ONCE = {Queue.SHORT: 4, Queue.TRAINING: 1}


def work(name: str, queue_name: str, warm: bool) -> None:
    queue = Queue(queue_name)
    app = celery_app()

    @app.task(name=RUN_JOBS)
    def run_jobs() -> None:
        close_old_connections()
        try:
            run_queued([queue], name)
        except BaseException:
            # A job's end may be unrecorded, and its lease would last as long as this process.
            logger.exception("The worker cannot keep the job table, and will start again")
            os._exit(1)

    @app.task(name=KEEP_HOUSE)
    def keep_house() -> None:
        close_old_connections()
        run_hooks(registry().housekeeping)

    if warm and queue == Queue.TRAINING and settings.WIFAQ_WARM_UP:
        run_hooks(registry().warm_ups)
    app.set_default()
    app.WorkController(
        hostname=name,
        queues=[queue.value],
        pool_cls="threads" if JOBS_AT_ONCE[queue] > 1 else "solo",
        concurrency=JOBS_AT_ONCE[queue],
        without_gossip=True,
        without_heartbeat=True,
        without_mingle=True,
    ).start()
