"""Runs axe-core (4.14.1 from npm, MPL-2.0, in vendor/) on a Playwright page."""

from pathlib import Path

SOURCE = Path(__file__).parent / "vendor" / "axe-core" / "axe.min.js"


def serious_faults(page):
    """One line for each element with a serious or critical fault."""
    page.evaluate(SOURCE.read_text(encoding="utf-8"))  # a script tag would break the page's CSP
    results = page.evaluate("axe.run({resultTypes: ['violations'], preload: false})")
    return [
        f"{violation['id']}: {node['html'][:200]} ({node['failureSummary']})"
        for violation in results["violations"]
        for node in violation["nodes"]
        if node["impact"] in ("serious", "critical")
    ]
