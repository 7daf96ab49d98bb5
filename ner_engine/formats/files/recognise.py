"""Tell a file's format from its content. The suffix only settles what the content leaves open."""

import re
from collections.abc import Mapping
from typing import Final

from ner_engine.errors import Message
from ner_engine.formats.common.reading import Reading
from ner_engine.formats.files.inputs import office_format
from ner_engine.formats.files.source import Source
from ner_engine.formats.json import records
from ner_engine.formats.tokens.ontonotes import is_ontonotes

SELF_ENCODED: Final = frozenset({"docx", "xlsx", "spacy"})
_BY_SUFFIX: Final = {
    **dict.fromkeys((".conll", ".iob", ".iob2", ".bio", ".bmes"), "conll"),
    **dict.fromkeys((".csv", ".tsv"), "csv"),
    **dict.fromkeys((".txt", ".text", ""), "text"),
    **dict.fromkeys((".jsonl", ".json", ".ndjson"), "jsonl"),
    **{f".{name}": name for name in ("conllu", "xmi", "docx", "xlsx")},
}
_UNREADABLE: Final = {
    b"%PDF": Message("this is a PDF; save its text as plain text or DOCX"),
    b"\xd0\xcf\x11\xe0": Message(
        "this is an old or protected Office file; save it as DOCX or XLSX"
    ),
    b"{\\rt": Message("this is RTF; save it as plain text or DOCX"),
    b"PAR1": Message("this is a Parquet file; save it as JSON Lines or CSV"),
    b"Rar!": Message("this is a RAR archive; pack the files in a zip"),
    b"7z\xbc\xaf": Message("this is a 7z archive; pack the files in a zip"),
    b"PK\x03\x04": Message("this is not text"),
    b"\x89PNG": Message("this is a picture"),
    b"\xff\xd8\xff": Message("this is a picture"),
    b"\xac\xed\x00\x05": Message("this is a serialised Java object; export it as XMI"),
}
_MARKUP: Final = {
    "xmi": r"<xmi:XMI\b",
    "ace": r"<source_file\b",
    "enamex": r"<(?:ENAMEX|TIMEX|NUMEX)\s|<DOC [^<>]*ANNOTATED=",
    "sgml": r"\A(?:<[^<>]*>\s*){0,3}<DOC[\s>]",
}
_JSON: Final = re.compile(
    r'\{\s*"|\[\s*(?:(?:\[\s*)?\{\s*["}]|\]\s*\Z|(?:\[\s*)?"(?:[^"\\]|\\.)*+"\s*,\s*\{)'
)
_CONLLU: Final = re.compile(
    r"(?:#.*\n|\s)*+1(?:-\d+)?(?:\t[^\t\n]*){9,}(?:\n(?:[12]\b|\s*\n|\s*\Z)|\Z)"
)
_CAS_JSON: Final = re.compile(r'\{\s*"%[A-Z]')
_BRAT: Final = re.compile(r"T\d+\t\S+ \d+ \d+[;\t]")
_SETTINGS: Final = re.compile(rb"<(?:View|typeSystemDescription)\b")
_UNKNOWN: Final = Message("the format is not one that Wifaq knows; name it if it is")


def recognise(reading: Reading, stated: str | None) -> str | None:
    """The format, or None for a file in a folder or zip that is no part of the corpus."""
    source = reading.source
    start = source.sample[:1000]
    if start.startswith(b"PK\x03\x04") and (name := office_format(source)):
        return name
    if source.suffix == ".spacy" or stated == "spacy":
        return "spacy"
    cause = _UNREADABLE.get(start[:4]) or _UNREADABLE.get(start[:3])
    if source.suffix == ".conf" or (source.suffix == ".xml" and _SETTINGS.search(start)):
        cause = Message("these are a tool's settings, not a corpus")
    elif b"\0\0\0" in start and not source.named_by_user and source.suffix not in _BY_SUFFIX:
        cause = cause or Message("this is not text")
    if cause is None and (
        name := stated or _by_content(source, reading.fields) or _by_name(source)
    ):
        return name
    if source.named_by_user:
        raise source.error("format", cause or _UNKNOWN)
    reading.note("skipped-file", cause or _UNKNOWN)
    return None


def _by_content(source: Source, chosen: Mapping[str, str]) -> str | None:
    from ner_engine.formats.tables import csv_table  # not at the start of every command
    from ner_engine.formats.tokens import layout

    head = source.head().lstrip()
    if head.startswith("#FORMAT=WebAnno"):
        return "webanno"
    if _CAS_JSON.match(head):
        return "cas-json"
    if _JSON.match(head):
        return records.recognise(source, chosen)
    if "\t" in head and _CONLLU.match(head):
        return "conllu"
    if is_ontonotes(head):
        return "conll"
    if csv_table.known_names(head, chosen) > (source.suffix != ".csv"):
        return "csv"
    for name, pattern in _MARKUP.items() if "<" in head else ():
        if re.search(pattern, head, re.IGNORECASE):
            return name
    if _BRAT.match(head):
        return "brat"
    return "conll" if layout.looks_tagged(head) else None


def _by_name(source: Source) -> str | None:
    if source.suffix in _BY_SUFFIX:
        return _BY_SUFFIX[source.suffix]
    return "text" if source.named_by_user and not source.head().lstrip().startswith("<") else None
