"""Entities that someone marked inside a text, as in <PER>سالم</PER> or [سالم](PER)."""

import re
from typing import Final

from ner_engine.document import Span
from ner_engine.errors import Message
from ner_engine.formats.common.reading import IGNORE, Reading, quote
from ner_engine.formats.texts.sgml import as_enamex, parse_entities
from ner_engine.formats.tokens.tags import CAPITAL_LABEL, USUAL_LABEL

FIELD: Final = "mark-up"
_LABEL: Final = rf"(?P<label>{USUAL_LABEL.pattern}|[A-Z][A-Z_]{{2,}}|(?:pers|place|org)Name)"
_NAME: Final = r"(?P<name>[^][\n]{1,500}?)"
_ELEMENT: Final = re.compile(rf"<{_LABEL}>.{{1,500}}?</(?P=label)>")
_NOTATIONS: Final = [
    re.compile(pattern)
    for pattern in (
        rf"""<(\w+) (?i:type|label|class)=["']?{_LABEL}["']?>{_NAME}</\1>""",
        rf"<START:{_LABEL}> {_NAME} <END>",
        rf"\[@? ?{_NAME} ?[|#:] ?{_LABEL}[* ]?\]",
        rf"\[{_LABEL}[ :]+{_NAME}\]",
        rf"\[{_NAME}\][_/]?{_LABEL}\b",
    )
]
_ANY_LABEL: Final = re.compile(  # Rasa
    rf"\[{_NAME}\]\((?P<label>[A-Za-z][A-Za-z_-]{{1,40}}|{USUAL_LABEL.pattern})\)"
)
# It opens with one character set, so that the search skips Arabic.
_OTHER_NOTATION: Final = re.compile(
    rf"""[][<{{(/|#:"'_\t@-](?:
        (?<![@-])(?:[BIES]-)?{CAPITAL_LABEL.pattern} | (?<=\bO\ [BIES]-){CAPITAL_LABEL.pattern}
        | (?<=[|[])(?:{USUAL_LABEL.pattern})(?:\}}|_\w+\ ?:)
        | (?<=["'])(?:{USUAL_LABEL.pattern})["'][>}}]
        | (?<=<)(?:(?:pers|place|org)Name\b|([A-Z][a-z]\w{{2,40}})>[^<\n]{{1,100}}</\1>)
        | (?<=@@)[^@\#\n]{{1,100}}\#\#
    )""",
    re.VERBOSE,
)


def read_markup(
    reading: Reading, text: str, line: int | None, *, is_plain: bool = False
) -> tuple[str, list[Span] | None]:
    """Return the text without its mark-up, and the spans if it had any.

    Only a plain text with usual labels is read so without the user's word.
    """
    notations = _NOTATIONS if "[" in text or "<" in text else ()
    marks = [
        m for one in notations for m in one.finditer(text) if USUAL_LABEL.fullmatch(m["label"])
    ]
    marks += [*_ELEMENT.finditer(text), *(_ANY_LABEL.finditer(text) if "](" in text else ())]
    if not marks:
        _refuse_other_notation(reading, text, line)
        return text, None
    is_sure = is_plain and any(USUAL_LABEL.fullmatch(mark["label"]) for mark in marks)
    role = reading.choose(FIELD, "spans" if is_sure else None, marks[0][0])
    if role is None:
        raise reading.unsettled([FIELD], "spans", line)
    if role != "spans":
        return text, None
    reading.note(
        "notation",
        Message("mark-up such as %(example)s read as spans", example=marks[0][0][:60]),
        line,
    )
    marked = as_enamex(text.replace("&", "&amp;"), _LABEL)
    for notation in {mark.re for mark in marks} - {_ELEMENT}:
        marked = notation.sub(r'<ENAMEX TYPE="\g<label>">\g<name></ENAMEX>', marked)
    return parse_entities(reading, marked, line or 1, 0)


def _refuse_other_notation(reading: Reading, text: str, line: int | None) -> None:
    """Stop if labels stand among brackets or slashes. A single one may be an abbreviation."""
    starts = [found.start() for found in _OTHER_NOTATION.finditer(text)]
    if not starts[1:]:
        return
    sample = text[max(starts[0] - 20, 0) : starts[0] + 30]
    if reading.choose(FIELD, None, sample) != IGNORE:
        cause = Message(
            "the text has mark-up that Wifaq cannot read, as in %(sample)s; rewrite it as "
            "<PER>…</PER>, or keep it as text (--field mark-up=ignore)",
            sample=quote(sample),
        )
        raise reading.unsettled([FIELD], "spans", line, cause)
