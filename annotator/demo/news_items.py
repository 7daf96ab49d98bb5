"""The demo's news items: invented, model-labelled, and kept in `news/`, one file a genre.

A blank line parts items, and a span is written `[text|CLASS]`.
"""

import re
from pathlib import Path
from typing import Final

from ner_engine.document import Document, Span

_FOLDER: Final = Path(__file__).parent / "news"
_MARKED: Final = re.compile(r"\[([^][|]+)\|([A-Z]+)]")


def parse_markup(marked: str) -> tuple[str, list[Span]]:
    spans = []
    markup_length = 0
    for match in _MARKED.finditer(marked):
        name, label = match.groups()
        start = match.start() - markup_length
        spans.append(Span(start, start + len(name), label))
        markup_length += len(match[0]) - len(name)
    return _MARKED.sub(r"\1", marked), spans


def read_news_items() -> list[Document]:
    items = []
    for path in sorted(_FOLDER.glob("*.txt")):
        blocks = path.read_text(encoding="utf-8").strip().split("\n\n")
        for number, block in enumerate(blocks, start=1):
            text, spans = parse_markup(block)
            items.append(
                Document(text, spans, id=f"{path.stem}-{number:02}", meta={"genre": path.stem})
            )
    return items
