"""`wifaq serve` and `wifaq user`, as real processes."""

import os
import re
import signal
import socket
import stat
import subprocess
import sys

import httpx
import pytest
from django.urls import reverse

from annotator.accounts.models import ApiToken
from annotator.accounts.services import create_user
from annotator.accounts.tokens import create_token
from tests.commands import wifaq
from tests.servers import PATIENCE, ROOT, Site, answers, session_cookie, wait_until
from tests.site.remote import PASSWORD

pytestmark = pytest.mark.slow

ALONE = ("--no-worker", "--web-processes", 1)


def living_processes():
    """Each process's parent, by id."""
    table = subprocess.check_output(["ps", "-A", "-o", "pid=,ppid=,stat="], text=True)
    rows = (row.split() for row in table.splitlines())
    return {int(pid): int(parent) for pid, parent, state in rows if not state.startswith("Z")}


def descendants(pid):
    parents, family = living_processes(), {pid}
    while children := {child for child in parents if parents[child] in family} - family:
        family |= children
    return family - {pid}


def test_an_empty_folder_becomes_a_private_site_with_a_link_for_its_first_admin(tmp_path):
    site = Site(tmp_path / "new" / "home", tmp_path)
    server = site.serve()
    try:
        link = re.search(rf"{server.url}/first-admin/\S+", server.output)[0]
        assert httpx.get(link, trust_env=False).status_code == 200
        assert site.run("user", "add", "huda", "--admin", stdin=PASSWORD).returncode == 0
        assert httpx.get(link, trust_env=False).status_code == 404
    finally:
        server.stop()
    for path in (site.home, site.home / "secret-key", site.home / "wifaq.sqlite3"):
        assert stat.S_IMODE(path.stat().st_mode) & 0o077 == 0
    assert "WARNING" not in server.output


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_no_process_outlives_the_server(empty_site, number):
    server = empty_site.serve()
    wait_until(lambda: len(descendants(server.pid)) >= 5, "the web server and both workers")
    family = descendants(server.pid)

    server.popen.send_signal(number)

    assert server.popen.wait(PATIENCE) == (-number if number == signal.SIGKILL else 0)
    wait_until(lambda: not family & living_processes().keys(), "every process to end")
    assert "Traceback" not in server.output


def test_a_web_server_that_dies_is_replaced(empty_site):
    server = empty_site.serve("--no-worker")
    family = descendants(server.pid)
    for pid in sorted(family):
        os.kill(pid, signal.SIGKILL)
    assert answers(f"{server.url}/healthz")
    assert not family & descendants(server.pid)


def test_a_taken_port_or_a_wrong_setting_gets_one_line(empty_site):
    with socket.create_server(("127.0.0.1", 0)) as other:
        taken = empty_site.run("serve", "--port", other.getsockname()[1])
    wrong = empty_site.run("serve", WIFAQ_PUBLIC_URL="localhost/wifaq")
    for result, cause in [(taken, "--port"), (wrong, "WIFAQ_PUBLIC_URL")]:
        (line,) = result.stderr.splitlines()
        assert result.returncode == 1
        assert cause in line


def test_an_argument_that_is_not_utf_8_gets_one_line(db):
    result = wifaq("project", "add", "news", "--name", os.fsdecode("أمل".encode("cp1256")))
    assert result.exit_code == 2
    assert r"\xc3\xe3\xe1 is not UTF-8" in result.stderr


@pytest.mark.parametrize(("listen", "status"), [("0.0.0.0:8000", 200), ("127.0.0.1:9000", 400)])
def test_a_container_answers_to_any_name_only_if_its_port_is_open_to_others(
    empty_site, listen, status
):
    server = empty_site.serve(*ALONE, WIFAQ_LISTEN=listen, WIFAQ_ALLOWED_HOSTS="")
    answer = httpx.get(
        f"{server.url}/sign-in/", headers={"Host": "lab:8000"}, trust_env=False, timeout=PATIENCE
    )
    assert answer.status_code == status


def test_a_chunked_body_is_read_up_to_the_limit(site):
    server = site.serve(*ALONE, WIFAQ_MAX_UPLOAD_MB="1")
    token = create_token(create_user("root", admin=True), "a script")[1]
    headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}
    with httpx.Client(headers=headers, trust_env=False, timeout=PATIENCE) as client:
        small, large = (
            client.post(
                server.url + reverse("api:tokens"), content=iter([b'{"name": "n"', space, b"}"])
            )
            for space in (b" ", b" " * 2**20)
        )
    assert small.request.headers["Transfer-Encoding"] == "chunked"
    assert (small.status_code, ApiToken.objects.latest("pk").name) == (201, "n")
    assert (large.status_code, large.json()["code"]) == (413, "too-large")


