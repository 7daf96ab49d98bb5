"""Features from a word's shape and from its readings in the Buckwalter lexicon."""

from collections.abc import Iterator

import numpy as np

from ner_engine.features.feature import Batch, Feature
from ner_engine.text.hashing import Letters, pair_keys, string_keys
from ner_engine.text.morphology import find_readings, lexicon_index


def shapes(batch: Batch) -> Iterator[Feature]:
    keys = string_keys([_shape(word) for word in batch.tokens.plain])
    return (batch.word_feature({"shape": keys}, offset) for offset in (-1, 0, 1))


def _shape(word: str) -> str:
    if word.isalpha():
        return "A" if word.istitle() else "AA" if word.isupper() else "a" if word.islower() else ""
    if word.isdigit():
        return "0" * min(len(word), 5)
    return "0.0" if word[:1].isdigit() else "."


def morphology(batch: Batch) -> Iterator[Feature]:
    index, size = lexicon_index(), len(batch.tokens.words)
    readings = find_readings(Letters(batch.name_keys))
    capital = index["stem_capital"][readings.stem]
    status = 1 + (np.bincount(readings.word, capital, size) > 0)
    status += 2 * (np.bincount(readings.word, ~capital, size) > 0)
    status = status.astype(np.uint64)
    for offset in range(-2, 3):
        yield batch.word_feature({"status": status}, offset)
    yield batch.token_feature({"x": pair_keys(batch.at(batch.stems, -1), batch.at(status, 0))})
