"""Train, save, load and run a tagger: `Tagger.load(path).tag(text)`."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from importlib import import_module
from itertools import pairwise
from pathlib import Path
from types import MappingProxyType
from typing import Any, Final

import numba
import numpy as np

from ner_engine.document import Document, Span
from ner_engine.edges import Edge, learn_edges
from ner_engine.errors import InputError
from ner_engine.features.table import number_slices
from ner_engine.features.tokens import Tokens, in_batches
from ner_engine.learners.labeller import Labeller, Training
from ner_engine.learners.names import LABELLER_OF_LEARNER, LABELLERS, LEARNERS
from ner_engine.model_file import explaining_damage, read_model, write_model
from ner_engine.spans import tidy_range
from ner_engine.text.hashing import Indexes

_NOTHING: Final[Mapping[str, Any]] = MappingProxyType({})
_BATCH_CHARACTERS: Final = 6_000_000  # with four labels; fewer with more, as scores take room
_LEARNT: Final = 0.95  # of the progress
_SAMPLE: Final = Document("زار سالم وبالقاهرة أقام", [Span(4, 8, "PER"), Span(11, 18, "GPE")])


@dataclass(frozen=True)
class Tagger:
    labeller: Labeller
    opening: Edge
    closing: Edge
    about: Mapping[str, Any]  # how it was trained; it has no effect on tagging
    label_map: Mapping[str, str] = field(default_factory=dict)  # a new label of "O" drops a span

    @classmethod
    def train(
        cls,
        documents: Iterable[Document],
        *,
        learner: str = "fast-crf",
        features: str | Sequence[str] = "default",
        dev: Iterable[Document] = (),
        name_lists: Mapping[str, Sequence[str]] = _NOTHING,
        seed: int = 0,
        progress: Callable[[float], None] | None = None,
        options: Mapping[str, Any] = _NOTHING,
    ) -> "Tagger":
        """Learn from the labelled documents. `progress(fraction)` may raise to cancel."""
        if learner not in LEARNERS:
            cause = f"no learner is called {learner!r}; choose from {', '.join(LEARNERS)}"
            raise InputError("learner-unknown", cause)
        if any(isinstance(names, str) for names in name_lists.values()):
            raise InputError("name-list", "give each label a list of names, not one string")
        report = progress or (lambda fraction: None)
        training = Training(
            documents=trainable(documents),
            dev=[document for document in dev if document.labelled],
            learner=learner,
            features=features,
            name_lists=name_lists,
            seed=seed,
            progress=lambda fraction: report(min(fraction, 1.0) * _LEARNT),
            options=options,
        )
        report(0.0)
        labeller, tokens = import_module(LABELLERS[LABELLER_OF_LEARNER[learner]]).train(training)
        tagger = cls.around(labeller, tokens, learner=learner, features=features, seed=seed)
        report(1.0)
        return tagger

    @classmethod
    def around(cls, labeller: Labeller, tokens: Tokens, **about: Any) -> "Tagger":
        """Complete a labeller that was trained on `tokens` with the clitic step."""
        gold = tokens.gold()
        sizes = {"documents": len(tokens.documents), "tokens": len(tokens), "entities": len(gold)}
        versions = {"numpy": np.__version__, "numba": numba.__version__}
        return cls(labeller, *learn_edges(tokens, gold), about | sizes | {"versions": versions})

    @classmethod
    def load(cls, path: str | Path, label_map: Mapping[str, str] | None = None) -> "Tagger":
        header, arrays = read_model(Path(path))
        with explaining_damage(Path(path)):
            if header["kind"] not in LABELLERS:
                raise InputError("model-format", "it is of a kind that needs a newer Wifaq")
            tagger = cls(
                import_module(LABELLERS[header["kind"]]).unpack(header["labeller"], arrays),
                Edge.unpack(header["opening"], at_start=True),
                Edge.unpack(header["closing"], at_start=False),
                dict(header["about"]),
                {old: str(new) for old, new in header["label_map"].items()},
            )
            tagger.tag(_SAMPLE.text)  # damage to its lists shows now, and not in later work
        return tagger.renamed(label_map) if label_map else tagger

    def save(self, path: str | Path) -> None:
        settings, arrays = self.labeller.pack()
        header = {
            "labels": self.labels,
            "about": self.about,
            "label_map": self.label_map,
            "kind": self.labeller.kind,
            "labeller": settings,
            "opening": self.opening.pack(),
            "closing": self.closing.pack(),
        }
        write_model(Path(path), header, arrays)

    def renamed(self, label_map: Mapping[str, str]) -> "Tagger":
        """The same tagger giving other labels. A new label of "O" drops a class."""
        current = zip(self.labeller.labels, self._names, strict=True)
        return replace(self, label_map={own: label_map.get(name, name) for own, name in current})

    @property
    def _names(self) -> list[str]:
        return [self.label_map.get(label, label) for label in self.labeller.labels]

    @property
    def labels(self) -> tuple[str, ...]:
        dropped = {label for label in self.label_map.values() if label == "O"}
        return tuple(sorted(set(self._names) - dropped))

    def tag(self, text: str) -> list[Span]:
        return next(self.tag_documents([Document(text)]))

    def tag_documents(self, documents: Iterable[Document]) -> Iterator[list[Span]]:
        """Each document's spans. Far quicker than `tag` on each, and gives the same."""
        for tokens in self._batches(documents):
            yield from self.tag_tokens(tokens)

    def uncertainty(self, documents: Iterable[Document]) -> Iterator[float]:
        """For each document, the share of its tokens that the tagger expects to get wrong."""
        for tokens in self._batches(documents):
            doubt = self.labeller.doubt(tokens) if len(tokens) else np.zeros(0)
            for first, stop in pairwise(tokens.document_bounds.tolist()):
                yield float(doubt[first:stop].mean()) if stop > first else 0.0

    def tag_tokens(self, tokens: Tokens) -> Iterator[list[Span]]:
        """As `tag_documents`, for documents that the labeller has already tokenised."""
        if not len(tokens):
            yield from ([] for _ in tokens.documents)
            return
        found = self.labeller.find(tokens)
        origins = tokens.origins[np.searchsorted(tokens.document_bounds, found.first, "right") - 1]
        starts = tokens.starts[found.first] + _trims(self.opening, tokens, found.first)
        ends = tokens.ends[found.last] - _trims(self.closing, tokens, found.last)
        ends = np.where(starts < ends, ends, tokens.ends[found.last])
        names = self._names
        spans = list(
            map(
                Span,
                (starts - origins).tolist(),
                (ends - origins).tolist(),
                [names[label] for label in found.label.tolist()],
                found.confidence.round(4).tolist(),
            )
        )
        bounds = pairwise(np.searchsorted(found.first, tokens.document_bounds).tolist())
        for document, (first, stop) in zip(tokens.documents, bounds, strict=True):
            kept = [span for span in spans[first:stop] if span.label != "O"]
            yield kept if document.tokens is None else list(_tidied(document.text, kept))

    def _batches(self, documents: Iterable[Document]) -> Iterator[Tokens]:
        room = _BATCH_CHARACTERS * 8 // (4 + len(self.labeller.labels))
        return map(self.labeller.tokenise, in_batches(documents, room))


def trainable(documents: Iterable[Document]) -> list[Document]:
    """The labelled documents, or a refusal if nothing can be learnt from them."""
    labelled = [document for document in documents if document.labelled]
    if not labelled:
        raise InputError("train-empty", "there are no labelled documents to train on")
    if not any(document.spans for document in labelled):
        raise InputError("train-no-entities", "the documents have no entities to learn from")
    return labelled


def warm_up() -> None:
    """Compile and index what training and tagging need, so that a worker's first job is quick."""
    Tagger.train([_SAMPLE]).tag(_SAMPLE.text)


def _trims(edge: Edge, tokens: Tokens, at: Indexes) -> Indexes:
    words, ids = number_slices(tokens.text, tokens.starts[at], tokens.ends[at])
    return np.array(edge.trims(words), np.int64)[ids]


def _tidied(text: str, spans: Iterable[Span]) -> Iterator[Span]:
    """A file's own tokens may be bare diacritics, which no span starts on."""
    for span in spans:
        with suppress(InputError):
            yield Span(*tidy_range(text, span.start, span.end), span.label, span.confidence)
