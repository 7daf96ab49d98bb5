import random

import pytest

from ner_engine.document import Span
from ner_engine.tagging_scheme import (
    SCHEMES,
    cover,
    decode,
    decode_nested,
    encode,
    split_tokens,
)


@pytest.mark.parametrize(
    ("scheme", "tags"),
    [
        ("IOB1", "O I-PER B-PER I-PER"),
        ("IOB2", "O B-PER B-PER I-PER"),
        ("BIOES", "O S-PER B-PER E-PER"),
        ("BILOU", "O U-PER B-PER L-PER"),
    ],
)
def test_each_scheme_keeps_touching_names_apart(scheme, tags):
    entities = [(1, 2, "PER"), (2, 4, "PER")]
    assert encode(entities, 4, scheme) == tags.split()
    assert decode(tags.split()) == entities


def test_any_tags_survive_every_scheme():
    chance = random.Random(0)
    for _ in range(300):
        entities = decode(chance.choices(["O", "B-A", "I-A", "B-B-C", "I-B-C"], k=8))
        assert all(decode(encode(entities, 8, scheme)) == entities for scheme in SCHEMES)


def test_an_entity_may_open_with_inside():
    tags = ["I-LOC", "I-LOC", "B-PER", "I-LOC"]
    assert decode(tags) == [(0, 2, "LOC"), (2, 3, "PER"), (3, 4, "LOC")]


def test_an_entity_may_nest_in_one_of_its_own_class():
    rows = [["B-ORG"], ["I-ORG", "B-ORG"], ["I-ORG", "I-ORG", "B-GPE"], ["O"]]
    assert decode_nested(rows) == [(0, 3, "ORG"), (1, 3, "ORG"), (2, 3, "GPE")]


def test_a_span_inside_a_token_takes_it_whole_until_it_is_split():
    tokens, span = [(0, 3), (4, 10)], Span(5, 10, "LOC")
    assert cover(tokens, span) == (1, 2, "LOC")
    pieces = split_tokens(tokens, [span])
    assert pieces == [(0, 3), (4, 5), (5, 10)]
    assert cover(pieces, span) == (2, 3, "LOC")
