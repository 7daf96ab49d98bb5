"""Which column of a token-per-line file holds what, judged from its first lines."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Final

from ner_engine.formats.common.reading import Reading
from ner_engine.formats.tables.header import find_header
from ner_engine.formats.tokens.sentences import INVISIBLE
from ner_engine.formats.tokens.tags import ENTITY_TAG, NEARLY_TAG, USUAL_LABEL, are_bare, are_chunks
from ner_engine.tagging_scheme import OUTSIDE, clean_tag, decode

DOCUMENT_MARK: Final = "-DOCSTART-"
_SEPARATORS: Final = ("\t", None, ",", ";", "|")  # None is any white space
# O, B- and the like, or 0. It opens with one character set, so that the search skips Arabic.
_TAG_LIKE: Final = re.compile(
    r"[OoBIESLUMbieslum0](?:(?<=[Oo])(?![A-Za-z])|(?<![Oo0])-|(?<=0)$|(?<=[EL])(?:R|OC))",
    re.MULTILINE,
)
_TAG_FIRST: Final = re.compile(r"(O|[BIESLUM]-[\w.-]+|[A-Z_]{3,})([\t,;|]| +)(.+)")
_TAG_JOINED: Final = re.compile(r"\S[|/](?:O|[BIESLUM]-[\w.-]+|PERS?|LOC|ORG|GPE|MISC)(?!\S)")
_WORD_AND_CLASS: Final = re.compile(r"\S+\t(?:[0_-]?|(\S+))\s*")
_ARABIC: Final = re.compile(r"[\u0621-\u064a\ufb50-\ufefc]")
_SPACES: Final = re.compile(r"[ \t]+")  # a no-break space may be inside a token
_QUOTED_TOKEN: Final = re.compile(r'"((?:[^"]|"")+)"(?=[,;|])')  # as a spreadsheet saves it
_LONGEST_ROW: Final = 20  # columns
_SAMPLE_LINES: Final = 1000


@dataclass(frozen=True, slots=True)
class Layout:
    separator: str | None
    width: int  # further fields are the tags of nested entities
    word: int
    tags: tuple[int, ...]
    columns: dict[str, int]
    opens_with_inside: bool  # IOB1
    bare: bool  # the tags have no prefix
    sample: Sequence[str]  # the first tags

    @property
    def may_quote(self) -> bool:
        return self.separator not in ("\t", None)


def is_comment(line: str) -> bool:
    """Whether a line is a comment, and not the token # with its tag."""
    if not line.startswith("#") or " = " in line:
        return line.startswith("#")
    fields = re.split(r"[\s,;|]+", line)
    return not (
        any(map(_is_tag, fields[1:])) or (fields[0][1:] and fields[-1].isupper() and fields[1:])
    )


def is_header(fields: Sequence[str], chosen: Mapping[str, str]) -> bool:
    return bool(find_header([fields], chosen)[1]) and not any(map(_is_tag, fields))


def split_line(line: str, separator: str | None) -> list[str]:
    if separator is None:
        fields = _SPACES.split(line.strip(" \t"))
        fields = fields if len(fields) > 1 else line.split() or fields
    elif separator != "\t" and line.startswith(separator * 2):
        fields = [separator, *line.split(separator)]  # the token is the separator itself
    elif separator != "\t" and (quoted := _QUOTED_TOKEN.match(line)):
        fields = [quoted[1].replace('""', '"'), *line[quoted.end() :].split(separator)]
    else:
        fields = line.split(separator)
    token, *others = (field.strip(INVISIBLE) for field in fields)
    return [token, *filter(None, others)]


def has_tags_first(head: str) -> bool:
    rows = [_TAG_FIRST.fullmatch(line.strip(INVISIBLE)) for line in _sample(head)]
    words = [row[3].split() for row in rows if row]
    plain = sum(len(rest) < 4 and not _is_tag(rest[-1]) for rest in words if rest)
    return plain > max(len(rows) / 2, 1) and any(row and _is_tag(row[1]) for row in rows)


def put_tag_last(line: str) -> str:
    found = _TAG_FIRST.fullmatch(line.strip(INVISIBLE))
    return found.expand(r"\3\2\1") if found else line


def join_tags(line: str) -> str:
    """Rewrite a sentence that a tab parts from its tags as `word/TAG`."""
    words, _, tags = (part.split() for part in line.partition("\t"))
    is_paired = len(words) == len(tags) and all(map(_is_tag, tags))
    return " ".join(map("/".join, zip(words, tags, strict=True))) if is_paired else line


