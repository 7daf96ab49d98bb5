"""`wifaq backup`"""

import os
from pathlib import Path
from typing import Any

import click

from annotator.cli.site import open_site
from annotator.cli.transfers import ProgressLines
from ner_engine.formats.writer import replacing


@click.command()
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
def command(file: Path) -> None:
    """Save the whole site to one file. People may keep working meanwhile."""
    open_site()
    from django.conf import settings

    from annotator.backup.saving import write_backup

    own = (settings.MEDIA_ROOT, settings.DATABASES["default"]["NAME"])
    if any(file.resolve().is_relative_to(path) for path in own):
        raise click.ClickException(f"{file} is among the site's own data. Name another place.")
    os.umask(0o077)  # it holds everyone's work, and their password hashes
    with replacing(file) as out:
        header = write_backup(out, ProgressLines("Saving files"))
        out.flush()
        if out.seekable():
            os.fsync(out.fileno())  # before it takes the place of an older backup
    click.echo(f"Saved {contents(header)}", err=True)


def contents(header: dict[str, Any]) -> str:
    tables = {"accounts": "accounts.user", "projects": "projects.project"}
    tables |= {"documents": "corpus.document", "layers": "workflow.layer"}
    counts = {name: header["tables"][label]["rows"] for name, label in tables.items()}
    counts["files"] = len(header["files"])
    return "; ".join(f"{name}: {count}" for name, count in counts.items())
