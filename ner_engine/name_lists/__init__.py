"""Wifaq's own name lists, written from general knowledge and from no corpus.

Each list is a text file here: entries are parted by commas or line ends, and a line that starts
with # is a heading.
"""

from functools import cache
from pathlib import Path
from typing import Final

from ner_engine.text.normalise import search_key

_FOLDER: Final = Path(__file__).parent
_PROPER_NAMES: Final = (
    "given_names",
    "foreign_given_names",
    "family_names",
    "foreign_family_names",
    "countries",
    "cities",
    "natural_places",
    "organisations",
)


def _read_entries(path: Path) -> list[str]:
    lines = path.read_text(encoding="utf-8").splitlines()
    entries = (entry.strip() for line in lines if line[:1] != "#" for entry in line.split(","))
    return list(dict.fromkeys(filter(None, entries)))


def built_in_lists() -> dict[str, list[str]]:
    """Every list by its name, with entries as written. An entry may have several words."""
    return {path.stem: _read_entries(path) for path in sorted(_FOLDER.glob("*.txt"))}


@cache
def listed_keys(name: str) -> frozenset[str]:
    """The search keys of one list's entries."""
    return frozenset(map(search_key, _read_entries(_FOLDER / f"{name}.txt")))


@cache
def known_words() -> frozenset[str]:
    """The search key of the first word of every listed proper name."""
    return frozenset(key.partition(" ")[0] for name in _PROPER_NAMES for key in listed_keys(name))
