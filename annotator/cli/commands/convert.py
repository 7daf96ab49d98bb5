"""`wifaq convert`"""

from pathlib import Path
from typing import Any

import click

from annotator.cli.files import (
    input_options,
    output_options,
    read_documents,
    token_options,
    write_documents,
)


@click.command()
@click.argument("inputs", metavar="INPUT...", nargs=-1, required=True)
@input_options
@output_options
@token_options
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
    writing = {"scheme": scheme, "separator": separator, "nested": nested, "widen": widen}
    write_documents(read_documents(inputs, **reading), output, to, **writing)