def test_users_are_added_with_a_password_from_standard_input(site, django_user_model):
    assert site.run("user", "add", "سالم", "--admin", stdin=f"{PASSWORD}\r\n").returncode == 0
    again = site.run("user", "add", "سالم", stdin=PASSWORD)
    user = django_user_model.objects.get()
    assert user.is_superuser
    assert user.check_password(PASSWORD)
    assert (again.returncode, again.stderr) == (1, "Error: There is already a user called سالم.\n")


@pytest.mark.parametrize("kept_prefix", ["/wifaq", ""])
def test_one_setting_serves_behind_a_tls_proxy_under_a_sub_path(empty_site, kept_prefix):
    """Sends what a proxy would pass on: plain HTTP, with or without the sub-path."""
    origin = "https://localhost:8443"
    empty_site.run("user", "add", "huda", "--admin", stdin=PASSWORD)
    server = empty_site.serve("--no-worker", WIFAQ_PUBLIC_URL=f"{origin}/wifaq/")
    cookies = {}

    def send(method, public_path, origin=origin, **body):
        assert public_path.startswith("/wifaq/")
        headers = {
            "Origin": origin,
            "Cookie": "; ".join(f"{name}={value}" for name, value in cookies.items()),
            "X-CSRFToken": cookies.get("csrftoken", ""),
        }
        url = server.url + kept_prefix + public_path.removeprefix("/wifaq")
        answer = httpx.request(method, url, headers=headers, trust_env=False, **body)
        for cookie in answer.cookies.jar:
            assert (cookie.secure, cookie.path) == (True, "/wifaq/")
            cookies[cookie.name] = cookie.value
        return answer

    sign_in = send("GET", "/wifaq/").headers["Location"]
    assets = re.findall(r'(?:href|src)="([^"#]+)"', send("GET", sign_in).text)
    assert any(asset.endswith(".css") for asset in assets)
    assert all(send("GET", asset).status_code < 400 for asset in assets)
    signed_in = send("POST", sign_in, data={"username": "huda", "password": PASSWORD})
    assert signed_in.headers["Location"] == "/wifaq/"
    assert send("POST", "/wifaq/api/me/tokens/", json={"name": "a"}).status_code == 201
    mismatch = send("POST", "/wifaq/api/me/tokens/", "https://localhost:9", json={"name": "a"})
    assert "WIFAQ_PUBLIC_URL" in mismatch.json()["message"]


def python(site, *arguments, **env):
    argv = [sys.executable, *arguments]
    return subprocess.run(argv, env=site.env | env, capture_output=True, text=True, cwd=ROOT)


def test_djangos_deployment_checks_pass_behind_tls(empty_site, postgres):
    checks = ["check", "--deploy", "--fail-level", "WARNING"]
    own_settings = ["--settings", "annotator.settings"]
    team = {"WIFAQ_PUBLIC_URL": "https://localhost", "DATABASE_URL": postgres.url}
    empty_site.env.pop("DJANGO_ALLOW_ASYNC_UNSAFE", None)  # set for Playwright
    result = python(empty_site, "manage.py", *checks, *own_settings, **team)
    assert result.returncode == 0, result.stderr


def test_web_processes_load_no_machine_learning(empty_site):
    script = """if True:
        import sys
        from annotator.cli.site import open_site
        open_site()
        from annotator.cli.serving import webserver
        from annotator.jobs.registry import registry
        webserver.load_application(), registry()
        print(sorted({"numba", "openai", "sklearn", "torch"} & sys.modules.keys()))"""
    result = python(empty_site, "-c", script)
    assert result.stdout == "[]\n", result.stderr


def test_a_browser_refuses_inline_scripts(live_server, chromium):
    user = create_user("huda", display_name="هدى", admin=True)
    with chromium.new_context(base_url=live_server.url) as context:
        cookie = {"name": "wifaq_session", "value": session_cookie(user), "url": live_server.url}
        context.add_cookies([cookie])
        page = context.new_page()
        page.goto("/account/")
        assert "هدى" in page.content()
        with pytest.raises(Exception, match="Content Security Policy"):
            page.add_script_tag(content="document.title = 'ran'")
        assert page.title() != "ran"
