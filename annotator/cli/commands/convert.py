"""`wifaq convert`"""

from pathlib import Path
from typing import Any

import click

from annotator.cli.files import input_options, output_options, read_documents, write_documents
from ner_engine.tagging_scheme import SCHEMES

_SEPARATORS = {"tab": "\t", "space": " "}


@click.command()
@click.argument("inputs", metavar="INPUT...", nargs=-1, required=True)
@input_options
@output_options
@click.option(
    "--scheme",
    type=click.Choice(SCHEMES, case_sensitive=False),
    default="IOB2",
    show_default=True,
    help="The tag scheme of CoNLL and Hugging Face output.",
)
@click.option(
    "--separator",
    type=click.Choice(list(_SEPARATORS)),
    default="tab",
    show_default=True,
    help="What separates the columns of CoNLL output.",
)
@click.option(
    "--nested/--flat",
    default=None,
    help="Whether CoNLL output has further tags for nested spans. By default only a document "
    "that came with its own tokens does.",
)
@click.option("--widen", is_flag=True, help="Widen a span inside a token, instead of splitting it.")
def command(
    inputs: tuple[str, ...],
    output: Path | None,
    to: str | None,
    scheme: str,
    separator: str,
    nested: bool | None,
    widen: bool,
    **reading: Any,
) -> None:
    """Convert files, folders or zips from one format to another."""
    write_documents(
        read_documents(inputs, **reading),
        output,
        to,
        scheme=scheme,
        separator=_SEPARATORS[separator],
        nested=nested,
        widen=widen,
    )
