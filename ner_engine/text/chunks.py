"""Base phrase chunks from parts of speech."""

import re
from collections.abc import Sequence
from typing import Final

from ner_engine.text.grammar import Grammar

_LETTERS: Final = {
    "NOUN": "n", "PROPN": "m", "ADJ": "j", "NUM": "q", "DET": "q", "PRON": "r", "VERB": "v",
    "AUX": "v", "PART": "t", "ADP": "p", "ADV": "a", "SCONJ": "s", "CCONJ": "c",
}  # fmt: skip
# A noun phrase is a chain of nouns in construct, closed by a definite one, a pronoun or a name,
# and then its adjectives.
_PHRASES: Final = re.compile(
    "(?P<NP>(?:[qn]*(?:m+|Nr?)|[qn]+)j*|r)|(?P<VP>t*v+)|(?P<PP>p+)|(?P<ADJP>j+)"
    "|(?P<ADVP>a+)|(?P<SBAR>s)|(?P<CONJP>c)|(?P<PRT>t)"
)


def chunk(sentence: Sequence[Grammar]) -> list[str]:
    """An IOB2 tag for each token."""
    letters = "".join(
        "N" if (token.pos, token.definiteness) == ("NOUN", "DEF") else _LETTERS.get(token.pos, ".")
        for token in sentence
    )
    tags = ["O"] * len(sentence)
    for phrase in _PHRASES.finditer(letters):
        first, stop = phrase.span()
        tags[first:stop] = [f"B-{phrase.lastgroup}"] + [f"I-{phrase.lastgroup}"] * (
            stop - first - 1
        )
    return tags
