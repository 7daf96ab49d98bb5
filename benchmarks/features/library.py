"""Times the Python calls that the manual shows, with their modules imported and compiled."""

import time
from collections.abc import Callable, Iterator
from pathlib import Path

from benchmarks.features.sizes import Size, Timing
from ner_engine import formats
from ner_engine.document import Document
from ner_engine.rules import suggest
from ner_engine.tagger import Tagger, warm_up
from ner_engine.text.morphology import analyse


def _distinct_words(documents: list[Document]) -> list[str]:
    return sorted({word for document in documents for word in document.text.split()})


def time_library(gold: Path, model: Path, size: Size) -> Iterator[Timing]:
    warm_up()
    documents: list[Document] = []
    tagger, out = Tagger.load(model), gold.with_name("written.jsonl")
    steps: dict[str, tuple[Size, Callable[[], object]]] = {
        "formats.read": (Size.LARGE, lambda: documents.extend(formats.read([gold]))),
        "formats.write": (Size.LARGE, lambda: formats.write(documents, out, "jsonl")),
        "suggest on each document": (Size.MEDIUM, lambda: [suggest(d.text) for d in documents]),
        "analyse the distinct words": (Size.MEDIUM, lambda: analyse(_distinct_words(documents))),
        "Tagger.load": (Size.SMALL, lambda: Tagger.load(model)),
        "Tagger.tag on each document": (
            Size.SMALL,
            lambda: [tagger.tag(d.text) for d in documents],
        ),
        "Tagger.tag_documents": (Size.MEDIUM, lambda: list(tagger.tag_documents(documents))),
        "Tagger.uncertainty": (Size.MEDIUM, lambda: list(tagger.uncertainty(documents))),
        "Tagger.train and save": (Size.SMALL, lambda: Tagger.train(documents).save(out)),
    }
    for name, (up_to, step) in steps.items():
        if size <= up_to:
            started = time.perf_counter()
            step()
            yield Timing(f"Python: {name}", time.perf_counter() - started)
