"""`wifaq unarchive`"""

import click

from annotator.cli.site import open_site
from annotator.cli.transfers import ProgressLines, people_option


@click.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False))
@click.option("--slug", help="The new project's short name. By default, the one that it had.")
@people_option("Give a person in the archive this account, instead of a new one.")
def command(file: str, slug: str | None, people: dict[str, str]) -> None:
    """Make a new project from a project archive."""
    open_site()
    from annotator.exchange.archive.unpacking import read_archive

    progress = ProgressLines("Unpacking")
    outcome = read_archive(file, file, slug=slug, people=people, progress=progress)
    click.echo(f"Created the project {outcome['slug']}. Documents: {outcome['documents']}")
    for account in outcome["accounts"]:
        click.echo(f"New account with no password: {account['username']}, for {account['was']}")
