"""The known names of columns and keys, and the role that each has in a record."""

import re
from collections.abc import Iterator, Mapping
from functools import lru_cache
from itertools import count
from typing import Any, Final

from ner_engine.formats.common.reading import IGNORE, Reading

Record = dict[str, Any]
Numbered = tuple[int, Record]  # with the line that it starts on
BREAK: Final[Record] = {}  # stands for a table's blank row, or the end of a list of tokens
Shape = Mapping[str, tuple[str, ...]]  # each role, with the kinds of value that can fill it

_LABELS: Final = "label labels tag type class entitytype الوسم الفئة التصنيف النوع"
_TAGS: Final = "nertags nertag ner netag netags nerlabels bio biotag biotags iob tags enttype"
_STARTS: Final = "startoffset beginoffset startidx startindex startchar startpos"
# Names are compared in lower case and without punctuation. Of two names, the earlier wins.
_NAMES: Final = {
    "tokens": "tokens token words word tokenizedtext form orth الكلمة كلمة الكلمات",
    "text": "text content body article fulltext tweet النص نص المحتوى sentence الجملة data",
    "tags": f"{_TAGS} {_LABELS}",
    "spans": "spans entities ents mentions label labels annotations ner tags الكيانات",
    "label": f"{_LABELS} entitygroup {_TAGS} category entity",
    "start": f"start begin {_STARTS} offsets offset البداية",
    "length": "length len الطول",
    "records": "data records documents examples rows paragraphs sentences",
    "end": "end endoffset endidx endindex endchar endpos النهاية",
    "entity": "entity mention span entitytext spantext text word token name surface phrase الكيان",
    "confidence": "confidence score confidencescore probability prob",
    "sentence": "sentence sentenceid sentid sentenceno sentencenumber sentenceidx الجملة رقمالجملة",
    "document": "documentid docid document doc",
    "id": "id documentid docid document doc المعرف الرقم",
    "annotator": "annotator annotatorid sessionid الموسم",
    "split": "wifaqsplit split",
    **{name: name for name in ("meta", "layers", "sentences", "columns", "covers", "attributes")},
}
SYNONYMS: Final = {role: names.split() for role, names in _NAMES.items()}
# Tools' own bookkeeping, and keys that a reader takes by their exact name.
_PASSED_OVER: Final = frozenset(
    {"wifaq_id", "wifaq_offsets", "annotation_id", "lead_time", "annotation_approver"}
    | {"comment_count", "_input_hash", "_task_hash", "_view_id", "_timestamp", "_session_id"}
    | {"multi_ner"}  # each of Stanza's models' tags, which "ner" merges
)
_PASSED_OVER_IN_SPAN: Final = frozenset(
    {"id", "token_start", "token_end", "index", "answer", "created_at", "updated_at"}
)
_IN_A_TWEET: Final = frozenset(
    {"hashtags", "cashtags", "symbols", "mentions", "user_mentions", "urls", "media", "polls"}
)
_ONLY_SPANS: Final = ("spans", "entities")  # whatever they hold, it is not metadata
_RIVALS: Final = {"end": "length", "length": "end"}  # a span needs only one of the two

_SAMPLED: Final = 30  # records, among which the report's samples are found
_PLAIN: Final = ("string", "other")
_LIST: Final = ("empty", "strings", "records")
_ANY: Final = (*_PLAIN, *_LIST, "object")
_ABOUT: Final = {"annotator": _PLAIN, "id": _ANY, "split": _ANY, "meta": ("object",)}
_PLACE: Final = {"document": _PLAIN, "annotator": _PLAIN, "id": _PLAIN}
SPAN: Final = dict.fromkeys(("label", "start", "end", "length", "entity", "confidence"), _ANY)
SPAN_ROW: Final = (
    {"text": _PLAIN} | dict.fromkeys(SPAN, _PLAIN) | _ABOUT | {"attributes": ("object",)}
)
TOKEN_ROW: Final = dict.fromkeys(("tokens", "tags", "sentence", "text"), _PLAIN) | _PLACE
TOKEN_LIST: Final = {
    "tokens": ("empty", "strings", "string"),
    "text": ("string", "strings"),
    "tags": ("empty", "strings", "string"),
    "spans": ("empty", "records"),
} | _PLACE
WRAPPER: Final = {
    "text": ("string", "object"),
    "tokens": _LIST,
    "spans": ("empty", "records"),
    "tags": (),
    "records": ("records",),
} | _PLACE
DOCUMENT: Final = {
    "text": ("string",),
    "spans": ("empty", "records"),
    "tokens": _LIST,
    "sentences": ("empty", "records"),
    "covers": _LIST,
    **dict.fromkeys(("layers", "columns", "attributes"), ("object",)),
} | _ABOUT


