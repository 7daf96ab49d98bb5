"""Loaded into a test's workers: a training stands still for as long as the gate file exists."""

import os
import time
from pathlib import Path

from annotator.jobs.context import JobContext

report = JobContext.progress


def report_and_wait(job, fraction, message=None):
    gate = Path(os.environ["TEST_GATE"])
    while message == "Training" and fraction > 0.2 and gate.exists():
        gate.write_text(str(os.getpid()))
        report(job, fraction, message)
        time.sleep(0.1)
    report(job, fraction, message)


JobContext.progress = report_and_wait
