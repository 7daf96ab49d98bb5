"""`wifaq export`"""

from pathlib import Path
from typing import Any

import click

from annotator.cli.files import format_for, output_options, token_options, write_documents
from annotator.cli.site import open_site
from annotator.cli.transfers import ProgressLines, print_notes
from ner_engine.document import SPLITS
from ner_engine.formats.writer import replacing


@click.command()
@click.argument("slug")
@output_options
@click.option(
    "--layer",
    metavar="gold|annotator:NAME|all",
    default="gold",
    show_default=True,
    help="`all` is every document, with its gold and each annotator's own layer.",
)
@click.option("--split", type=click.Choice(SPLITS), help="Only this split.")
@token_options
def command(
    slug: str, output: Path | None, to: str | None, layer: str, split: str | None, **writing: Any
) -> None:
    """Export a project's documents. Work that is still blind is included."""
    open_site()
    from annotator.exchange.exporting import Export
    from annotator.exchange.notes import SITE_KINDS
    from annotator.projects.access import find_project
    from annotator.workflow.access import all_layers

    project, format = find_project(slug), format_for(output, to)
    progress = ProgressLines("Exporting")
    export = Export(project, all_layers(project), layer, split=split, progress=progress)
    if not export.needs_zip(format):
        write_documents(export.documents(), output, to, report=export.report, **writing)
        notes = [note for note in export.summary()["notes"] if note["kind"] in SITE_KINDS]
    elif output and output.suffix.lower() == ".zip":
        with replacing(output) as out:
            export.write(out, format, **writing)
        notes = export.summary()["notes"]
    else:
        raise click.UsageError(f"a {format} file holds one layer; for all, name a zip with -o")
    print_notes(notes, shown=3)
    summary = export.summary()
    click.echo(f"Exported documents: {summary['documents']}; spans: {summary['spans']}", err=True)