@lru_cache(maxsize=4096)
def plain_name(name: str) -> str:
    return re.sub(r"[\W_]", "", name).lower()


def _kind(name: str, value: object) -> str:
    if type(value) is str:
        return "string"
    if isinstance(value, list):
        return "empty" if not value else "records" if type(value[0]) in (list, dict) else "strings"
    if isinstance(value, dict):
        return "tweet" if is_tweet_markup(name, value) else "object"
    return "other"


def is_tweet_markup(name: object, value: object) -> bool:
    """Tell the hashtags, links and accounts that Twitter calls entities."""
    if not (isinstance(value, dict) and value and str(name).endswith("entities")):
        return False
    mentions = value.get("mentions")
    return value.keys() <= _IN_A_TWEET and (not mentions or "username" in str(mentions))


def find_roles(reading: Reading, record: Record, shape: Shape, prefix: str = "") -> dict[str, str]:
    """Give names their roles: as the user chose, and otherwise by the table of synonyms."""
    roles = {
        name: role
        for name in record
        if (role := reading.fields.get(prefix + name)) and (role in shape or role == IGNORE)
    }
    free = [name for name in record if prefix + name not in reading.fields]
    roles |= {name: IGNORE for name in free if is_tweet_markup(name, record[name])}
    for role, kinds in shape.items():
        known = [name for name in free if name not in roles and _can_be(role, name, record[name])]
        fitting = [
            name
            for name in known
            if _kind(name, record[name]) in kinds
            or (role == "spans" and shape is DOCUMENT and plain_name(name) in _ONLY_SPANS)
        ]
        if fitting and {role, _RIVALS.get(role)}.isdisjoint(roles.values()):
            order = [*SYNONYMS[role], *map(plain_name, fitting)]
            fitting.sort(key=lambda name: (record[name] in ([], {}), order.index(plain_name(name))))
            roles[fitting[0]] = role
    passed_over = _PASSED_OVER_IN_SPAN if prefix else _PASSED_OVER
    passed_over |= {"answer"} if "_input_hash" in record else set()  # Prodigy's
    return dict.fromkeys(passed_over.intersection(free), IGNORE) | roles


def _can_be(role: str, name: str, value: Any) -> bool:
    return plain_name(name) in SYNONYMS[role] or (role == "spans" and holds_regions(value))


def holds_regions(value: object) -> bool:
    """Tell Label Studio's spans, which each project keeps under a name of its own."""
    first = value[0] if isinstance(value, list) and value else None
    return isinstance(first, dict) and "start" in first and "labels" in first


def roles_of(
    reading: Reading, record: Record, shape: Shape
) -> tuple[dict[str, str], Iterator[int]]:
    """Return the roles, and a counter, that all records with such names and values share."""
    key = (id(shape), *record, *map(_kind, record, record.values()))
    return reading.remember(key, lambda: (find_roles(reading, record, shape), count()))


def by_role(reading: Reading, record: Record, shape: Shape) -> tuple[Record, Record]:
    """Return a record's values by role, and the rest by name, and enter all in the report.

    Several fields may hold spans or tags, so those roles have a dict of values by name.
    """
    roles, uses = roles_of(reading, record, shape)
    is_sample = next(uses) < _SAMPLED
    values: Record = {}
    rest: Record = {}
    for name, value in record.items():
        role = roles.get(name)
        if is_sample or (role is None and value):
            reading.account(name, role, value)
        if role is None:
            if value is not None or name not in shape:
                rest[name] = value
        elif role in ("spans", "tags"):
            values.setdefault(role, {})[name] = value
        elif reading.fields.get(name) == IGNORE:
            reading.leave(name, value)
        else:
            values[role] = value
    return values, rest
