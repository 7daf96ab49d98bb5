import socket

import click

from annotator.cli.site import open_site


@click.command()
@click.option(
    "--training-processes",
    type=click.IntRange(0, 64),
    default=1,
    show_default=True,
    help="How many training jobs may run at once.",
)
@click.option("--check", is_flag=True, help="Only check that this machine has a live worker.")
def command(training_processes: int, check: bool) -> None:
    """Run the site's imports, exports and training."""
    open_site(migrate=not check)
    from annotator.cli.serving import work
    from annotator.jobs.models import Queue
    from annotator.jobs.queries import live_workers

    if not check:
        work([Queue.SHORT, *[Queue.TRAINING] * training_processes])
    elif not live_workers().filter(name__endswith=f"@{socket.gethostname()}").exists():
        raise click.ClickException("No worker of this site is running on this machine.")
