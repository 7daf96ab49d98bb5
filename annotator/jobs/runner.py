"""Runs jobs. A worker calls this when its bell rings; a test may call it directly."""

import errno
import logging
from collections.abc import Iterable
from contextlib import suppress

from django.conf import settings
from django.db import InterfaceError, OperationalError, close_old_connections
from django.utils import translation
from django.utils.translation import gettext as _

from annotator.errors import Refusal
from annotator.jobs.context import JobContext, Stopped
from annotator.jobs.leases import claim, continue_parents, take_back
from annotator.jobs.models import Job, Queue, State
from annotator.jobs.queries import runnable_jobs
from annotator.jobs.registry import Hook, registry
from annotator.jobs.services import end_jobs
from ner_engine.errors import InputError

logger = logging.getLogger(__name__)

DATABASE_RETRY_SECONDS = 2


def run_queued(queues: Iterable[str] = tuple(Queue), worker: str = "") -> None:
    """Runs jobs until none is left that may start."""
    queues = list(queues)
    while job := claim(runnable_jobs().filter(queue__in=queues), worker):
        logger.info("Job %s (%s) started, attempt %s", job.pk, job.kind, job.attempts)
        language = job.created_by.language if job.created_by else ""
        with translation.override(language or settings.LANGUAGE_CODE):
            _attempt(JobContext(job))
        # Shows that this process has let go, so that it is not killed for ignoring a cancellation.
        Job.objects.filter(pk=job.pk, state=State.CANCELLED, worker=worker).update(worker="")
        if job.parent_id:
            continue_parents()


def _attempt(context: JobContext) -> None:
    job = context.job
    try:
        task = registry().tasks.get(job.kind)
        if task is None:
            raise Refusal(_("This worker's version of Wifaq does not know this kind of job."))
        with suppress(Stopped):
            context.finish(task.function(context, **job.arguments))
    except (Refusal, InputError) as error:
        end_jobs(context.held, State.FAILED, error=_storable(str(error)), error_code=error.code)
    except (OperationalError, InterfaceError) as error:
        logger.warning("Job %s (%s) lost the database: %s", job.pk, job.kind, error)
        close_old_connections()
        cause = _("The database is busy, stopped or out of space.")
        take_back(context.held, cause, delay=DATABASE_RETRY_SECONDS)
    except Exception as error:
        logger.exception("Job %s (%s) failed", job.pk, job.kind)
        end_jobs(context.held, State.FAILED, **_describe_fault(error))


def _storable(message: str) -> str:
    """A message may quote a file's contents or name, which a database may be unable to hold."""
    return message.replace("\0", "\\0").encode(errors="backslashreplace").decode()


def _describe_fault(error: Exception) -> dict[str, str]:
    if isinstance(error, OSError) and error.errno == errno.ENOSPC:
        return {"error": _("The server's disk is full."), "error_code": "disk-full"}
    # Only the type: the text may quote annotations that the job's readers must not see.
    message = _("An unexpected error stopped this job (%(type)s). The worker's log has details.")
    return {"error": message % {"type": type(error).__name__}, "error_code": "unexpected"}


def run_hooks(hooks: Iterable[Hook]) -> None:
    for hook in hooks:
        try:
            hook()
        except Exception:  # one app's fault must not stop another's hook, or the worker
            logger.exception("%s failed", hook)
