"""A simulation of active learning: the gold words needed to reach 95% of the full F1.

Each seed holds out its own sixth of a corpus, in runs so that an article stays together. Both
orders start from the same random documents. No published test file is read.
"""

import random
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import mean
from typing import Final

from benchmarks.harness import Row
from benchmarks.texts import anercorp, wikifane
from ner_engine.document import Document, Span
from ner_engine.evaluation.scores import score
from ner_engine.tagger import Tagger
from ner_engine.text.tokens import count_words

SEEDS: Final = 5
SHARE_OF_FULL: Final = 0.95
_RUN: Final = 8  # documents
_STEP: Final = 5000  # words between trainings, as on a site
_GROWTH: Final = 0.1  # later steps are this share of the gold so far, to save time


def run(data: Path, scale: float = 1.0) -> Iterator[Row]:
    for name, read, by_sentence in (
        ("ANERcorp", anercorp, False),
        ("WikiFANE", wikifane, False),
        ("ANERcorp, one sentence a document", anercorp, True),
    ):
        corpus = read(data)
        corpus = corpus[: max(round(len(corpus) * scale), 6 * _RUN)]
        results = []
        for seed in range(SEEDS if scale >= 1 else 1):
            results.append(simulate(corpus, seed, by_sentence=by_sentence))
            print(f"{name}, seed {seed}: {results[-1]}", file=sys.stderr)
        active, at_random = (mean(one[order] for one in results) for order in ("active", "random"))
        yield Row(f"{name}: words to 95% of the full F1, at random", at_random, "words")
        yield Row(f"{name}: words to 95% of the full F1, by active learning", active, "words")
        yield Row(
            f"{name}: active learning's share of those words", active / at_random, "×", target=0.5
        )
        wins = sum(one["active"] < one["random"] for one in results)
        yield Row(f"{name}: seeds of {len(results)} that active learning wins", wins, "seeds")


def simulate(corpus: Sequence[Document], seed: int, *, by_sentence: bool) -> dict[str, float]:
    chance = random.Random(seed)
    runs = [corpus[first : first + _RUN] for first in range(0, len(corpus), _RUN)]
    chance.shuffle(runs)
    held_out = [document for part in runs[: len(runs) // 6] for document in part]
    pool = [document for part in runs[len(runs) // 6 :] for document in part]
    if by_sentence:
        pool = [sentence for document in pool for sentence in _sentences(document)]
    chance.shuffle(pool)
    full = _f1(Tagger.train(pool, seed=seed), held_out)
    goal = SHARE_OF_FULL * full
    return {
        "pool": sum(count_words(document.text) for document in pool),
        "full F1": round(full, 4),
        "random": _words_needed(pool, held_out, goal, seed, active=False),
        "active": _words_needed(pool, held_out, goal, seed, active=True),
    }


def _sentences(document: Document) -> Iterator[Document]:
    for first, last in document.sentences or ():
        spans = [
            Span(span.start - first, span.end - first, span.label)
            for span in document.spans
            if first <= span.start < last
        ]
        tokens = [(a - first, b - first) for a, b in document.tokens or () if first <= a < last]
        yield Document(
            document.text[first:last], spans, tokens=tokens, sentences=[(0, last - first)]
        )


def _words_needed(
    pool: Sequence[Document], held_out: Sequence[Document], goal: float, seed: int, *, active: bool
) -> int:
    """Interpolated between the last training below the goal and the first that reaches it."""
    waiting, words, f1 = list(pool), 0, 0.0
    gold: list[Document] = []
    while waiting:
        words_before, f1_before = words, f1
        while waiting and words < words_before + max(_STEP, _GROWTH * words_before):
            gold.append(waiting.pop(0))
            words += count_words(gold[-1].text)
        tagger = Tagger.train(gold, seed=seed)
        if (f1 := _f1(tagger, held_out)) >= goal:
            return round(words - (words - words_before) * (f1 - goal) / (f1 - f1_before))
        if active:
            doubts = list(tagger.uncertainty(waiting))
            waiting = [waiting[n] for n in sorted(range(len(waiting)), key=lambda n: -doubts[n])]
    return words


def _f1(tagger: Tagger, documents: Sequence[Document]) -> float:
    return score([one.spans for one in documents], list(tagger.tag_documents(documents))).f1 or 0.0
