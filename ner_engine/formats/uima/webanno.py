"""WebAnno TSV 3, as INCEpTION writes it. Offsets count UTF-16 units."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Final

from ner_engine.document import Document, Range
from ner_engine.errors import InputError, Message
from ner_engine.formats import limits
from ner_engine.formats.common.offsets import Utf16, same_words
from ner_engine.formats.common.reading import Reading, quote
from ner_engine.formats.common.writing import Writing
from ner_engine.formats.uima import cas
from ner_engine.formats.uima.cas import Annotation
from ner_engine.tagging_scheme import cover

_ROW: Final = re.compile(r"\d+-\d+(\.\d+)?\t(\d{1,9})-(\d{1,9})\t([^\t]*)\t?(.*)")
_STACKED: Final = re.compile(r"(?:\\.|[^\\|])+")
_LABEL_AND_ID: Final = re.compile(r"((?:\\.|[^\\])*?)(?:\[(\d+)\])?")
_ESCAPE: Final = re.compile(r"\\(u[0-9A-Fa-f]{4}|.)")
_CONTROLS: Final = {"t": "\t", "n": "\n", "r": "\r", "b": "\b", "f": "\f"}
_ESCAPED_CONTROLS: Final = {character: letter for letter, character in _CONTROLS.items()}
_SPECIAL_IN_TEXT: Final = re.compile(r"[\\\t\r\b\f]")
_SPECIAL_IN_LABEL: Final = re.compile(r"[\\\[\]|_;*\t\n\r]|->")
_CODEC: Final = "utf-16-le"


@dataclass(frozen=True, slots=True)
class _Layer:
    name: str
    is_span: bool
    column: int  # of its labels, after the token
    has_labels: bool
    other_columns: dict[str, int]


def read(reading: Reading) -> Iterator[Document]:
    lines = reading.source.text(None).lstrip().split("\n")
    if not lines[0].startswith("#FORMAT=WebAnno TSV 3"):
        cause = Message("the file must start with #FORMAT=WebAnno TSV 3; export it in that version")
        raise InputError("syntax", cause, line=1)
    parser = _Parser(reading)
    for number, line in enumerate(lines, 1):
        try:
            parser.take(number, line)
        except InputError as error:
            raise InputError(error.code, error.message, line=number) from None
    try:
        text = parser.units.decode(_CODEC)
    except UnicodeDecodeError:
        raise InputError("encoding", Message("the text holds half of a UTF-16 pair")) from None
    annotations = list(parser.annotations.values())
    yield cas.document(reading, text, annotations, parser.tokens, parser.sentences)


class _Parser:
    def __init__(self, reading: Reading) -> None:
        self._reading = reading
        self._layers: list[_Layer] = []
        self._width = 0
        self._waiting: list[str] = []  # a sentence's lines, until its first token places it
        self.units = bytearray()
        self.tokens: list[Range] = []
        self.sentences: list[Range] = []
        self.annotations: dict[object, Annotation] = {}

    def take(self, number: int, line: str) -> None:
        if line.startswith(("#T_SP=", "#T_CH=", "#T_RL=")):
            self._declare(line)
        elif line.startswith("#Text="):
            self._waiting.append(_unescape(line.removeprefix("#Text=")))
        elif row := _ROW.fullmatch(line):
            self._row(number, row)
        elif line.strip() and not line.startswith("#"):
            raise InputError(
                "syntax",
                Message("%(line)s is not a row such as 1-1<TAB>0-3<TAB>بنك", line=quote(line)),
            )

    def _declare(self, line: str) -> None:
        name, *features = line.partition("=")[2].strip("| \t").split("|")
        feature = cas.label_feature(self._reading, name, features)
        has_labels = feature in features
        column = self._width + (features.index(feature) if feature and has_labels else 0)
        others = {one: i for i, one in enumerate(features, self._width) if one != feature}
        self._layers.append(_Layer(name, line.startswith("#T_SP"), column, has_labels, others))
        self._width += len(features) or 1

    def _row(self, number: int, row: re.Match[str]) -> None:
        is_part, start, end, word, cells = (
            row[1],
            int(row[2]),
            int(row[3]),
            row[4],
            row[5].split("\t"),
        )
        if self._waiting:
            self._place_sentence(start)
        found = self.units[2 * start : 2 * end].decode(_CODEC, "replace")
        if not (same_words(found, word) or same_words(found, _unescape(word))):
            cause = Message(
                "the text at %(start)s-%(end)s is %(found)s, but the row says %(word)s",
                start=start,
                end=end,
                found=quote(found),
                word=quote(word),
            )
            raise InputError("span-text", cause)
        if len(cells) < self._width:
            raise InputError(
                "columns",
                Message("the header names %(width)s columns after the token", width=self._width),
            )
        if not is_part:
            self.tokens.append((start, end))
        for layer in self._layers:
            if cells[layer.column] != "_":
                others = {k: _STACKED.findall(cells[i]) for k, i in layer.other_columns.items()}
                for depth, value in enumerate(_STACKED.findall(cells[layer.column])):
                    own = {k: stack[depth] for k, stack in others.items() if depth < len(stack)}
                    values = {k: _untie(each)[0] for k, each in own.items() if each[0] not in "_*"}
                    self._annotate(
                        layer, value, Annotation(layer.name, start, end, None, values, number)
                    )

    def _place_sentence(self, start: int) -> None:
        gap = start - len(self.units) // 2
        if gap < 0 or start > 2 * limits.DOCUMENT_CHARACTERS:
            cause = Message(
                "a sentence cannot start at %(start)s, as the text so far ends at %(end)s",
                start=start,
                end=start - gap,
            )
            raise InputError("span-range", cause)
        self.units += (" " * gap + "\n".join(self._waiting)).encode(_CODEC, "surrogatepass")
        self.sentences.append((start, len(self.units) // 2))
        self._waiting.clear()

    def _annotate(self, layer: _Layer, value: str, piece: Annotation) -> None:
        """Label one row's piece of an annotation, and tie it to the others."""
        name = cas.short_name(layer.name)
        if not layer.is_span:
            self._reading.note("relation", f"{name} {quote(value)}", piece.line)
            return
        label, tie = _untie(value)
        if not layer.has_labels:
            piece.label = (
                None if layer.name == cas.NAMED_ENTITY or len(layer.other_columns) > 1 else name
            )
        elif value.removesuffix(f"[{tie}]") != "*":
            piece.label = label
        whole = self.annotations.setdefault((layer.name, tie) if tie else object(), piece)
        whole.start, whole.end = min(whole.start, piece.start), max(whole.end, piece.end)


