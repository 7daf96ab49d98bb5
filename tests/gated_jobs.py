"""Loaded into a test's workers: a job stands still half way while a file named for its kind exists.

The files are in the folder $TEST_GATES. A job that has stopped at one writes its process id in it.
"""

import os
import time
from contextlib import suppress
from pathlib import Path

from annotator.jobs.context import JobContext

report = JobContext.progress


def report_and_wait(job, fraction, message=None):
    gate = Path(os.environ["TEST_GATES"], job.job.kind)
    with suppress(FileNotFoundError):
        while fraction > 0.4 and message in (None, "Training"):
            with gate.open("r+") as file:
                file.write(f"{os.getpid():<10}")
            report(job, fraction, message)
            time.sleep(0.1)
    report(job, fraction, message)


JobContext.progress = report_and_wait
