"""Compiles the catalogues. The build hook runs this file too, so it imports nothing of Wifaq."""

import os
from pathlib import Path

LOCALE = Path(__file__).resolve().parents[1] / "locale"


def compile_catalogues(folder: Path = LOCALE, *, only_stale: bool = False) -> None:
    for source in folder.glob("*/LC_MESSAGES/*.po"):
        compiled = source.with_suffix(".mo")
        if not (only_stale and _is_current(compiled, source)):
            _compile(source, compiled)


def _is_current(compiled: Path, source: Path) -> bool:
    return compiled.exists() and compiled.stat().st_mtime_ns >= source.stat().st_mtime_ns


def _compile(source: Path, compiled: Path) -> None:
    from babel.messages.mofile import write_mo
    from babel.messages.pofile import read_po

    # Several processes may start at once, and none may read half a file.
    partial = compiled.with_suffix(f".{os.getpid()}.partial")
    with source.open("rb") as reading, partial.open("wb") as writing:
        write_mo(writing, read_po(reading, abort_invalid=True))
    partial.replace(compiled)
