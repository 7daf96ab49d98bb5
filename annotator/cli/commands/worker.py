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
def command(training_processes: int) -> None:
    """Run the site's imports, exports and training."""
    open_site()
    from annotator.cli.serving import work
    from annotator.jobs.models import Queue

    work([Queue.SHORT, *[Queue.TRAINING] * training_processes])
