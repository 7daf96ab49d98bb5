"""Changing a project's classes. Spans point to a class by id, so none of this touches a span."""

import colorsys
import re
import string
from collections.abc import Iterable, Mapping, Sequence
from itertools import count
from typing import Any

from django.utils.translation import gettext as _

from annotator.accounts.models import User
from annotator.accounts.services import refusing_invalid
from annotator.errors import Conflict, Refusal
from annotator.projects import presets
from annotator.projects.guidelines import as_text, record_version, tidy_text
from annotator.projects.locking import changing
from annotator.projects.models import EntityClass, Guideline, Project
from annotator.projects.queries import CLASS_FIELDS, MEANING, find_class, live_classes

# The editor's own keys are neither letters nor digits, so a class can only clash with a class.
KEYS = {letter: f"Key{letter}" for letter in string.ascii_uppercase} | {
    digit: f"Digit{digit}" for digit in "1234567890"
}
MAX_CLASSES = 200
MAX_EXAMPLES = 50
MAX_EXAMPLE_LENGTH = 500
GOLDEN_ANGLE = 0.381966  # of a turn: each new hue falls in the widest gap left so far


def create_classes(project: Project, entries: Sequence[Mapping[str, Any]]) -> list[EntityClass]:
    """Records no version of the guidelines. An entry with no key or colour gets a free one."""
    others = list(project.classes.all())
    if len(others) + len(entries) > MAX_CLASSES:
        raise Refusal(_("A project may have %(limit)d classes.") % {"limit": MAX_CLASSES})
    first_position = max((other.position + 1 for other in others), default=0)
    created = [
        EntityClass(project=project, position=first_position + n) for n in range(len(entries))
    ]
    for entity_class, entry in zip(created, entries, strict=True):
        try:
            _fill(entity_class, entry, others)
        except Refusal as refusal:
            if len(entries) == 1:
                raise
            message = f"{entry.get('code', '')}: {refusal}"
            raise Refusal(message, refusal.code, field="tagset") from refusal
        others.append(entity_class)
    for entity_class, entry in zip(created, entries, strict=True):
        entity_class.colour = entity_class.colour or free_colour(others)
        if "key" not in entry:
            entity_class.key = free_key(entity_class.code, others)
    return EntityClass.objects.bulk_create(created)


def add_class(
    project: Project, values: Mapping[str, Any], author: User | None = None, summary: str = ""
) -> EntityClass:
    with changing(project):
        (created,) = create_classes(project, [values])
        record_version(project, author, [created.pk], summary)
    return created


def add_classes(project: Project, codes: Iterable[str]) -> list[EntityClass]:
    """Adds the codes that the project lacks, and returns those classes."""
    return _add_missing(project, [{"code": code} for code in dict.fromkeys(codes)], None)


def add_tagset(project: Project, source: Any, author: User | None) -> list[EntityClass]:
    """Adds the classes of a preset or a tagset file that the project lacks."""
    return _add_missing(project, presets.read_tagset(source)["classes"], author)


def _add_missing(
    project: Project, entries: Sequence[Mapping[str, Any]], author: User | None
) -> list[EntityClass]:
    with changing(project):
        present = list(project.classes.all())
        codes = [one.code for one in present]
        taken = [("key", one.key) for one in present] + [("colour", one.colour) for one in present]
        missing = [
            dict(item for item in entry.items() if item not in taken)
            for entry in entries
            if entry.get("code") not in codes
        ]
        created = create_classes(project, missing)
        if created:
            record_version(project, author, [one.pk for one in created])
    return created


def edit_class(
    project: Project,
    class_id: int,
    values: Mapping[str, Any],
    author: User | None = None,
    summary: str = "",
    seen: Mapping[str, Any] | None = None,
) -> Guideline | None:
    """Renames too. Returns the new version of the guidelines, if the class's meaning changed.

    `seen` holds the values that the author started from, so that other people's changes stay.
    """
    with changing(project):
        entity_class = find_class(project, class_id)
        if seen:
            values = _own_changes(entity_class, values, seen)
        meaning = [getattr(entity_class, field) for field in MEANING]
        others = list(project.classes.exclude(pk=class_id))
        _fill(entity_class, values, others)
        entity_class.colour = entity_class.colour or free_colour(others)
        entity_class.save()
        if meaning == [getattr(entity_class, field) for field in MEANING]:
            return None
        return record_version(project, author, [class_id], summary)


def _own_changes(
    entity_class: EntityClass, values: Mapping[str, Any], seen: Mapping[str, Any]
) -> dict[str, Any]:
    changes = {
        field: value for field, value in _cleaned(values).items() if value != seen.get(field)
    }
    for field, value in changes.items():
        theirs = getattr(entity_class, field)
        if theirs not in (value, seen.get(field)):
            message = _("Someone has just changed this to “%(theirs)s”. Save again to replace it.")
            raise Conflict(message % {"theirs": as_text(theirs)}, "stale", field=field)
    return changes


def merge_class(
    project: Project, class_id: int, into_id: int, author: User | None = None, summary: str = ""
) -> Guideline:
    with changing(project):
        merged, into = find_class(project, class_id), find_class(project, into_id)
        if merged == into:
            raise Refusal(_("Choose another class to merge it into."), field="into")
        project.classes.filter(merged_into=merged).update(merged_into=into)  # never a chain
        merged.merged_into, merged.key = into, ""
        merged.save(update_fields=["merged_into", "key"])
        return record_version(project, author, [into.pk], summary)


