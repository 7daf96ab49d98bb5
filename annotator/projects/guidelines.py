"""Versions of the guidelines: writing one, and saying what changed between two."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from difflib import SequenceMatcher
from typing import Any

from django.utils.translation import gettext as _

from annotator.accounts.models import User
from annotator.errors import Conflict, Refusal
from annotator.projects.locking import changing
from annotator.projects.models import EntityClass, Guideline, Membership, Project
from annotator.projects.queries import MEANING, class_values, current_guideline
from annotator.projects.tagset import Tagset

MAX_TEXT = 100_000
MAX_WORDS_COMPARED = 1000  # comparing is quadratic; a longer passage is shown replaced whole


def _snapshot(project: Project) -> list[dict[str, Any]]:
    return [
        {"id": one.pk, "merged_into": one.merged_into_id, **class_values(one)}
        for one in project.classes.all()
    ]


def write_first_version(project: Project, content: dict[str, Any], author: User | None) -> None:
    project.guidelines.create(
        version=1,
        text_en=content.get("guideline_en", ""),
        text_ar=content.get("guideline_ar", ""),
        classes=_snapshot(project),
        author=author,
    )


def record_version(
    project: Project, author: User | None, affected: Iterable[int], summary: str = "", **texts: str
) -> Guideline:
    """Call it inside `changing(project)`, once the classes stand as they should."""
    latest = current_guideline(project)
    guideline = project.guidelines.create(
        version=latest.version + 1,
        classes=_snapshot(project),
        summary=summary.strip(),
        affected=sorted(set(affected)),
        author=author,
        **{"text_en": latest.text_en, "text_ar": latest.text_ar, **texts},
    )
    project.guideline_version = guideline.version
    project.save(update_fields=["guideline_version"])
    # Many start work without saying that they have read them, and need to see changes too.
    silent = project.memberships.filter(guideline_seen=0, user__last_login__isnull=False)
    silent.update(guideline_seen=latest.version)
    up_to_date = project.memberships.filter(user=author, guideline_seen=latest.version)
    up_to_date.update(guideline_seen=guideline.version)  # no need to tell the author
    return guideline


def revise_guidelines(
    project: Project,
    author: User,
    *,
    version: int,
    text_en: str,
    text_ar: str,
    summary: str,
    affected: Iterable[int | str] = (),
) -> Guideline:
    """`version` is the one that the author started from."""
    texts = {"text_en": tidy_text(text_en), "text_ar": tidy_text(text_ar)}
    if max(len(summary), *map(len, texts.values())) > MAX_TEXT:
        raise Refusal(_("A text may hold %(limit)d characters.") % {"limit": MAX_TEXT})
    if not summary.strip():
        raise Refusal(_("Say what changed, and why."), field="summary")
    with changing(project):
        latest = current_guideline(project)
        started_from = project.guidelines.filter(
            version=version, text_en=latest.text_en, text_ar=latest.text_ar
        )
        if not started_from.exists():
            message = _("Someone changed the guidelines meanwhile. Read version %(version)d first.")
            raise Conflict(message % {"version": latest.version}, "stale")
        class_ids = map(Tagset.of(project.pk).resolve, affected)
        return record_version(project, author, class_ids, summary, **texts)


def tidy_text(text: str) -> str:
    """Browsers send line ends as CRLF, which would make an untouched text look changed."""
    return text.replace("\r\n", "\n").strip()


def mark_read(member: Membership, version: int) -> None:
    seen = min(version, member.project.guideline_version)
    behind = member.project.memberships.filter(user=member.user, guideline_seen__lt=seen)
    behind.update(guideline_seen=seen)


@dataclass(frozen=True)
class Rewording:
    heading: str
    pieces: list[tuple[str, str]]  # ("same", "old" or "new", the words)

    @property
    def words(self) -> str:
        return "".join(words for _kind, words in self.pieces)


@dataclass(frozen=True)
class Change:
    """What happened to one class, or with no code to the general text."""

    code: str
    kind: str  # added, removed, merged or reworded
    rewordings: tuple[Rewording, ...] = ()
    into: str = ""


def changes_in(guideline: Guideline) -> list[Change]:
    earlier = guideline.project.guidelines.filter(version=guideline.version - 1).first()
    return changes_between(earlier, guideline) if earlier else []


def changes_between(old: Guideline, new: Guideline) -> list[Change]:
    general = (
        *_rewordings(_("English"), old.text_en, new.text_en),
        *_rewordings(_("Arabic"), old.text_ar, new.text_ar),
    )
    changes = [Change("", "reworded", general)] if general else []
    before = {one["id"]: one for one in old.classes if not one["merged_into"]}
    after = {one["id"]: one for one in new.classes}
    for class_id, was in before.items():
        now = after.get(class_id)
        if now is None:
            changes.append(Change(was["code"], "removed"))
        elif now["merged_into"]:
            changes.append(Change(was["code"], "merged", into=after[now["merged_into"]]["code"]))
        elif rewordings := _class_rewordings(was, now):
            changes.append(Change(now["code"], "reworded", rewordings))
    added = [one for one in new.classes if one["id"] not in before and not one["merged_into"]]
    return changes + [Change(one["code"], "added") for one in added]


def _class_rewordings(was: dict[str, Any], now: dict[str, Any]) -> tuple[Rewording, ...]:
    headings = {field.name: str(field.verbose_name) for field in EntityClass._meta.fields}
    headings |= {"examples": _("examples"), "counter_examples": _("counter-examples")}
    return tuple(
        rewording
        for field in MEANING
        for rewording in _rewordings(headings[field], as_text(was[field]), as_text(now[field]))
    )


def as_text(value: Any) -> str:
    if isinstance(value, list):
        return "\n".join(map(as_text, value))
    if isinstance(value, dict):
        return " | ".join(value[part] for part in ("text", "why_en", "why_ar") if value.get(part))
    return value


def _rewordings(heading: str, old: str, new: str) -> list[Rewording]:
    """Only the lines that differ, compared word by word."""
    old_lines, new_lines = old.splitlines(), new.splitlines()
    return [
        Rewording(heading, _compare("\n".join(old_lines[a:b]), "\n".join(new_lines[c:d])))
        for tag, a, b, c, d in SequenceMatcher(None, old_lines, new_lines).get_opcodes()
        if tag != "equal"
    ]


def _compare(old: str, new: str) -> list[tuple[str, str]]:
    old_words, new_words = (re.findall(r"\S+\s*", f"{text.strip()} ") for text in (old, new))
    if max(len(old_words), len(new_words)) > MAX_WORDS_COMPARED:
        return [("old", old), ("new", new)]
    pieces = []
    for tag, a, b, c, d in SequenceMatcher(None, old_words, new_words, False).get_opcodes():
        if tag == "equal":
            pieces.append(("same", "".join(old_words[a:b])))
        else:
            pieces += [("old", "".join(old_words[a:b])), ("new", "".join(new_words[c:d]))]
    return [(kind, words) for kind, words in pieces if words]
