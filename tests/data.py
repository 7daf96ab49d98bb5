"""Public corpora that some tests read. They are not part of the project."""

import os
from pathlib import Path

import pytest

DATA = Path(os.environ.get("WIFAQ_DATA", Path(__file__).resolve().parents[2] / "shared" / "data"))


def shared(relative):
    path = DATA / relative
    if not path.exists():
        pytest.skip(f"{relative} is not in the data folder; set WIFAQ_DATA")
    return path