def has_sentence_lines(head: str) -> bool:
    """Whether each line is a sentence of `word/TAG` or, as spaCy reads it, `word|POS|TAG`."""
    lines = _sample(head)[:20]
    if any(line.split()[6:] for line in lines):  # more than a row of columns would have
        lines = list(map(join_tags, lines))
    tagged = sum(len(_TAG_JOINED.findall(line)) for line in lines)
    return tagged > max(len(lines), 0.8 * sum(len(line.split()) for line in lines))


def looks_tagged(head: str) -> bool:
    lines = _sample(head) if "\t" in head or _TAG_LIKE.search(head) else []
    if not lines:
        return False
    if has_tags_first(head) or has_sentence_lines(head):
        return True
    if sum(len(line.split()) for line in lines) > _LONGEST_ROW * len(lines):
        return False  # prose
    cells = [found[1] or OUTSIDE for found in map(_WORD_AND_CLASS.fullmatch, lines) if found]
    if 2 * cells.count(OUTSIDE) > len(cells) > max(0.8 * len(lines), 5) and are_bare(cells):
        return True  # something else stands for O
    rows = _rows(lines, _separator(lines))
    codes = [row[1] for row in rows if len(row) == 2 and row[1].isdecimal() and not row[1][2:]]
    if len(codes) == len(rows) > 2 and 4 * codes.count("0") > len(codes):
        return True  # numbers stand for the tags
    if sum(len(row) < 5 and _ends_like_tagged(row) for row in rows) > max(0.8 * len(rows), 2):
        return any(row[-1][:1].isupper() or row[-1] == "o" for row in rows)
    short = [row[-1] for row in rows if 1 < len(row) < 5]
    if len(short) > max(0.8 * len(rows), 2) and OUTSIDE in short and are_bare(short):
        return True
    opening = sum(len(row) == 2 and row[1].startswith("B-") for row in rows)
    if opening > 1 and all(len(row) == 1 or _is_tag(row[1]) for row in rows) and _are_words(rows):
        return True  # O was left blank
    # Prose may hold "e-mail" or "O", but not in the same place on most of its lines.
    tags = [
        (index, row[index]) for row in rows if len(row) < _LONGEST_ROW for index in _tag_places(row)
    ]
    tagged = max(Counter(index for index, _ in tags).values(), default=0)
    convincing = any(tag == "o" or tag[0].isupper() for _, tag in tags)
    return convincing and tagged > len(rows) / 2 and (tagged > 1 or len(rows[0]) == 2)


def find_layout(reading: Reading, head: str) -> Layout:
    lines = _sample(head)
    separator = _separator(lines)
    rows = _rows(lines, separator)
    header = rows.pop(0) if rows[1:] and is_header(rows[0], reading.fields) else []
    widths = Counter(len(row) for row in rows if _tag_places(row) or len(rows) == 1)
    widths = widths or Counter(map(len, rows)) or Counter([1])
    # A row with nested tags is wider than the rest, and a damaged one is rare.
    width = min(
        (w for w, count in widths.items() if count * 10 >= widths.total()), default=max(widths)
    )
    table = list(zip(*(row[:width] for row in rows if len(row) >= width), strict=True))
    numbered = [f"column{number}" for number in range(1, len(table) + 1)]
    is_named = len(header) >= len(table) and reading.fields.keys().isdisjoint(numbered)
    names = header[: len(table)] if is_named else numbered
    chosen = [reading.fields.get(name) for name in names]
    found = [i for i in range(1, len(table)) if _mostly_tags(table[i]) or are_bare(table[i])]
    chunks = [index for index in found[:-1] if are_chunks(table[index])]
    found = [index for index in found if index not in chunks and not chosen[index]]
    tags = [index for index, role in enumerate(chosen) if role == "tags"]
    is_sure = bool(tags) or all(_nests(table[a], table[b]) for a, b in pairwise(found))
    tags = tags or found or [index for index in range(1, len(table)) if not chosen[index]][-1:]
    word = (
        chosen.index("tokens")
        if "tokens" in chosen
        else _word_column(table[: tags[0]])
        if tags
        else 0
    )
    for index, name in enumerate(names):
        role = "tokens" if index == word else "tags" if index in tags and is_sure else chosen[index]
        reading.account(name, role, " ".join(table[index][:20]))
    if not is_sure:
        raise reading.unsettled([names[index] for index in found], "tags", 1)
    others = [index for index in range(word + 1, width) if index not in tags]
    numbers_tokens = word == 1 and _counts_up(table[0]) and len(set(table[0][:2])) > 1
    leading = {} if numbers_tokens else {f"column{index + 1}": index for index in range(word)}
    prefixes = Counter(tag[0].upper() for tag in table[tags[0]] if tag) if tags else Counter()
    sample = [tag for index in tags for tag in table[index]]
    return Layout(
        separator,
        width,
        word,
        tuple(tags),
        leading | _name_columns(table, others, chunks),
        opens_with_inside=prefixes["B"] * 10 < prefixes["I"],
        bare=bool(tags) and not any(map(ENTITY_TAG.fullmatch, table[word])) and are_bare(sample),
        sample=sample,
    )


