"""Random documents come back from each format equal, or with just the losses that were reported."""

import random
from dataclasses import replace

import pytest

from ner_engine import formats
from ner_engine.document import Document, Span
from ner_engine.formats.common.reading import describe, tidy_or_none
from ner_engine.spans import split_clashes
from ner_engine.tagging_scheme import SCHEMES
from ner_engine.text.tokens import tokenize
from tests.engine.corpus_files import load

WORDS = [
    *(
        "زار",
        "وبالقاهرة",
        "مُحَمَّد",
        "سالـــم",
        "لأحمد",
        "ﺳﺎﻟﻢ",
        "١٢٫٥",
        "Nour",
        "O",
        "B-PER",
        "،",
        ".",
    ),
    *(
        "😀",
        "🇴🇲",
        "👨‍👩‍👧",
        "<b>",
        "&amp;",
        '"',
        "'",
        "=1",
        "#",
        "\\n",
        "_x000D_",
        "|",
        ";",
        ",",
        "*",
    ),
]
GAPS = [" "] * 12 + [
    "",
    "  ",
    "\n",
    "\r\n",
    "\r",
    "\t",
    "\n\n",
    "\u00a0",
    " \u200f",
    "\u2028",
    "\x0b",
]
LABELS = ["PER", "LOC", "DATE", "شخص", "WORK_OF_ART", "State-or-Province", "big city", "a|b", "x"]
BOTH_WAYS = [name for name, row in formats.FORMATS.items() if row.writes and row.is_installed]


def random_spans(chance, text):
    spans = []
    for _ in range(chance.randrange(6)):
        start = chance.randrange(len(text))
        span = Span(start, min(len(text), start + chance.randint(1, 14)), chance.choice(LABELS))
        if tidy := tidy_or_none(text, span):
            spans.append(Span(*tidy, span.label, chance.choice([None] * 9 + [0.25])))
    return tuple(split_clashes(spans, nested=True)[0])


def random_document(chance, number):
    def sometimes():
        return chance.random() < 0.2

    pieces = [chance.choice(GAPS) + chance.choice(WORDS) for _ in range(chance.randint(1, 12))]
    text = "".join(pieces).lstrip(" ") + chance.choice(GAPS) * sometimes()
    labelled = not sometimes()
    tokens = tokenize(text) if sometimes() else None
    return Document(
        text,
        random_spans(chance, text) if labelled else (),
        id=f"خبر-{number:03}",
        meta={"source": "وكالة", "page": [1, None]} if sometimes() else {},
        split="dev" if sometimes() else None,
        labelled=labelled,
        layers={name: random_spans(chance, text) for name in ("أمل", "badr") if sometimes()},
        tokens=tokens,
        columns={"pos": ["N"] * len(tokens)} if tokens and sometimes() else {},
    )


def places(text, spans, exact):
    """Spans by offset; or, where spacing is lost, by the visible characters before each edge."""

    def place(offset):
        return offset if exact else len(visible(text[:offset]))

    return sorted((place(span.start), place(span.end), span.label) for span in spans)


def visible(text):
    return "".join(text.split()).replace("\u200f", "").replace("\u200d", "")


def surviving(document, spans, notes):
    """The spans, changed as the notes say."""
    details = [(note.kind, str(note.detail)) for note in notes]
    for span in spans:
        fates = {kind for kind, said in details if said.startswith(describe(document.text, span))}
        if not fates & {"nesting", "span"}:
            respelled = [
                said
                for _, said in details
                if said.startswith(f'"{span.label}" written as ') and "xn--" not in said
            ]
            yield replace(span, label=respelled[0].split(" as ")[1]) if respelled else span


def differences(before, after, notes):
    """The kinds of thing that did not come back. Spans must be exactly as reported."""
    exact = after.text == before.text
    assert visible(after.text) == visible(before.text)
    assert places(after.text, after.spans, exact) == places(
        before.text, surviving(before, before.spans, notes), exact
    )
    layers = {
        name: places(before.text, surviving(before, spans, notes), exact)
        for name, spans in before.layers.items()
    }
    same = {
        "spacing": exact,
        "id": after.id == before.id,
        "meta": formats.own_meta(after) == before.meta,
        "split": after.split == before.split,
        "unlabelled": before.labelled or not after.labelled,
        "layers": layers
        == {name: places(after.text, spans, exact) for name, spans in after.layers.items()},
        "confidence": any(s.confidence for s in after.spans)
        == any(s.confidence for s in before.spans),
        "columns": bool(after.columns) >= bool(before.columns),
        "tokens": after.tokens is not None or before.tokens is None,
    }
    return {kind for kind, equal in same.items() if not equal}


@pytest.mark.parametrize("name", BOTH_WAYS)
def test_random_documents_come_back_with_exactly_the_reported_losses(tmp_path, name):
    chance = random.Random(name)
    documents = [random_document(chance, number) for number in range(120)]
    path = tmp_path / f"out{formats.FORMATS[name].download_suffix}"
    report = formats.write(documents, path, name)
    returned, reading = load(path, format="text" if name == "text" else None)
    assert {file.format for file in reading.files} == {name}
    if formats.FORMATS[name].many_files:
        returned.sort(key=lambda document: document.id)
    for before, after in zip(documents, returned, strict=True):
        notes = [note for note in report.notes if note.file == before.id]
        reported = {note.kind.replace("character", "spacing") for note in notes}
        found = differences(before, after, notes)
        assert found <= reported, before
        assert reported - {"nesting", "span", "label", "split-token"} <= found, before


@pytest.mark.parametrize("scheme", SCHEMES)
def test_nested_conll_keeps_every_span_in_each_scheme(tmp_path, scheme):
    chance = random.Random(scheme)
    documents = [random_document(chance, number) for number in range(150)]
    report = formats.write(documents, tmp_path / "a.conll", "conll", scheme=scheme, nested=True)
    assert not report.counts["nesting"]
    for before, after in zip(documents, load(tmp_path / "a.conll")[0], strict=True):
        differences(before, after, [note for note in report.notes if note.file == before.id])


def test_wifaq_jsonl_loses_nothing(tmp_path):
    chance = random.Random(0)
    documents = [random_document(chance, number) for number in range(100)]
    report = formats.write(documents, tmp_path / "a.jsonl", "jsonl")
    returned, _ = load(tmp_path / "a.jsonl")
    assert [replace(d, meta=formats.own_meta(d)) for d in returned] == documents
    assert [s.confidence for d in returned for s in d.spans] == [
        s.confidence for d in documents for s in d.spans
    ]
    assert not report.notes
    formats.write(returned, tmp_path / "b.jsonl", "jsonl")
    assert (tmp_path / "b.jsonl").read_bytes() == (tmp_path / "a.jsonl").read_bytes()
