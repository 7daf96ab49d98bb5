"""Hugging Face token classification: one sentence a line, as lists of tokens and tags."""

import re
from collections.abc import Iterable
from itertools import count
from typing import IO, Final

from ner_engine.document import Document
from ner_engine.errors import Message
from ner_engine.formats.common.writing import Writing
from ner_engine.formats.json.jsonl import read as read
from ner_engine.formats.json.records import json_line

# load_dataset takes such a string for a time and rewrites it, whatever type the card states.
_TIME: Final = re.compile(r"\d{4}-\d\d-\d\d(?:[T ][\d:.Z+-]+)?")


def write(documents: Iterable[Document], out: IO[bytes], writing: Writing) -> None:
    from ner_engine.formats.tokens.export import tagged_sentences

    writing.report.scheme = writing.scheme
    numbers, previous = count(), None
    for document in documents:
        name = wanted = document.id or f"document-{writing.number}"
        if _TIME.fullmatch(name):
            name = f"document-{name}"
        if name == previous:  # or the two would be read as one
            name = f"{name}-{writing.number}"
        if name != wanted:
            writing.note("id", document, Message("written as %(name)s", name=name))
        previous = name
        for sentence in tagged_sentences(document, writing):
            place = {"id": str(next(numbers)), "document_id": name}
            out.write(json_line(place | {"tokens": sentence.words, "ner_tags": sentence.tags}))
