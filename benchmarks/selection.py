"""The time that feature selection takes, and the accuracy of the analysis behind its features."""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.harness import WIFAQ, Row, run_process
from benchmarks.texts import anercorp
from ner_engine import formats
from ner_engine.document import Document
from ner_engine.features.segments import Segments
from ner_engine.features.sets import FeatureSet


def run(data: Path, scale: float = 1.0) -> Iterator[Row]:
    treebank = list(formats.read([data / "ud-pud" / "ar_pud-ud-test.conllu"]))
    yield from accuracy(treebank[len(treebank) // 2 :])  # the rules were written on the first half

    documents = anercorp(data)
    documents = documents[: max(5, round(len(documents) * scale))]
    cut = len(documents) * 4 // 5
    with TemporaryDirectory() as folder:
        train, dev, model = (Path(folder, name) for name in ("train.jsonl", "dev.jsonl", "model"))
        formats.write(documents[:cut], train, "jsonl")
        formats.write(documents[cut:], dev, "jsonl")
        arguments = ["select-features", "--set", "news", train, dev, "-o", model, "--json"]
        finished = run_process([*WIFAQ, *map(str, arguments)], cores=2)
    figure = f"Selection on ANERcorp, {json.loads(finished.stdout)['trainings']} trainings, 2 cores"
    yield Row(figure, finished.seconds, "s", target=300)


def accuracy(treebank: Sequence[Document]) -> Iterator[Row]:
    """From the raw text. A token is right only with the treebank's exact offsets."""
    tokens = FeatureSet.named("benajiba", {}).tokenise([Document(one.text) for one in treebank])
    assert isinstance(tokens, Segments)
    ranges = zip(tokens.starts.tolist(), tokens.ends.tolist(), strict=True)
    tags = (tokens.grammars[place].pos for place in tokens.grammar_ids)
    found = dict(zip(ranges, tags, strict=True))
    gold = {
        (origin + start, origin + end): tag
        for document, origin in zip(treebank, tokens.origins.tolist(), strict=True)
        for (start, end), tag in zip(document.tokens or (), document.columns["pos"], strict=True)
    }
    matched = gold.keys() & found.keys()
    tagged = sum(gold[token] == found[token] for token in matched)
    for figure, value in {
        "segmentation F1": 2 * len(matched) / (len(gold) + len(found)),
        "part-of-speech accuracy on rightly cut tokens": tagged / len(matched),
        "segmentation and part of speech together, F1": 2 * tagged / (len(gold) + len(found)),
    }.items():
        yield Row(f"Arabic PUD, second half: {figure}", value, "", higher_is_better=True)
