"""The options and the reporting that all commands on corpus files share."""

import os
import sys
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any, Final, TypeVar

import click

from annotator.cli.options import INPUT_FILE
from ner_engine import formats
from ner_engine.document import Document
from ner_engine.formats.common.offsets import UNITS
from ner_engine.formats.files.inputs import Paths
from ner_engine.formats.registry import READABLE, WRITABLE
from ner_engine.tagging_scheme import SCHEMES

Command = TypeVar("Command", bound=Callable[..., Any])

_SEPARATORS: Final = {"tab": "\t", "space": " "}
_BY_SUFFIX: Final = {
    ".conll": "conll",
    ".iob": "conll",
    ".bio": "conll",
    ".csv": "csv",
    ".xlsx": "xlsx",
    ".xmi": "xmi",
    ".spacy": "spacy",
}


def read_map(_context: click.Context, _option: click.Parameter, path: Path | None) -> Any:
    return formats.read_label_map(path) if path else None


def _fields(_context: click.Context, _option: click.Parameter, given: tuple[str, ...]) -> Any:
    pairs = [choice.rpartition("=") for choice in given]
    if any(not name or role not in formats.ROLES for name, _, role in pairs):
        raise click.BadParameter(
            f"give NAME=ROLE, with one of the roles {', '.join(formats.ROLES)}"
        )
    return {name: role for name, _, role in pairs}


def with_options(command: Command, *options: Callable[[Command], Command]) -> Command:
    for option in reversed(options):
        command = option(command)
    return command


def input_options(command: Command) -> Command:
    """Adds keywords of `formats.read`. Take them as `**reading` and pass them on."""
    return with_options(
        command,
        click.option(
            "--from",
            "format",
            type=click.Choice(READABLE),
            help="The input's format. By default it is recognised from the content.",
        ),
        click.option("--encoding", metavar="NAME", help="The input's encoding, such as cp1256."),
        click.option(
            "--map",
            "label_map",
            type=INPUT_FILE,
            callback=read_map,
            help="Rows of old<TAB>new labels or tags. A new label of O drops the span.",
        ),
        click.option(
            "--field",
            "fields",
            metavar="NAME=ROLE",
            multiple=True,
            callback=_fields,
            help=f"What a column, key or layer holds: {', '.join(formats.ROLES)}.",
        ),
        click.option("--skip-bad", is_flag=True, help="List bad records and go on without them."),
        click.option(
            "--offsets", type=click.Choice(UNITS), help="What a doccano file's offsets count."
        ),
        click.option(
            "--annotator",
            metavar="NAME",
            help="Take this person's layer from an export; `any` takes each text's only one.",
        ),
    )


def subtype_options(command: Command) -> Command:
    """Adds the keywords of `formats.read` that move a subtype out of a label."""
    return with_options(
        command,
        click.option(
            "--split-labels", is_flag=True, help="Read GPE-Town as GPE with the subtype Town."
        ),
        click.option(
            "--subtype-map",
            type=INPUT_FILE,
            callback=read_map,
            help="Rows of label<TAB>class. Each such label becomes a subtype of its class.",
        ),
    )


join_option = click.option(
    "--join-labels",
    type=click.Choice(list(formats.JOINS)),
    help="Write subtypes in the labels: after the class, as in GPE-Town, or alone.",
)


def _output_path(_context: click.Context, _option: click.Parameter, given: str | None) -> Any:
    """Make the folder that a final slash asks for, since a Path forgets the slash."""
    if given and given.endswith(("/", os.sep)):
        Path(given).mkdir(parents=True, exist_ok=True)
    return Path(given) if given else None


def output_options(command: Command) -> Command:
    """Adds the parameters `output` and `to`."""
    return with_options(
        command,
        click.option(
            "-o",
            "--output",
            type=click.Path(allow_dash=True),
            callback=_output_path,
            help="A file, a folder or a zip. By default, standard output.",
        ),
        click.option(
            "--to",
            type=click.Choice(WRITABLE),
            help="The output's format. By default the one that its suffix names, or else jsonl.",
        ),
    )


def token_options(command: Command) -> Command:
    """Adds the keywords of `formats.write` that concern token formats."""
    return with_options(
        command,
        click.option(
            "--scheme",
            type=click.Choice(SCHEMES, case_sensitive=False),
            default="IOB2",
            show_default=True,
            help="The tag scheme of CoNLL and Hugging Face output.",
        ),
        click.option(
            "--separator",
            type=click.Choice(list(_SEPARATORS)),
            default="tab",
            callback=lambda _context, _option, name: _SEPARATORS[name],
            show_default=True,
            help="What separates the columns of CoNLL output.",
        ),
        click.option(
            "--nested/--flat",
            default=None,
            help="Whether CoNLL output has further tags for nested spans. By default only a "
            "document that came with its own tokens does.",
        ),
        click.option(
            "--widen", is_flag=True, help="Widen a span inside a token, instead of splitting it."
        ),
    )


def format_for(output: Path | None, to: str | None) -> str:
    return to or _BY_SUFFIX.get(Path(output or "").suffix.lower(), "jsonl")


def print_report(report: formats.Report) -> None:
    for line in report.lines():
        click.echo(line, err=True)


def read_documents(paths: Paths, **reading: Any) -> Iterator[Document]:
    """Stream the documents, then say on standard error what was changed or left out."""
    report = reading.pop("report", None) or formats.Report()
    yield from formats.read(paths, report=report, **reading)
    print_report(report)


def write_documents(
    documents: Iterable[Document], output: Path | None, to: str | None, **writing: Any
) -> formats.Report:
    """Write to `output` or standard output, and say on standard error what was lost."""
    if output is None or str(output) == "-":
        if to in ("xlsx", "spacy") and sys.stdout.isatty():
            raise click.UsageError(f"{to} is not text; name a file with -o")
        report = formats.write(documents, sys.stdout.buffer, to or "jsonl", bare=True, **writing)
        sys.stdout.buffer.flush()
    else:
        report = formats.write(documents, output, format_for(output, to), **writing)
    print_report(report)
    return report
