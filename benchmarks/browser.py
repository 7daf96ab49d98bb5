"""Chromium on a tool's editor, timed by the page's own clock."""

import json
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Final

from playwright.sync_api import Browser, Page, sync_playwright

from benchmarks.peers.tool import Tool

# `painted()` resolves after the next frame has been drawn.
_PROBE: Final = """
const painted = () => new Promise((resolve) =>
  requestAnimationFrame(() => setTimeout(() => resolve(performance.now()))));

window.highlightsShown = new Promise((resolve) => {
  const observer = new MutationObserver(() => {
    if (!document.querySelector(HIGHLIGHT)) return;
    observer.disconnect();
    resolve(painted());
  });
  observer.observe(document, {childList: true, subtree: true});
  setTimeout(() => resolve(null), 60000);
});
"""


@contextmanager
def chromium() -> Iterator[Browser]:
    """It reaches nothing but loopback."""
    arguments = ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--no-proxy-server"]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=arguments)


def new_profile(browser: Browser, user: Tool, size: tuple[int, int], script: str = "") -> Page:
    """The browser's only page: signed in, with nothing in its cache."""
    for context in browser.contexts:
        context.close()
    url = str(user.http.base_url)
    context = browser.new_context(base_url=url, viewport={"width": size[0], "height": size[1]})
    context.add_cookies(
        [{"name": name, "value": value, "url": url} for name, value in user.http.cookies.items()]
    )
    context.add_init_script(_PROBE.replace("HIGHLIGHT", json.dumps(user.highlight)) + script)
    page = context.new_page()
    # This path makes Label Studio's server fetch from the internet. Playwright's own routing
    # would turn the cache off, and slow every request.
    network = context.new_cdp_session(page)
    network.send("Network.enable")
    network.send("Network.setBlockedURLs", {"urls": ["*/heidi-tips*"]})
    return page


def opening_time(page: Page, path: str) -> float:
    """Milliseconds from navigation until a frame shows a highlight."""
    page.goto(path, wait_until="commit")
    if (shown := page.evaluate("window.highlightsShown")) is None:
        raise TimeoutError(f"{path} showed no highlight")
    return shown
