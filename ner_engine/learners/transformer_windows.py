"""Passages as an encoder's pieces, in windows that fit it. Every word is in exactly one."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, pairwise
from typing import Any, Final, NamedTuple

import numpy as np

from ner_engine.features.tokens import Tokens
from ner_engine.text.hashing import Indexes

_LONGEST_WORD: Final = 12  # pieces, so that a web address does not fill a window
_CONTEXT: Final = 1 / 4  # of a window, on each side of the words that it answers for


class Window(NamedTuple):
    pieces: list[int]
    tokens: Indexes  # the words that it answers for; any others are context
    edges: Indexes  # where each of those starts among `pieces`, then where the last one ends


@dataclass(frozen=True)
class Splitter:
    tokenizer: Any  # a tokenizers.Tokenizer
    size: int  # the most pieces in a window
    padding: int
    unknown: int

    @cached_property
    def _frame(self) -> tuple[list[int], list[int]]:
        """The special pieces that the encoder expects before and after a text."""
        self.tokenizer.no_padding()
        self.tokenizer.no_truncation()
        framed = self.tokenizer.encode("1")
        inner = [place for place, word in enumerate(framed.word_ids) if word is not None]
        return framed.ids[: inner[0]], framed.ids[inner[-1] + 1 :]

    def windows(self, tokens: Tokens, bounds: Indexes) -> Iterator[Window]:
        """`bounds` has the first token of each passage, then the count of tokens."""
        before, after = self._frame
        room = self.size - len(before) - len(after)
        longest = max(1, min(_LONGEST_WORD, room // 2))
        # The space tells a byte-level tokeniser that a word starts here.
        words = [f" {word}" for word in tokens.plain]
        encoded = self.tokenizer.encode_batch(words, add_special_tokens=False)
        pieces = [one.ids[:longest] or [self.unknown] for one in encoded]
        sizes = np.array([len(one) for one in pieces])[tokens.ids]
        offsets = np.append(0, np.cumsum(sizes))
        for first, stop in pairwise(bounds.tolist()):
            for left, start, end, right in _cut(offsets[first : stop + 1], room):
                inside = chain(*(pieces[word] for word in tokens.ids[first + left : first + right]))
                answered = np.arange(first + start, first + end)
                edges = offsets[first + start : first + end + 1] - offsets[first + left]
                yield Window([*before, *inside, *after], answered, edges + len(before))


def _cut(offsets: Indexes, room: int) -> Iterator[tuple[int, int, int, int]]:
    """Windows on one passage: words `left` to `right` are read, and `start` to `end` answered."""
    count, context, start = len(offsets) - 1, int(room * _CONTEXT), 0
    while start < count:
        left = int(np.searchsorted(offsets, offsets[start] - context))
        right = int(np.searchsorted(offsets, offsets[left] + room, "right")) - 1
        last = int(np.searchsorted(offsets, offsets[right] - context, "right")) - 1
        end = count if right == count else max(last, start + 1)
        yield left, start, end, right
        start = end


def batches_of(windows: Iterable[Window], pieces: int) -> Iterator[list[Window]]:
    """Batches of about so many pieces with their padding. Give the windows shortest first."""
    batch: list[Window] = []
    for window in windows:
        if batch and (len(batch) + 1) * len(window.pieces) > pieces:
            yield batch
            batch = []
        batch.append(window)
    if batch:
        yield batch
