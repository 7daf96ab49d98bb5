"""How well the cold-start rules and name lists agree with public data, by overlap.

The rules were developed on the odd-numbered sentences and cases (first, third, ...). The even
ones are held out.
"""

import json
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Final

from annotator.demo.news_items import read_news_items
from benchmarks.harness import Row
from ner_engine.document import Span
from ner_engine.formats import read
from ner_engine.rules import suggest
from ner_engine.spans import overlap

TARGET: Final = 0.85
COUNTS: Final = ("NBR", "PCN", "OCN")
ELEVEN: Final = (*COUNTS, "PCT", "TEM", "MON", "AGE", "UNT", "DAT", "TIM", "TQY")

# For each class of a data set, the classes of ours that answer it.
Answers = Mapping[str, Sequence[str]]
WOJOOD: Final[Answers] = {
    "CARDINAL": COUNTS,
    "DATE": ("DAT", "TQY", "AGE"),
    "TIME": ("TIM", "TQY"),
    "MONEY": ("MON",),
    "PERCENT": ("PCT",),
    "QUANTITY": ("UNT", "TEM"),
}
# A file marks one kind of expression. NumberModel marks every number, even inside a date.
SPECIFICATIONS: Final[Answers] = {
    "NumberModel": ELEVEN,
    "PercentModel": ("PCT",),
    "DateExtractor": ("DAT",),
    "TimeExtractor": ("TIM",),
    "DurationExtractor": ("TQY",),
}
BANDS: Final = ((0, 0.7), (0.7, 0.9), (0.9, 1))
PLACES: Final[Answers] = {"LOC": ("GPE", "LOC")}


@dataclass(frozen=True)
class Case:
    text: str
    gold: Sequence[Span]
    answers: Answers


def wojood_cases(data: Path, answers: Answers = WOJOOD) -> list[Case]:
    return _corpus_cases(data / "wojood-sample" / "train.txt", answers)


def _corpus_cases(path: Path, answers: Answers) -> list[Case]:
    """One case for each sentence."""
    return [
        Case(
            document.text[start:end],
            [
                Span(span.start - start, span.end - start, span.label)
                for span in document.spans
                if start <= span.start < end and span.label in answers
            ],
            answers,
        )
        for document in read([path])
        for start, end in document.sentences or ()
    ]


def specification_cases(data: Path, name: str) -> list[Case]:
    def span(result: Mapping[str, int]) -> Span:
        end = result["End"] + 1 if "End" in result else result["Start"] + result["Length"]
        return Span(result["Start"], end, name)

    cases = json.loads((data / "numbers-and-dates" / f"{name}.json").read_bytes())
    answers = {name: SPECIFICATIONS[name]}
    return [Case(case["Input"], [*map(span, case["Results"])], answers) for case in cases]


def count(cases: Sequence[Case]) -> Counter[str]:
    counts: Counter[str] = Counter()
    for case in cases:
        scored = {label for labels in case.answers.values() for label in labels}
        found = [span for span in suggest(case.text) if span.label in scored]
        pairs = [
            (gold, span)
            for gold in case.gold
            for span in found
            if overlap(gold, span) and span.label in case.answers[gold.label]
        ]
        counts.update(
            gold=len(set(case.gold)),
            found=len(found),
            recalled=len({gold for gold, _ in pairs}),
            right=len({span for _, span in pairs}),
        )
    return counts


def rows(name: str, counts: Counter[str], target: float | None = None) -> Iterator[Row]:
    precision, recall = counts["right"] / counts["found"], counts["recalled"] / counts["gold"]
    f1 = 2 * precision * recall / (precision + recall)
    yield Row(f"{name}, precision", precision, "", higher_is_better=True)
    yield Row(f"{name}, recall", recall, "", higher_is_better=True)
    yield Row(f"{name}, F1", f1, "", target=target, higher_is_better=True)


def demo_rows() -> Iterator[Row]:
    """Exact spans and classes, on the half of the demo corpus that was held out."""
    counts: Counter[str] = Counter()
    verdicts = []
    for document in read_news_items()[1::2]:
        gold = {span for span in document.spans if span.label in (*ELEVEN, *PLACES["LOC"])}
        found = suggest(document.text)
        right = len(gold.intersection(found))
        counts.update(gold=len(gold), found=len(found), recalled=right, right=right)
        verdicts += [(span.confidence or 0, span in gold) for span in found]
    yield from rows("demo corpus, held-out half, exact", counts)
    for low, high in BANDS:
        band = [is_right for confidence, is_right in verdicts if low <= confidence < high]
        figure = f"demo corpus, precision at confidence {low} to {high}"
        yield Row(figure, sum(band) / len(band), f"{len(band)} spans", higher_is_better=True)


def run(data: Path, scale: float = 1.0) -> Iterator[Row]:
    """The data is small, so `scale` changes nothing."""
    files = {name: specification_cases(data, name) for name in SPECIFICATIONS}
    sets = {"Wojood sample": [wojood_cases(data)], "numbers and dates": list(files.values())}
    for name, parts in sets.items():
        held_out = [case for cases in parts for case in cases[1::2]]
        yield from rows(f"{name}, held-out half", count(held_out), TARGET)
        yield from rows(f"{name}, whole", count([case for cases in parts for case in cases]))
    counts_only = {**WOJOOD, "CARDINAL": ("PCN", "OCN")}
    wojood = wojood_cases(data, counts_only)
    yield from rows("Wojood sample without NBR, held-out half", count(wojood[1::2]))
    for name, cases in files.items():
        yield from rows(f"{name}, whole", count(cases))
    places = _corpus_cases(data / "anercorp" / "test.txt", PLACES)
    yield from rows("places in ANERcorp test", count(places))
    yield from demo_rows()
