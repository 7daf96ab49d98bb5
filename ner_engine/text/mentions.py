"""Other mentions of a name in a text."""

from ner_engine.document import Range
from ner_engine.text.clitics import is_sure_base, likely_readings, name_forms, written_offset
from ner_engine.text.normalise import name_key, strip_accusative, strip_marks
from ner_engine.text.tokens import tokenize


def find_mentions(text: str, name: str) -> list[Range]:
    """Where the name occurs, under any proclitics and spelling of alif, which ranges leave out."""
    parts = [name[start:end] for start, end in tokenize(name)]
    if not parts:
        return []
    own, *others = name_forms(parts[0])
    wanted = {own, *filter(is_sure_base, others)}
    rest = [name_key(part) for part in parts[1:]]

    tokens = tokenize(text)
    words = [text[start:end] for start, end in tokens]
    offsets = {word: _name_offset(word, wanted) for word in set(words)}
    mentions: list[Range] = []
    for index, word in enumerate(words):
        offset = offsets[word]
        if offset is None or (mentions and tokens[index][0] < mentions[-1][1]):
            continue
        if list(map(name_key, words[index + 1 : index + len(parts)])) == rest:
            mentions.append((tokens[index][0] + offset, tokens[index + len(rest)][1]))
    return mentions


def _name_offset(word: str, wanted: set[str]) -> int | None:
    for cut, form in reversed(likely_readings(strip_marks(strip_accusative(word)))):
        if name_key(form) in wanted:
            return written_offset(word, cut) or 0  # a lam-alif ligature cannot be cut
    return None
