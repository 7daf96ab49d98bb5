"""Looks after this machine's worker processes, from outside them.

The heartbeat comes from here because compiled training code can hold a worker's interpreter for
longer than a lease. For the same reason, a cancelled training that does not stop is killed.
"""

import logging
import secrets
import socket
import time
from dataclasses import dataclass
from datetime import timedelta

from django.conf import settings
from django.db import Error as DatabaseFault
from django.db import connections
from django.utils import timezone

from annotator.jobs import leases
from annotator.jobs.broker import KEEP_HOUSE, ring
from annotator.jobs.models import Job, Queue, State
from annotator.jobs.queries import runnable_jobs
from annotator.jobs.worker import JOBS_AT_ONCE
from annotator.processes import Child

logger = logging.getLogger(__name__)

SWEEP_SECONDS = 1
HOUSEKEEPING_SECONDS = 60
BEATS_IN_A_LEASE = 6
TIME_TO_NOTICE_CANCELLATION = timedelta(seconds=3)


@dataclass(frozen=True, slots=True)
class Hand:
    name: str
    queue: Queue
    process: Child


class Crew:
    def __init__(self) -> None:
        self.hands: list[Hand] = []
        self._due: dict[str, float] = {}

    def hire(self, queue: Queue, *, warm: bool = False) -> None:
        name = f"{queue}-{secrets.token_hex(4)}@{socket.gethostname()}"
        process = Child("annotator.jobs.worker.work", name, queue.value, warm)
        self.hands.append(Hand(name, queue, process))
        self._due.pop("beat", None)

    def tend(self) -> None:
        """Call this a few times a second."""
        if not self.hands:
            return
        try:
            self._replace_the_dead()
            if self._is_due("beat", settings.WIFAQ_LEASE_SECONDS / BEATS_IN_A_LEASE):
                self._beat()
            if self._is_due("sweep", SWEEP_SECONDS):
                leases.sweep()
                for hand in list(self.hands):
                    self._check_on(hand)
        except DatabaseFault as error:
            logger.warning("The worker cannot reach the database: %s", error)
            connections.close_all()
        serves_short_jobs = any(hand.queue == Queue.SHORT for hand in self.hands)
        if serves_short_jobs and self._is_due("housekeeping", HOUSEKEEPING_SECONDS):
            ring(Queue.SHORT, KEEP_HOUSE)

    def close(self) -> None:
        """Jobs are safe to run twice, so theirs go straight back to the queue."""
        names = [hand.name for hand in self.hands]
        while self.hands:
            self.hands.pop().process.kill()
        try:
            if names:
                leases.dismiss(names, crashed=False)
        except DatabaseFault as error:
            logger.warning("Running jobs will be taken up when their leases lapse: %s", error)

    def _is_due(self, chore: str, interval: float) -> bool:
        if time.monotonic() < self._due.get(chore, 0):
            return False
        self._due[chore] = time.monotonic() + interval
        return True

    def _replace_the_dead(self) -> None:
        for hand in [hand for hand in self.hands if hand.process.needs_restart()]:
            if hand.process.failed:
                logger.warning("Worker %s died, and is being replaced", hand.name)
            self._replace(hand, crashed=True)

    def _replace(self, hand: Hand, *, crashed: bool) -> None:
        hand.process.kill()
        self.hands.remove(hand)
        self.hire(hand.queue)
        self._beat()  # first, so that the queue never looks unserved
        leases.dismiss([hand.name], crashed=crashed)

    def _beat(self) -> None:
        leases.beat({hand.name: hand.queue for hand in self.hands})

    def _check_on(self, hand: Hand) -> None:
        jobs = Job.objects.filter(worker=hand.name)
        long_ago = timezone.now() - TIME_TO_NOTICE_CANCELLATION
        ignored = jobs.filter(state=State.CANCELLED, finished_at__lt=long_ago)
        if hand.queue == Queue.TRAINING and ignored.exists():
            self._replace(hand, crashed=False)
        elif (
            runnable_jobs().filter(queue=hand.queue).exists()
            and jobs.filter(state=State.RUNNING).count() < JOBS_AT_ONCE[hand.queue]
        ):
            ring(hand.queue)  # its message was lost, or it has only now come due
