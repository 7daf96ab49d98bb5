"""The learners and feature sets by name. Light, so that forms and `--help` can list them."""

from typing import Final

# Each module has `fit(examples, seed, progress) -> Classifier`.
LINEAR_LEARNERS: Final = {
    "fast-crf": "ner_engine.learners.fast_crf",
    "crf": "ner_engine.learners.crf",
    "maxent": "ner_engine.learners.maxent",
    "svm": "ner_engine.learners.svm",
}

# What a model file can hold. Each module has `unpack(settings, arrays) -> Labeller`.
LABELLERS: Final = {"linear": "ner_engine.learners.linear"}

# The kind of labeller that each learner gives; its module has `train(...) -> Labeller`.
LABELLER_OF_LEARNER: Final = dict.fromkeys(LINEAR_LEARNERS, "linear")

LEARNERS: Final = tuple(LABELLER_OF_LEARNER)

# Figure 7 of Nezda et al. (2006), in its order.
_CICERO: Final = (
    "words",
    "stems",
    "bigrams",
    "prefixes",
    "skip-prefixes",
    "suffixes",
    "skip-suffixes",
    "previous-classes",
    "previous-tags",
    "flags",
)

FEATURE_GROUPS: Final = {
    "default": (
        *(group for group in _CICERO if not group.startswith("skip-")),  # they cost accuracy
        *("shapes", "morphology", "name-lists", "rules", "mentions"),
    ),
    "cicero": _CICERO,
}

FEATURE_SETS: Final = tuple(FEATURE_GROUPS)
