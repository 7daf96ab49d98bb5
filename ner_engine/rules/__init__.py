"""Rules and name lists that suggest spans before there is any gold to learn from."""

from ner_engine.rules.grammar import RULES_VERSION
from ner_engine.rules.matcher import Match, Rules
from ner_engine.rules.suggestions import suggest
from ner_engine.rules.vocabulary import built_in_vocabulary

__all__ = ["RULES_VERSION", "Match", "Rules", "built_in_vocabulary", "suggest"]
