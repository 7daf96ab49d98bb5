import gc
import os

import pytest

pytest_plugins = ["tests.servers", "tests.cast", "tests.receivers", "tests.provider"]


def pytest_collection_finish():
    """Or an eighth of the run goes on searching the imported libraries for cycles."""
    gc.freeze()
    gc.set_threshold(50_000)


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_auto_num_workers():
    """One more than there are cores, since many tests mostly wait for a server or a lease."""
    return (os.cpu_count() or 1) + 1


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Marks as slow whatever starts a browser, a database server or Wifaq's own processes."""
    for item in items:
        if {"chromium", "postgres", "site", "empty_site"}.intersection(item.fixturenames):
            item.add_marker("slow")
