"""Near-duplicate texts, found by one-permutation MinHash over runs of three words.

Sketches are stored, so a change to how they are made needs a migration that makes them again.
"""

import unicodedata
from collections.abc import Sequence
from typing import Final

import numpy as np
from numpy.typing import NDArray

from ner_engine.text.characters import CharacterTable, code_points
from ner_engine.text.normalise import search_key, strip_marks

Sketch = NDArray[np.uint32]

BINS: Final = 128
STORED_AS: Final = "<u4"
THRESHOLD: Final = 0.5  # of the runs in either text; changing one word in ten leaves about 0.57

_EMPTY: Final = 0xFFFFFFFF
_KEYS: Final = 12  # texts at the threshold share none of this many smallest hashes once in 4,000
_POSTINGS: Final = 64  # the latest texts kept for a key, so that a stock phrase costs little

_IGNORED, _GAP = 1, 2


def _letter_of(code: int) -> int:
    character = chr(code)
    if not strip_marks(character) or unicodedata.category(character)[0] == "M":
        return _IGNORED
    return sum(map(ord, search_key(character))) if character.isalnum() else _GAP


_LETTERS: Final = CharacterTable(_letter_of, np.uint32)


def _mix(values: NDArray[np.uint32]) -> NDArray[np.uint32]:
    values = (values ^ (values >> 16)) * np.uint32(0x85EBCA6B)
    values = (values ^ (values >> 13)) * np.uint32(0xC2B2AE35)
    values ^= values >> 16
    return values


def _words(texts: Sequence[str]) -> tuple[NDArray[np.uint32], NDArray[np.intp]]:
    """A hash of each word's letters, whatever their spelling, and the text that it is in."""
    letters = _LETTERS.look_up(code_points(f" {' '.join(texts)} "))
    ends = np.cumsum([len(text) + 1 for text in texts])
    ignored = letters == _IGNORED
    ends -= np.searchsorted(np.flatnonzero(ignored), ends)
    letters = letters[~ignored]

    gaps = letters == _GAP
    starts = np.flatnonzero(gaps[:-1] & ~gaps[1:])
    # Each letter is hashed with the one before it, so that the sum depends on their order.
    pairs = _mix(letters[1:] * np.uint32(0x9E3779B1) + letters[:-1])
    pairs[gaps[1:]] = 0
    hashes = np.add.reduceat(pairs, starts, dtype=np.uint32) if len(starts) else pairs[:0]
    return hashes, np.searchsorted(ends, starts, side="right")


def sketch_texts(texts: Sequence[str]) -> Sketch:
    """A row for each text. One of under three words has an empty sketch and resembles nothing."""
    sketches = np.full(len(texts) * BINS, _EMPTY, np.uint32)
    if texts:
        words, owners = _words(texts)
        runs = _mix(_mix(_mix(words[:-2]) + words[1:-1]) + words[2:])
        inside = owners[:-2] == owners[2:]
        runs = runs[inside]
        np.minimum.at(sketches, owners[2:][inside] * BINS + runs % BINS, runs)
    return sketches.reshape(-1, BINS)


class SketchIndex:
    """Sketches, numbered in the order that they were added."""

    def __init__(self) -> None:
        self._sketches: Sketch = np.empty((256, BINS), np.uint32)
        self._count = 0
        self._postings: dict[int, list[int]] = {}

    def add(self, sketch: Sketch) -> None:
        if self._count == len(self._sketches):
            self._sketches = np.concatenate([self._sketches, np.empty_like(self._sketches)])
        self._sketches[self._count] = sketch
        for key in _keys(sketch):
            self._postings.setdefault(key, []).append(self._count)
        self._count += 1

    def resembling(self, sketch: Sketch) -> list[tuple[float, int]]:
        """The similarity and number of each near-duplicate, the closest first."""
        postings = self._postings
        numbers = list({n for key in _keys(sketch) for n in postings.get(key, ())[-_POSTINGS:]})
        return resembling(sketch, self._sketches.take(numbers, axis=0), numbers) if numbers else []


def resembling(sketch: Sketch, others: Sketch, ids: Sequence[int]) -> list[tuple[float, int]]:
    """The similarity and id of each near-duplicate among the rows of `others`, closest first."""
    same = others == sketch
    unused = same[:, sketch == _EMPTY].sum(axis=1, dtype=np.uint8)
    shares = (same.sum(axis=1, dtype=np.uint8) - unused) / np.maximum(BINS - unused, 1)
    found = zip(shares.tolist(), ids, strict=True)
    return sorted((pair for pair in found if pair[0] >= THRESHOLD), reverse=True)


def _keys(sketch: Sketch) -> list[int]:
    return [key for key in np.sort(sketch)[:_KEYS].tolist() if key != _EMPTY]
