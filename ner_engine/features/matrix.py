"""Training tokens as a matrix of feature numbers: what every linear learner is given."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import Any, Final

import numpy as np
from numpy.typing import NDArray

from ner_engine.features.feature import Feature
from ner_engine.features.table import KeyTable
from ner_engine.text.hashing import Keys

_ENTITY_WEIGHT: Final = 2  # how many other tokens one in an entity counts for, in pruning
_LEAST_WEIGHT: Final = 2


@dataclass(frozen=True)
class FeatureMatrix:
    keys: Keys  # the key of each feature number
    numbers: NDArray[np.int32]  # a row for each token; -1 where a column has no feature
    groups: tuple[str, ...]  # the group of each column

    @classmethod
    def build(
        cls, features: Iterable[tuple[str, Feature]], in_entity: NDArray[np.bool_], limit: int
    ) -> "FeatureMatrix":
        """Keep the features seen twice or in an entity; past `limit`, the commonest of those."""
        named = list(features)
        token_weights = np.where(in_entity, float(_ENTITY_WEIGHT), 1.0)
        counted = [pair for _, feature in named for pair in _count(feature, token_weights)]
        keys, weights = map(np.concatenate, zip(*counted, strict=True))
        # Common features first, so that their weights share the processor's cache.
        keys = keys[np.argsort(-weights, kind="stable")[:limit]]
        table = KeyTable(keys)
        groups = tuple(group for group, feature in named for _ in feature.keys)
        numbers = np.empty((len(in_entity), len(groups)), np.int32)
        column = 0
        for _, (feature_keys, rows) in named:
            found = np.ascontiguousarray(table.find(feature_keys).T)
            by_token = found if rows is None else found.take(rows, axis=0)
            numbers[:, column : column + len(feature_keys)] = by_token
            column += len(feature_keys)
        return cls(keys, numbers, groups)

    def only(self, groups: Collection[str]) -> "FeatureMatrix":
        """The columns of some groups, with the features numbered again."""
        wanted = [group in groups for group in self.groups]
        numbers = self.numbers.compress(wanted, axis=1)
        used = np.zeros(len(self.keys) + 1, bool)
        used[numbers] = True
        renumbered = np.cumsum(used, dtype=np.int32) - np.int32(1)
        renumbered[-1] = -1
        kept = tuple(group for group in self.groups if group in groups)
        return FeatureMatrix(self.keys[used[:-1]], renumbered[numbers], kept)


def _count(feature: Feature, token_weights: NDArray[Any]) -> Iterable[tuple[Keys, NDArray[Any]]]:
    """For each column, the keys worth keeping and their weighted counts."""
    row_weights = token_weights
    if feature.rows is not None:
        row_weights = np.bincount(feature.rows, token_weights, feature.keys.shape[1])
    for column in feature.keys:
        keys, inverse = np.unique(column, return_inverse=True)
        weights = np.bincount(inverse, row_weights)
        worthy = (weights >= _LEAST_WEIGHT) & (keys != 0)
        yield keys[worthy], weights[worthy]