def language_prefix(head: str) -> str:
    """Return the prefix, such as WikiANN's ar:, that every token has, or an empty string."""
    lines = _sample(head)
    found = re.match(r"[a-z]{2,3}(?:-[a-z]+)*:", lines[0]) if lines[1:] else None
    return found[0] if found and all(line.startswith(found[0]) for line in lines) else ""


def _sample(head: str) -> list[str]:
    lines = head.split("\n", _SAMPLE_LINES)[:_SAMPLE_LINES]
    return [
        line
        for line in lines
        if line.strip(INVISIBLE) and DOCUMENT_MARK not in line and not is_comment(line)
    ]


def _rows(lines: Sequence[str], separator: str | None) -> list[list[str]]:
    return [split_line(line, separator) for line in lines]


def _separator(lines: Sequence[str]) -> str | None:
    def tagged_lines(separator: str | None) -> int:
        return sum(
            bool(_tag_places(row)) or _ends_like_tagged(row)
            for row in _rows(lines[:200], separator)
        )

    counts = {separator: tagged_lines(separator) for separator in _SEPARATORS}
    return next(s for s, count in counts.items() if count >= 0.6 * max(counts.values()))


def _is_tag(field: str) -> bool:
    return clean_tag(field) is not None


def _tag_places(row: Sequence[str]) -> list[int]:
    return [index for index in range(1, len(row)) if _is_tag(row[index])]


def _are_words(rows: Sequence[Sequence[str]]) -> bool:
    return sum(" " in row[0] for row in rows) * 10 < len(rows)


def _ends_like_tagged(row: Sequence[str]) -> bool:
    looks = (_is_tag, NEARLY_TAG.fullmatch, USUAL_LABEL.fullmatch)
    return len(row) > 1 and any(look(row[-1]) for look in looks)


def _word_column(table: Sequence[Sequence[str]]) -> int:
    """Find the tokens' column: the first in Arabic, or else the first that is not numbers."""
    wordy = [index for index, cells in enumerate(table) if not _counts_up(cells)]
    # The first cell is passed over, because a header may name a column of ids in Arabic.
    arabic = [index for index in wordy if any(map(_ARABIC.search, table[index][1:]))]
    return next(iter(arabic or wordy), 0)


def _mostly_tags(values: Sequence[str]) -> bool:
    return sum(map(_is_tag, values)) > len(values) / 2


def _nests(outer: Sequence[str], inner: Sequence[str]) -> bool:
    """Tell whether a column's entities lie inside another's, as a rival reading's would not."""
    around, within = (decode([clean_tag(t) or f"I-{t}" for t in tags]) for tags in (outer, inner))
    is_inside = all(OUTSIDE not in outer[first:last] for first, last, _ in within)
    return is_inside and set(around).isdisjoint(within)


def _counts_up(values: Sequence[str]) -> bool:
    return sum(value.isdecimal() for value in values) > 0.9 * len(values)


def _name_columns(
    table: list[tuple[str, ...]], others: list[int], chunks: list[int]
) -> dict[str, int]:
    names = {index: f"column{index + 1}" for index in others}
    names |= dict.fromkeys(chunks[:1], "chunk")
    rest = [index for index in others if index not in chunks and set(table[index]) != {"_"}]
    if rest:  # parts of speech are fewer than lemmas or features
        names[min(rest, key=lambda index: len(set(table[index])))] = "pos"
    return {name: index for index, name in names.items()}
