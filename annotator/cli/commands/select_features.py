import json
from pathlib import Path
from typing import Any

import click

from annotator.cli import training
from annotator.cli.files import input_options
from annotator.cli.name_lists import name_list_option
from annotator.cli.options import INPUT, check_output, json_option
from ner_engine.learners.names import SELECTION_LEARNERS


@click.command()
@click.option(
    "--set",
    "sets",
    type=(str, INPUT, INPUT),
    multiple=True,
    required=True,
    metavar="NAME TRAIN DEV",
    help="One voter, named after its genre. May be repeated.",
)
@training.model_option
@click.option(
    "--learner",
    "learners",
    type=click.Choice(SELECTION_LEARNERS),
    multiple=True,
    default=SELECTION_LEARNERS[:2],
    show_default=True,
    help="A learner to try. May be repeated.",
)
@click.option(
    "--ways",
    type=click.IntRange(3, 4),
    default=4,
    show_default=True,
    help="With 4, a classifier has a tag for the other classes' entities.",
)
@training.window_option
@click.option(
    "--nested/--flat",
    default=None,
    help="Whether spans may nest. By default they may if those of the training data do.",
)
@training.seed_option
@json_option
@name_list_option
@input_options
def command(
    sets: tuple[tuple[str, Path, Path], ...], output: Path, as_json: bool, **options: Any
) -> None:
    """Choose the best features and learner for each class, and save the combined tagger."""
    from ner_engine.selection import tables
    from ner_engine.selection.material import DataSet
    from ner_engine.selection.selector import Selector

    own = ("learners", "ways", "window", "nested", "seed", "name_lists")
    settings = {name: options.pop(name) for name in own}
    check_output(output, [path for _, *paths in sets for path in paths])
    data = [
        DataSet(
            name.strip(),
            training.read_split(train, "train", **options),
            training.read_split(dev, "dev", **options),
        )
        for name, train, dev in sets
    ]
    for one in data:
        training.warn_of_repeats(one.train, one.dev, "dev")
    with training.progress_bar("Selecting") as progress:
        tagger = Selector.prepare(data, **settings).select(progress)
    tagger.save(output)

    details = tagger.about["details"]
    if as_json:
        click.echo(json.dumps(details))
        return
    conflicts = tables.conflicts_table(details["conflicts"], "dev")
    rankings = tables.ranking_tables(details).values()
    for table in (*rankings, tables.choices_table(details), conflicts):
        click.echo(f"{table.as_text()}\n")
    click.echo(f"Saved {output}: {len(tagger.labels)} classes, {details['trainings']:,} trainings.")
    click.echo(f"F1 on dev, which made the choices: {details['dev']['f1']:.4f}")