def delete_class(project: Project, class_id: int, author: User | None = None) -> Guideline:
    """Only for `workflow.classes.remove_class`, which first checks that no span uses it."""
    with changing(project):
        entity_class = find_class(project, class_id)
        project.classes.filter(merged_into=entity_class).delete()
        entity_class.delete()
        return record_version(project, author, [])


def reorder_classes(project: Project, class_ids: Sequence[int]) -> None:
    with changing(project):
        by_id = live_classes(project).in_bulk()
        if sorted(class_ids) != sorted(by_id):
            raise Conflict(_("Give each of the project's classes once."), "stale")
        for position, class_id in enumerate(class_ids):
            by_id[class_id].position = position
        EntityClass.objects.bulk_update(by_id.values(), ["position"])


def move_class(project: Project, class_id: int, steps: int) -> None:
    with changing(project):
        find_class(project, class_id)
        order = list(live_classes(project).values_list("pk", flat=True))
        place = max(order.index(class_id) + steps, 0)
        order.remove(class_id)
        order.insert(place, class_id)
        reorder_classes(project, order)


def free_colour(others: Iterable[EntityClass]) -> str:
    taken = {other.colour for other in others}
    shades = (colorsys.hls_to_rgb((0.6 + n * GOLDEN_ANGLE) % 1, 0.45, 0.6) for n in count())
    colours = ("#" + bytes(round(255 * part) for part in shade).hex() for shade in shades)
    return next(colour for colour in colours if colour not in taken)


def free_key(code: str, others: Iterable[EntityClass]) -> str:
    """A letter of the code if one is free, since that is easy to remember."""
    taken = {other.key for other in others}
    keys = [KEYS[letter] for letter in code.upper() if letter in KEYS] + list(KEYS.values())
    return next((key for key in keys if key not in taken), "")


def _cleaned(values: Mapping[str, Any]) -> dict[str, Any]:
    return {
        field: LIST_CLEANERS.get(field, _clean_text)(values[field], field)
        for field in CLASS_FIELDS
        if field in values
    }


def _fill(one: EntityClass, values: Mapping[str, Any], others: Sequence[EntityClass]) -> None:
    for field, value in _cleaned(values).items():
        setattr(one, field, value)
    one.key = KEYS.get(one.key.upper(), one.key)
    one.colour = one.colour.lower()
    _check_code(one.code, others)
    _check_key(one.key, others)
    if not re.fullmatch(r"(#[0-9a-f]{6})?", one.colour):
        raise Refusal(_("Write the colour as #rrggbb."), field="colour")
    with refusing_invalid():
        one.clean_fields(exclude=["project", "colour", "merged_into"])


def _check_code(code: str, others: Sequence[EntityClass]) -> None:
    if not code or not code.isprintable():
        raise Refusal(_("A class needs a code, on one line."), field="code")
    if code == "O":
        raise Refusal(_("The code O means “no entity” in tagged files."), field="code")
    for other in others:
        if other.code == code:
            message = (
                _("%(code)s was merged into another class, and still stands for it in imports.")
                if other.merged_into_id
                else _("There is already a class %(code)s.")
            )
            raise Conflict(message % {"code": code}, "code-taken", field="code")


def _check_key(key: str, others: Sequence[EntityClass]) -> None:
    if key and key not in KEYS.values():
        message = _("A class's key is a letter from A to Z or a digit. The editor uses the rest.")
        raise Refusal(message, "reserved-key", field="key")
    for other in others:
        if key and other.key == key:
            message = _("The key %(key)s already belongs to %(code)s.")
            raise Conflict(message % {"key": key[-1], "code": other.code}, "key-taken", field="key")


def _clean_text(value: Any, field: str) -> str:
    if not isinstance(value, str) or "\0" in value:
        raise Refusal(_("“%(field)s” must be text.") % {"field": field}, field=field)
    return tidy_text(value)


def _clean_phrase(value: Any, field: str) -> str:
    phrase = " ".join(_clean_text(value, field).split())
    if len(phrase) > MAX_EXAMPLE_LENGTH:
        message = _("An example may hold %(limit)d characters.") % {"limit": MAX_EXAMPLE_LENGTH}
        raise Refusal(message, field=field)
    return phrase


def _checked_list(value: Any, field: str) -> list[Any]:
    if not isinstance(value, list) or len(value) > MAX_EXAMPLES:
        message = _("“%(field)s” must be a list of at most %(limit)d.")
        raise Refusal(message % {"field": field, "limit": MAX_EXAMPLES}, field=field)
    return value


def _clean_examples(value: Any, field: str) -> list[str]:
    return [_clean_phrase(phrase, field) for phrase in _checked_list(value, field)]


def _clean_counter_examples(value: Any, field: str) -> list[dict[str, str]]:
    entries = (
        one if isinstance(one, dict) else {"text": one} for one in _checked_list(value, field)
    )
    return [
        {part: _clean_phrase(entry.get(part, ""), field) for part in ("text", "why_en", "why_ar")}
        for entry in entries
    ]


LIST_CLEANERS: dict[str, Any] = {
    "examples": _clean_examples,
    "counter_examples": _clean_counter_examples,
}
