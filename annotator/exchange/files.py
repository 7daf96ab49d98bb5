"""Uploads and finished exports in the site's storage. No one else's name ever enters a path."""

import secrets
import shutil
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from datetime import timedelta
from tempfile import NamedTemporaryFile
from typing import IO, Final

from django.core.files import File
from django.core.files.storage import default_storage
from django.utils import timezone

from ner_engine.formats import Input

FOLDER: Final = "exchange"
KEPT_FOR: Final = timedelta(days=7)


def keep(content: IO[bytes] | File) -> str:
    """Returns its key."""
    file = content if isinstance(content, File) else File(content)
    return default_storage.save(f"{FOLDER}/{secrets.token_hex(16)}", file)


def forget(files: Iterable[list[str]]) -> None:
    for _name, key in files:
        default_storage.delete(key)


@contextmanager
def as_inputs(files: Iterable[list[str]]) -> Iterator[list[Input]]:
    with ExitStack() as stack:
        yield [Input(_local_path(key, stack), name) for name, key in files]


def _local_path(key: str, stack: ExitStack) -> str:
    try:
        return default_storage.path(key)
    except NotImplementedError:  # a remote storage, such as S3
        copy = stack.enter_context(NamedTemporaryFile())  # noqa: SIM115
        with default_storage.open(key) as stored:
            shutil.copyfileobj(stored, copy)
        copy.flush()
        return copy.name


def forget_old_files() -> None:
    with suppress(FileNotFoundError):  # no folder yet, or another worker is sweeping
        for name in default_storage.listdir(FOLDER)[1]:
            if default_storage.get_modified_time(f"{FOLDER}/{name}") < timezone.now() - KEPT_FOR:
                default_storage.delete(f"{FOLDER}/{name}")
