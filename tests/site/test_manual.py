"""The manual's commands run, and its links lead somewhere."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.servers import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def shell_blocks(page):
    return "".join(re.findall(r"```sh\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL))


def test_the_first_project_runs_as_written(empty_site):
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    done = subprocess.run(
        ["bash", "-e", "-c", shell_blocks(ROOT / "docs" / "first-project.md")],
        cwd=empty_site.folder,
        env=empty_site.env | {"PATH": path},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    tagged = json.loads(done.stdout.splitlines()[-1])
    found = {(tagged["text"][s["start"] : s["end"]], s["label"]) for s in tagged["spans"]}
    assert {("سالم", "PER"), ("القاهرة", "GPE")} <= found


@pytest.mark.parametrize(("target", "command"), [("demo", "wifaq demo"), ("run", "wifaq serve")])
def test_the_readmes_commands_start_the_site(target, command):
    assert f"make {target} " in shell_blocks(ROOT / "README.md")
    plan = subprocess.run(["make", "--dry-run", target], cwd=ROOT, capture_output=True, text=True)
    assert command in plan.stdout


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_to_a_file(page):
    prose = re.sub(r"`[^`]*`", "", page.read_text(encoding="utf-8"))
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text(encoding="utf-8")
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in readme] == []
