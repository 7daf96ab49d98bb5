"""Sentences end at a line's end, and at a stop that does not follow an initial or a title."""

import re
from typing import Final

import numpy as np

from ner_engine.document import Range
from ner_engine.text.tokens import Offsets, token_bounds

_ABBREVIATIONS: Final = ("[^\\W\\d]", "Mr|Ms|Dr|St|Jr|No|vs", "Mrs|Gen|Sen|Rep", "Prof")
_NOT_ABBREVIATED: Final = "".join(rf"(?<!\b(?:{forms})\.)" for forms in _ABBREVIATIONS)
_AFTER_ERA: Final = r"(?<=\d\d\sم\.)"
_LINE_ENDS: Final = r"\n\r\x0b\x0c\x85\u2028\u2029"
_STOPS: Final = r".!?؟…۔"
# It opens with one character set, which lets the engine skip ahead to each candidate.
_END: Final = re.compile(
    rf"""[{_STOPS}{_LINE_ENDS}]
    (?: (?<=[{_LINE_ENDS}])
      | (?<![{_STOPS}]{{2}}) (?:{_NOT_ABBREVIATED}|{_AFTER_ERA})
        [{_STOPS}]*+ ["'»”’)\]\u200e\u200f\u061c\u202c]*+ (?=\s)
      | (?<=[ء-ي]{{3}}[.؟!]) (?=[ء-ي]{{3}})  # the space after the stop was left out
    )""",
    re.VERBOSE,
)


def sentence_edges(text: str, starts: Offsets) -> Offsets:
    """Given the tokens' starts: the index of each sentence's first token, then the token count."""
    breaks = np.array([0, *(match.end() for match in _END.finditer(text)), len(text)])
    edges = np.searchsorted(starts, breaks)
    return edges[np.diff(edges, prepend=-1) > 0]


def split_sentences(text: str) -> list[Range]:
    starts, ends = token_bounds(text)
    edges = sentence_edges(text, starts)
    return list(zip(starts[edges[:-1]].tolist(), ends[edges[1:] - 1].tolist(), strict=True))
