"""Which files belong together: a text with its annotations, and several annotators' copies."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Final

from ner_engine.formats.inputs import PAIRS
from ner_engine.formats.report import Report
from ner_engine.formats.source import Source

# In a folder or zip, `annotators/NAME/...` is that person's version of what lies beside it.
ANNOTATORS_FOLDER: Final = "annotators"


@dataclass(frozen=True, slots=True)
class Part:
    """One file to read. The parts of a group are versions of the same documents."""

    source: Source
    format: str | None = None
    companion: Source | None = None
    group: str | None = None
    annotator: str | None = None  # in a group, None is the agreed version
    id: str | None = None
    # doccano lists a text in every member's file, whether or not they opened it.
    lists_unopened: bool = False
    finished: bool = True


def plan(sources: list[Source], format: str | None, report: Report) -> list[Part]:
    parts = list(_pair(sources, format))
    if len(parts) > 1:
        parts = _group_folders(parts)
    first = {part.group: index for index, part in reversed(list(enumerate(parts)))}
    order = sorted(
        enumerate(parts), key=lambda p: p[0] if p[1].group is None else first[p[1].group]
    )
    return [part for _, part in order]


def _pair(sources: list[Source], format: str | None) -> Iterator[Part]:
    by_name = {source.name: source for source in sources}
    parts = {
        source: Part(source, group="" if source.annotator else None, annotator=source.annotator)
        for source in sources
    }
    for name, (annotations, text) in PAIRS.items():
        for source in sources:
            if not source.name.endswith(annotations) or source not in parts:
                continue
            companion = by_name.get(source.name.removesuffix(annotations) + text)
            if format in (None, name):
                parts[source] = replace(parts[source], format=name, companion=companion)
                if companion:
                    parts.pop(companion, None)
            elif companion:
                del parts[source]
    yield from parts.values()


def _group_folders(parts: list[Part]) -> list[Part]:
    roots = {place[0] for part in parts if (place := _annotator_folder(part.source))}
    grouped = []
    for part in parts:
        source = part.source
        if part.group is None and not source.chosen:
            root, annotator = _annotator_folder(source) or (source.name.rpartition("/")[0], None)
            if root in roots:
                part = replace(part, group=root, annotator=annotator)
        grouped.append(part)
    return grouped


def _annotator_folder(source: Source) -> tuple[str, str] | None:
    parts = source.relative.parts
    if len(parts) < 3 or parts[-3] != ANNOTATORS_FOLDER:
        return None
    return source.name.rsplit("/", 3)[0], parts[-2]
