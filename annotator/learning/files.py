"""Model files in the site's storage. A file never changes, so its key is a safe cache key."""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from pathlib import Path
from shutil import copyfileobj
from tempfile import TemporaryDirectory
from typing import IO, Final

from django.core.files import File
from django.core.files.storage import FileSystemStorage, default_storage
from django.utils import timezone

from annotator.learning.models import ModelVersion

_FOLDER: Final = "models"
_ABANDONED_AFTER: Final = timedelta(days=7)


def keep(content: IO[bytes] | File) -> str:
    """Returns its key."""
    return default_storage.save(f"{_FOLDER}/{secrets.token_hex(16)}.model", File(content))


@contextmanager
def scratch_path() -> Iterator[Path]:
    with TemporaryDirectory(prefix="wifaq-model-") as folder:
        yield Path(folder, "model")


@contextmanager
def scratch_copy(content: IO[bytes] | File) -> Iterator[Path]:
    with scratch_path() as path:
        with path.open("wb") as copy:
            copyfileobj(content, copy)
        yield path


@contextmanager
def local_path(key: str) -> Iterator[Path]:
    if isinstance(default_storage, FileSystemStorage):
        yield Path(default_storage.path(key))
    else:  # such as S3
        with default_storage.open(key) as stored, scratch_copy(stored) as path:
            yield path


def forget_abandoned_files() -> None:
    """Those of deleted projects, and of jobs that died before they had recorded a version."""
    with suppress(FileNotFoundError):  # no folder yet, or another worker is sweeping
        keys = {f"{_FOLDER}/{name}" for name in default_storage.listdir(_FOLDER)[1]}
        for key in keys - set(ModelVersion.objects.values_list("file", flat=True)):
            if default_storage.get_modified_time(key) < timezone.now() - _ABANDONED_AFTER:
                default_storage.delete(key)