def _untie(cell: str) -> tuple[str, str | None]:
    """Return a feature's value, and the number that ties the pieces of its annotation."""
    written, tie = _LABEL_AND_ID.fullmatch(cell).groups()  # type: ignore[union-attr]
    return _unescape(written).encode(errors="replace").decode(), tie


def _unescape(written: str) -> str:
    def character(match: re.Match[str]) -> str:
        code = match[1]
        return chr(int(code[1:], 16)) if len(code) > 1 else _CONTROLS.get(code, code)

    return _ESCAPE.sub(character, written)


def _escape(special: re.Pattern[str], plain: str) -> str:
    return special.sub(lambda match: "\\" + _ESCAPED_CONTROLS.get(match[0], match[0]), plain)


def files(document: Document, writing: Writing) -> dict[str, bytes]:
    from ner_engine.formats.tokens.export import sentence_slices, tokens_of

    text, tokens = document.text, tokens_of(document)
    to_units = Utf16(text).to_units
    features = [
        cas.to_features(
            writing.held_attributes(document, span, lambda name, _: cas.can_be_feature(name))
        )
        | {"value": span.label}
        for span in document.spans
    ]
    names = sorted({"value"}.union(*features))
    cells = _cells(document, writing, tokens)

    def column(feature: str, spans: Sequence[int]) -> str:
        values = (_escape(_SPECIAL_IN_LABEL, features[n].get(feature, "")) or "*" for n in spans)
        return "|".join(f"{value}[{n + 1}]" for value, n in zip(values, spans, strict=True)) or "_"

    lines = ["#FORMAT=WebAnno TSV 3.3", "|".join([f"#T_SP={cas.NAMED_ENTITY}", *names]), ""]
    kept = ""
    for sentence, (first, last) in enumerate(sentence_slices(document, tokens, ()), 1):
        start, end = tokens[first][0], tokens[last - 1][1]
        kept += " " * (start - len(kept)) + text[start:end]
        lines.append("")
        lines += [
            f"#Text={line}" for line in _escape(_SPECIAL_IN_TEXT, text[start:end]).split("\n")
        ]
        for number, token in enumerate(tokens[first:last], 1):
            own = cells.get(token, {})
            for part, (a, b) in enumerate([token, *sorted(own.keys() - {token})]):
                name = f"{sentence}-{number}" + (f".{part}" if part else "")
                word = " ".join(text[a:b].split())
                labels = "\t".join(column(feature, own.get((a, b), ())) for feature in names)
                lines.append(f"{name}\t{to_units(a)}-{to_units(b)}\t{word}\t{labels}\t")
    if kept != text:
        writing.note("spacing", document)
    return {".tsv": "\n".join([*lines, ""]).encode()}


def _cells(
    document: Document, writing: Writing, tokens: Sequence[Range]
) -> dict[Range, dict[Range, list[int]]]:
    """For each token, the indexes of the spans on it and on each of its parts."""
    cells: dict[Range, dict[Range, list[int]]] = defaultdict(lambda: defaultdict(list))
    for number, span in enumerate(document.spans):
        first, last, _ = cover(tokens, span)
        if first == last:
            writing.leave_out("span", document, span, Message("is in no token"))
            continue
        edges = max(span.start, tokens[first][0]), min(span.end, tokens[last - 1][1])
        writing.move(document, span, *edges)
        for start, end in tokens[first:last]:
            part = (max(start, span.start), min(end, span.end))
            cells[start, end][part].append(number)
    return cells
