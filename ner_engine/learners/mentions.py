"""Let a word's mentions agree: one clear context helps the others nearby."""

from typing import Final

import numpy as np

from ner_engine.compiled import kernel
from ner_engine.learners.chain import Floats, Integers

_SHARE: Final = 0.4  # of a token's scores that comes from its word's mean
_REACH: Final = 600  # tokens; a longer document is taken in stretches


@kernel
def mix_mentions(scores: Floats, ids: Integers, words: int, document_bounds: Integers) -> None:
    """Move each token's scores towards the mean of its word's in the document, in place."""
    tags = scores.shape[1]
    place_of_word = np.full(words, -1, np.int32)
    for document in range(len(document_bounds) - 1):
        stop = document_bounds[document + 1]
        for first in range(document_bounds[document], stop, _REACH):
            last = min(first + _REACH, stop)
            sums = np.zeros((last - first, tags + 1), np.float32)  # the last column counts
            for token in range(first, last):
                place_of_word[ids[token]] = token - first
            for token in range(first, last):
                place = place_of_word[ids[token]]
                sums[place, tags] += 1
                for tag in range(tags):
                    sums[place, tag] += scores[token, tag]
            for token in range(first, last):
                place = place_of_word[ids[token]]
                for tag in range(tags):
                    mean = sums[place, tag] / sums[place, tags]
                    scores[token, tag] += _SHARE * (mean - scores[token, tag])
