"""The labeller of the four linear learners: one feature set and one classifier for all classes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from importlib import import_module
from typing import Any, ClassVar, Final

import numpy as np

from ner_engine.document import Document
from ner_engine.errors import InputError
from ner_engine.features.matrix import FeatureMatrix
from ner_engine.features.sets import HISTORY_GROUPS, FeatureSet
from ner_engine.features.tokens import Tokens
from ner_engine.learners.chain import Floats
from ner_engine.learners.classifier import Classifier, Examples, Learner
from ner_engine.learners.labeller import Arrays, Found, Training
from ner_engine.learners.mentions import mix_mentions
from ner_engine.learners.names import LINEAR_LEARNERS
from ner_engine.learners.tags import TagSet

_MOST_WEIGHTS: Final = 60_000_000  # features times tags; learners hold a few dense copies
_FEATURES_DONE: Final = 0.2  # of the progress


@dataclass(frozen=True)
class LinearLabeller:
    kind: ClassVar[str] = "linear"
    features: FeatureSet
    classifier: Classifier

    @property
    def labels(self) -> tuple[str, ...]:
        return self.classifier.tags.labels

    def tokenise(self, documents: Sequence[Document]) -> Tokens:
        return self.features.tokenise(documents)

    def scores(self, tokens: Tokens) -> Floats:
        features = (feature for _, feature in self.features.extract(tokens))
        scores = self.classifier.score(features, len(tokens))
        if "mentions" in self.features.groups:
            mix_mentions(scores, tokens.ids, len(tokens.words), tokens.document_bounds)
        return scores

    def find(self, tokens: Tokens) -> Found:
        return self.classifier.find(self.scores(tokens), tokens.sentence_bounds)

    def doubt(self, tokens: Tokens) -> Floats:
        _, chances = self.classifier.decode(self.scores(tokens), tokens.sentence_bounds)
        return np.clip(1.0 - chances[:, 0], 0.0, 1.0)

    def pack(self) -> tuple[dict[str, Any], Arrays]:
        settings, arrays = self.classifier.pack()
        return {"features": self.features.pack(), "classifier": settings}, arrays


def unpack(settings: Mapping[str, Any], arrays: Arrays) -> LinearLabeller:
    features = FeatureSet.unpack(settings["features"])
    return LinearLabeller(features, Classifier.unpack(settings["classifier"], arrays))


def train(training: Training) -> tuple[LinearLabeller, Tokens]:
    window = training.options.get("window", 1)
    features = FeatureSet.named(training.features, training.name_lists, window)
    tokens = features.tokenise(training.documents)
    features = features.suited_to(tokens)
    examples = gather_examples(features, tokens)

    def progress(fraction: float) -> None:
        training.progress(_FEATURES_DONE + fraction * (1 - _FEATURES_DONE))

    progress(0.0)
    classifier = learner_named(training.learner)(examples, training.seed, progress)
    if len(dev := features.tokenise(training.dev)):
        scores = LinearLabeller(features, classifier).scores(dev)
        classifier = classifier.calibrated(scores, dev.sentence_bounds, dev.gold())
    return LinearLabeller(features, classifier), tokens


def gather_examples(features: FeatureSet, tokens: Tokens) -> Examples:
    gold = tokens.gold()
    if not gold:
        raise InputError("train-no-entities", "no entity covers a word, so none can be learnt")
    tags = TagSet.of_gold(gold)
    path = tags.encode(gold, tokens)
    limit = _MOST_WEIGHTS // len(tags.names)
    matrix = FeatureMatrix.build(features.extract(tokens), path > 0, limit)
    history = [group for group in features.groups if group in HISTORY_GROUPS]
    return Examples(matrix, path, tokens.sentence_bounds, tags, history)


def learner_named(name: str) -> Learner:
    return import_module(LINEAR_LEARNERS[name]).fit
