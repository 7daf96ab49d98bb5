"""Other mentions of a name in a text."""

from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache

from ner_engine.document import Range
from ner_engine.text.clitics import (
    compound_spellings,
    is_sure_base,
    likely_readings,
    name_forms,
    written_offset,
)
from ner_engine.text.normalise import name_key, strip_accusative, strip_marks
from ner_engine.text.tokens import tokenize


def find_mentions(text: str, name: str) -> list[Range]:
    return Mentions(text).of(name)


class Mentions:
    """Reads a text once, for looking up many names."""

    def __init__(self, text: str) -> None:
        self._tokens = tokenize(text)
        self._words = [text[start:end] for start, end in self._tokens]
        self._by_key: dict[str, list[int]] = defaultdict(list)
        for index, word in enumerate(self._words):
            for key, _offset in _readings(word):
                self._by_key[key].append(index)

    def of(self, name: str) -> list[Range]:
        """Where it occurs, under any proclitics and spelling of alif, which ranges leave out."""
        found = {
            mention
            for wanted, rest in _spellings(name)
            if not self._by_key.keys().isdisjoint(wanted)
            for mention in self._occurrences(wanted, rest)
        }
        mentions: list[Range] = []
        for start, end in sorted(found):
            if not mentions or mentions[-1][1] <= start:
                mentions.append((start, end))
        return mentions

    def _occurrences(self, wanted: frozenset[str], rest: tuple[str, ...]) -> Iterator[Range]:
        for index in (index for key in wanted for index in self._by_key.get(key, ())):
            last = index + len(rest)
            if rest == tuple(map(name_key, self._words[index + 1 : last + 1])):
                offset = next(at for key, at in _readings(self._words[index]) if key in wanted)
                yield self._tokens[index][0] + offset, self._tokens[last][1]


@lru_cache(maxsize=20_000)
def _spellings(name: str) -> list[tuple[frozenset[str], tuple[str, ...]]]:
    """For each, the keys that its first word may have, and those of its other words."""
    found = []
    for spelling in set(compound_spellings(name)):
        if parts := [spelling[start:end] for start, end in tokenize(spelling)]:
            own, *others = name_forms(parts[0])
            found.append((frozenset({own, *filter(is_sure_base, others)}), tuple(parts[1:])))
    return found


@lru_cache(maxsize=50_000)
def _readings(word: str) -> list[tuple[str, int]]:
    """The key of each, and the length of its proclitics. Those with the most come first."""
    return [
        (name_key(form), written_offset(word, cut) or 0)  # a lam-alif ligature cannot be cut
        for cut, form in reversed(likely_readings(strip_marks(strip_accusative(word))))
    ]
