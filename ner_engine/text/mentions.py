"""Other mentions of a name in a text."""

from collections.abc import Iterator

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
    """Where the name occurs, under any proclitics and spelling of alif, which ranges leave out."""
    tokens = tokenize(text)
    words = [text[start:end] for start, end in tokens]
    found = set()
    for spelling in set(compound_spellings(name)):
        parts = [spelling[start:end] for start, end in tokenize(spelling)]
        for index, offset in _occurrences(words, parts) if parts else ():
            found.add((tokens[index][0] + offset, tokens[index + len(parts) - 1][1]))
    mentions: list[Range] = []
    for start, end in sorted(found):
        if not mentions or mentions[-1][1] <= start:
            mentions.append((start, end))
    return mentions


def _occurrences(words: list[str], parts: list[str]) -> Iterator[tuple[int, int]]:
    """Each word at which the name's keys start, with the length of its proclitics."""
    own, *others = name_forms(parts[0])
    wanted = {own, *filter(is_sure_base, others)}
    offsets = {word: _name_offset(word, wanted) for word in set(words)}
    for index, word in enumerate(words):
        offset = offsets[word]
        if offset is not None and parts[1:] == [
            *map(name_key, words[index + 1 : index + len(parts)])
        ]:
            yield index, offset


def _name_offset(word: str, wanted: set[str]) -> int | None:
    for cut, form in reversed(likely_readings(strip_marks(strip_accusative(word)))):
        if name_key(form) in wanted:
            return written_offset(word, cut) or 0  # a lam-alif ligature cannot be cut
    return None
