"""What `Tagger` needs of a model. It adds batching, the clitic step and the file."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from ner_engine.document import Document
from ner_engine.features.tokens import Tokens
from ner_engine.text.hashing import Indexes

Arrays = Mapping[str, NDArray[Any]]


class Found(NamedTuple):
    """Spans of whole tokens, ordered by their first token. They may nest."""

    first: Indexes
    last: Indexes  # inclusive
    label: Indexes  # places in `Labeller.labels`
    confidence: NDArray[np.floating]


class Labeller(Protocol):
    @property
    def kind(self) -> str:
        """Its key in `names.LABELLERS`."""

    @property
    def labels(self) -> tuple[str, ...]: ...

    def tokenise(self, documents: Sequence[Document]) -> Tokens: ...

    def find(self, tokens: Tokens) -> Found: ...

    def doubt(self, tokens: Tokens) -> NDArray[np.floating]:
        """For each token, the probability that its tag is wrong."""

    def pack(self) -> tuple[dict[str, Any], Arrays]:
        """JSON and arrays, from which its module's `unpack` builds it again."""


@dataclass(frozen=True)
class Training:
    """What a labeller module's `train` is given. It returns the labeller and the tokens it read."""

    documents: Sequence[Document]  # labelled, and with at least one span among them
    dev: Sequence[Document]
    learner: str
    features: str | Sequence[str]
    name_lists: Mapping[str, Sequence[str]]
    seed: int
    progress: Callable[[float], None]
    options: Mapping[str, Any]  # settings that only this learner has
