"""`wifaq archive`"""

from pathlib import Path

import click

from annotator.cli.site import open_site
from annotator.cli.transfers import ProgressLines
from ner_engine.formats.writer import replacing


@click.command()
@click.argument("slug")
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
def command(slug: str, file: Path) -> None:
    """Pack one project for another site, drafts and blind work included."""
    open_site()
    from annotator.exchange.archive.packing import write_archive
    from annotator.projects.access import find_project

    project = find_project(slug)
    with replacing(file) as out:
        summary = write_archive(project, out, None, ProgressLines("Packing"))
    click.echo(f"Archived documents: {summary['documents']}; layers: {summary['layers']}")
