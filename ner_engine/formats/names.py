"""A list of names: a text file with one to a line."""

from pathlib import Path

from ner_engine.formats.inputs import Input
from ner_engine.formats.reader import read


def read_name_list(file: Path | Input) -> list[str]:
    lines = (line for one in read([file], format="text") for line in one.text.split("\n"))
    return list(filter(None, map(str.strip, lines)))
