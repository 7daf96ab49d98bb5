"""The `wifaq` command, run inside the test's own process."""

import json

from click.testing import CliRunner

from annotator.cli.main import main


def wifaq(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


def json_of(*arguments):
    """What a command that must succeed prints with --json."""
    result = wifaq(*arguments, "--json")
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout)
