"""A site of any size, months into its work, for benchmarks to time.

Building one of 8 million words takes minutes. With WIFAQ_SITES set to a folder, each is built once
and kept there, and `python -m benchmarks.sites --data DIR 800000 8000000` builds them beforehand.
"""

import atexit
import json
import logging
import os
import secrets
import shutil
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import asdict, dataclass
from functools import cache
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp
from typing import Any, Final, Self, TypeVar

import click

from annotator.cli.site import SHARED_SERVICES, open_site
from benchmarks.harness import WIFAQ
from benchmarks.peers.tool import wait_for
from benchmarks.peers.wifaq import Wifaq
from benchmarks.texts import labelled_documents

SLUG: Final = "bench"
ADMIN: Final = "admin"  # of the site and of the project
ADJUDICATORS: Final = ("adjudicator-1", "adjudicator-2")
ANNOTATORS: Final = tuple(f"annotator-{number}" for number in range(1, 7))

Result = TypeVar("Result")


@dataclass(frozen=True)
class Facts:
    documents: int
    words: int  # parted by white space
    distinct_words: int
    password: str  # everyone's


def in_own_process(function: Callable[..., Result], *arguments: Any) -> Result:
    """Django can be set up for only one site in a process."""
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def open_quietly(home: Path) -> None:
    open_site(home)
    logging.disable(logging.INFO)  # each job would say that it has started


def kept_site(data: Path, words: int) -> Path:
    """The home of a site that must stay as it is, built now if need be. `Site` serves a copy."""
    home = _shelf() / str(words)
    if not home.exists():
        with TemporaryDirectory(dir=_shelf()) as folder:
            in_own_process(_build, data, words, Path(folder, "home"))
            Path(folder, "home").rename(home)
    in_own_process(_upgrade, home)
    return home


def facts_of(home: Path) -> Facts:
    return Facts(**json.loads((home / "facts.json").read_text()))


@cache
def _shelf() -> Path:
    if kept := os.environ.get("WIFAQ_SITES"):
        Path(kept).mkdir(parents=True, exist_ok=True)
        return Path(kept).resolve()
    folder = mkdtemp(prefix="wifaq-sites-")
    atexit.register(shutil.rmtree, folder)
    return Path(folder)


def _build(data: Path, words: int, home: Path) -> None:
    documents = list(labelled_documents(data, words))
    split = [document.text.split() for document in documents]
    facts = Facts(len(split), sum(map(len, split)), len(set().union(*split)), secrets.token_hex(12))
    del split
    open_quietly(home)
    from django.db import connection

    from benchmarks.site_building import build_project

    build_project(documents, facts.password)
    connection.close()
    (home / "facts.json").write_text(json.dumps(asdict(facts)))


def _upgrade(home: Path) -> None:
    """Migrates it, and does what a worker would have done by now."""
    open_quietly(home)
    from django.db import connection

    from benchmarks.site_building import keep_house

    keep_house()
    connection.close()
    for copy in home.glob("before-upgrade-*"):
        copy.unlink()


class Site(Wifaq):
    """`wifaq serve` on a copy of a kept site. The admin is signed in, and `base` is its project."""

    facts: Facts
    start_seconds: float

    @classmethod
    @contextmanager
    def serving(cls, kept: Path, *options: str) -> Iterator[Self]:
        with TemporaryDirectory(prefix="wifaq-bench-") as home, ExitStack() as stack:
            site = cls(Path(shutil.copytree(kept, home, dirs_exist_ok=True)), stack, {})
            site.facts = facts_of(kept)
            site.password, site.base = site.facts.password, f"/api/projects/{SLUG}"
            site.env = {key: value for key, value in site.env.items() if key not in SHARED_SERVICES}
            site.env |= {"WIFAQ_HOME": home, "WIFAQ_WARM_UP": "0"}
            started = time.perf_counter()
            site.spawn(*WIFAQ, "serve", "--port", site.port, *options)
            wait_for(site._answers)
            site.start_seconds = time.perf_counter() - started
            site.sign_in()
            yield site


@click.command()
@click.option("--data", type=click.Path(exists=True, path_type=Path), required=True)
@click.argument("sizes", type=int, nargs=-1, required=True)
def main(data: Path, sizes: tuple[int, ...]) -> None:
    """Builds a site of each of these numbers of words in the folder that WIFAQ_SITES names."""
    if not os.environ.get("WIFAQ_SITES"):
        raise click.UsageError("Set WIFAQ_SITES to the folder that is to keep them.")
    for words in sizes:
        click.echo(kept_site(data.resolve(), words))


if __name__ == "__main__":
    main()
