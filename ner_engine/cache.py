"""Where the engine keeps what it can build again: compiled code and the lexicon's index."""

import atexit
import os
import shutil
import tempfile
from contextlib import suppress
from functools import cache
from pathlib import Path


@cache
def cache_folder() -> Path:
    """`WIFAQ_CACHE`, else the user's cache; where that is read-only, one for this process."""
    with suppress(OSError, RuntimeError):  # RuntimeError: the user has no home folder
        user_cache = os.environ.get("XDG_CACHE_HOME") or "~/.cache"
        folder = Path(os.environ.get("WIFAQ_CACHE") or Path(user_cache, "wifaq")).expanduser()
        folder.mkdir(parents=True, exist_ok=True)
        if os.access(folder, os.W_OK):
            return folder
    folder = Path(tempfile.mkdtemp(prefix="wifaq-"))
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return folder
