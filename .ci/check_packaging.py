"""Installs Wifaq as a user would, from a wheel and from git, and runs its demo somewhere else."""

import os
import re
import signal
import socket
import subprocess
import sys
import tempfile
import time
import venv
from pathlib import Path

import httpx

ROOT = Path(__file__).resolve().parents[1]
SECONDS_TO_START = 300
CONTENT_TYPES = {".css": "text/css", ".js": "text/javascript"}


def require(condition: object, failure: str) -> None:
    if not condition:
        sys.exit(f"Packaging: {failure}")


def build_wheel(folder: Path) -> Path:
    """Plain `build` goes through the sdist, so a file that either leaves out is missed."""
    subprocess.run([sys.executable, "-m", "build", "--quiet", "--outdir", folder, ROOT], check=True)
    return next(folder.glob("*.whl"))


def install(requirement: str, environment: Path) -> Path:
    venv.create(environment, with_pip=True)
    options = ["--quiet", "--disable-pip-version-check"]
    subprocess.run([environment / "bin" / "pip", "install", *options, requirement], check=True)
    return environment / "bin" / "wifaq"


def tracked(folder: str) -> list[Path]:
    listing = subprocess.check_output(["git", "ls-files", folder], cwd=ROOT, text=True)
    return [Path(name) for name in listing.splitlines()]


def check_files(environment: Path) -> None:
    (packages,) = environment.glob("lib/python*/site-packages")
    expected = [*tracked("annotator"), *tracked("ner_engine")]
    expected += ["annotator" / path for path in tracked("templates")]
    absent = [str(path) for path in expected if not (packages / path).is_file()]
    require(not absent, f"not installed: {', '.join(absent)}")


def wait_for_health(demo: subprocess.Popen[bytes], client: httpx.Client) -> None:
    deadline = time.monotonic() + SECONDS_TO_START
    while demo.poll() is None and time.monotonic() < deadline:
        try:
            client.get("/healthz").raise_for_status()
        except httpx.TransportError:
            time.sleep(0.25)
        else:
            return
    require(False, "the demo did not start")


def check_assets(client: httpx.Client) -> None:
    page = client.get("/", follow_redirects=True).raise_for_status()
    linked = re.findall(r'(?:href|src)="(/static/[^"]+)"', page.text)
    require(any(url.endswith(".css") for url in linked), "the first page links no style sheet")
    versioned = Path(*Path(linked[0]).parts[:3])  # /static/VERSION
    shipped = (str(versioned / path.relative_to("static")) for path in tracked("static"))
    for url in [*linked, *shipped]:
        answer = client.get(url)
        require(answer.status_code == 200, f"{url} answered {answer.status_code}")
        content_type = answer.headers["Content-Type"]
        expected = CONTENT_TYPES.get(Path(url).suffix, "")
        require(content_type.startswith(expected), f"{url} came as {content_type}")


def check_arabic(client: httpx.Client) -> None:
    arabic = {"Accept-Language": "ar"}
    page = client.get("/", headers=arabic, follow_redirects=True).text
    require("الانتقال إلى المحتوى" in page, "the pages' translations are missing")
    scripts = client.get("/catalogue.js", headers=arabic).text
    require("The server cannot be reached." in scripts, "the scripts' translations are missing")


def check_demo(wifaq: Path, folder: Path) -> None:
    empty, home = folder / "empty", folder / "user"
    empty.mkdir()
    home.mkdir()
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    env = {"PATH": os.defpath, "HOME": str(home), "LANG": "C.UTF-8"}
    with (
        subprocess.Popen([wifaq, "demo", "--port", str(port)], cwd=empty, env=env) as demo,
        httpx.Client(base_url=f"http://127.0.0.1:{port}", trust_env=False, timeout=60) as client,
    ):
        try:
            wait_for_health(demo, client)
            check_assets(client)
            check_arabic(client)
        finally:
            demo.send_signal(signal.SIGINT)
    require(demo.returncode == 0, f"Ctrl-C ended the demo with status {demo.returncode}")
    require(not any(empty.iterdir()), "the demo left files in the working folder")


def main() -> None:
    with tempfile.TemporaryDirectory(prefix="wifaq-packaging-") as scratch:
        wheel = build_wheel(Path(scratch))
        for name, requirement in {"wheel": str(wheel), "git": f"git+{ROOT.as_uri()}"}.items():
            folder = Path(scratch, name)
            wifaq = install(requirement, folder / "venv")
            check_files(folder / "venv")
            check_demo(wifaq, folder)
            print(f"The {name} install runs the demo, with its assets and in Arabic.", flush=True)


if __name__ == "__main__":
    main()
