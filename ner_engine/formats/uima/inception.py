"""The layout of an INCEpTION or WebAnno project export."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import PurePosixPath
from typing import Final

import orjson

from ner_engine.errors import InputError, Message
from ner_engine.formats.files.corpus_file import CorpusFile
from ner_engine.formats.files.source import Source
from ner_engine.formats.json.records import expect, objects
from ner_engine.formats.report import Report

_AS_IMPORTED: Final = "INITIAL_CAS"


def project_parts(
    manifest: Source, parts: list[CorpusFile], report: Report
) -> Iterator[CorpusFile]:
    """Choose the project's files to read, and group them by document."""
    root = manifest.name.rpartition("/")[0]
    curated, finished = _states(manifest)
    paths = {part: PurePosixPath(part.source.name.removeprefix(f"{root}/")).parts for part in parts}
    folders = {path[0] for path in paths.values()}
    if "annotation_ser" in folders and not folders & {"annotation", "curation"}:
        cause = Message(
            "the annotations are only Java objects; export the project again with UIMA CAS "
            "XMI (XML 1.0) as its secondary format"
        )
        raise InputError("format", cause, root)
    is_alone = len({person for _, person in finished}) == 1
    annotated = {
        path[1] for path in paths.values() if path[0] in ("annotation", "curation") and path[2:]
    }
    for part, path in paths.items():
        match path:
            case ["annotation" | "curation" as stage, name, first, *_]:
                if path[-1].lower() == "typesystem.xml":
                    continue
                # With XMI each person's file is a zip, and either name may be theirs.
                people = [PurePosixPath(file).stem for file in (first, path[-1])]
                person = next((who for who in people if (name, who) in finished), people[0])
                is_curation = stage == "curation"
                done = name in curated if is_curation else (name, person) in finished
                if not done and _AS_IMPORTED not in people:
                    report.note(
                        "unfinished",
                        Message("%(person)s has not finished %(name)s", person=person, name=name),
                        part.source.name,
                    )
                annotator = person if done and not is_curation else None
                yield replace(
                    part,
                    group=f"{root}/{name}",
                    id=name,
                    annotator=annotator,
                    finished=done,
                    is_alone=is_alone,
                )
            case ["source", name] if name not in annotated:
                yield replace(part, group=f"{root}/{name}", id=name, finished=False)


def _states(manifest: Source) -> tuple[set[str], set[tuple[str, str]]]:
    """The documents whose curation is finished, and each document and person who finished it."""
    try:
        project = expect(orjson.loads(manifest.text()), dict, Message("the project"))
        documents = objects(project.get("source_documents"), '"source_documents"')
        annotations = objects(project.get("annotation_documents"), '"annotation_documents"')
    except ValueError as error:
        detail = error.message if isinstance(error, InputError) else error
        raise manifest.error(
            "json", Message("the project's description is damaged: %(detail)s", detail=detail)
        ) from error
    return (
        {str(row.get("name")) for row in documents if row.get("state") == "CURATION_FINISHED"},
        {
            (str(row.get("name")), str(row.get("user")))
            for row in annotations
            if row.get("state") == "FINISHED"
        },
    )
