import re
import signal

import httpx
import pytest
from django.urls import reverse

from annotator.demo.home import demo_home
from tests.commands import wifaq
from tests.servers import PATIENCE, Site, running

pytestmark = pytest.mark.slow

SIGN_IN = re.compile(r"^  ([a-z]+) +([0-9a-f-]{14}|\(changed\)) ", re.MULTILINE)


@pytest.fixture
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("WIFAQ_DEMO_HOME", str(tmp_path / "demo"))
    return tmp_path / "demo"


def post(client, name, *arguments, **form):
    form["csrfmiddlewaretoken"] = client.cookies["csrftoken"]
    return client.post(reverse(name, args=arguments), data=form)


def test_the_demo_serves_a_home_of_its_own_and_keeps_it_between_runs(tmp_path):
    real_home, real_database = tmp_path / "real", tmp_path / "real.sqlite3"
    with running(Site(real_home, tmp_path, f"sqlite:///{real_database}")) as site:
        server = site.serve(command="demo", REDIS_URL="not an address")
        passwords = dict(SIGN_IN.findall(server.output))
        assert len(set(passwords.values())) == 6
        assert "Wifaq is at http://127.0.0.1:" in server.output
        assert "model-labelled" in server.output
        with httpx.Client(base_url=server.url, trust_env=False, timeout=PATIENCE) as client:
            client.get(reverse("sign-in"))
            post(client, "sign-in", username="layla", password=passwords["layla"])
            editor = post(client, "next", "demo").headers["location"]
            assert "annotate" in editor
            new = "a password of her own"
            old = passwords["layla"]
            change = {"old_password": old, "new_password1": new, "new_password2": new}
            post(client, "account", action="password", **change)
        server.popen.send_signal(signal.SIGINT)
        assert server.popen.wait(PATIENCE) == 0

        again = site.serve(command="demo")
        assert dict(SIGN_IN.findall(again.output)) == passwords | {"layla": "(changed)"}
    assert not real_home.exists()
    assert not real_database.exists()


def test_fresh_empties_the_home_and_follows_no_link(home, tmp_path):
    (tmp_path / "elsewhere").mkdir()
    (tmp_path / "elsewhere/notes.txt").write_text("mine")
    with demo_home(fresh=False):
        (home / "files").mkdir()
        (home / "files/model").write_text("weights")
        (home / "link").symlink_to(tmp_path / "elsewhere")
    with demo_home(fresh=True):
        assert [path.name for path in home.iterdir()] == ["wifaq-demo"]
    assert (tmp_path / "elsewhere/notes.txt").read_text() == "mine"


def refusal_of_fresh():
    result = wifaq("demo", "--fresh")
    assert result.exit_code == 1
    return result.output


def test_it_leaves_alone_a_folder_that_is_not_a_demo(home):
    home.mkdir()
    (home / "wifaq.sqlite3").write_text("real work")
    assert "a folder of its own" in refusal_of_fresh()
    assert (home / "wifaq.sqlite3").read_text() == "real work"


def test_it_never_uses_the_real_sites_home(home, monkeypatch):
    monkeypatch.setenv("WIFAQ_HOME", str(home))
    assert "a folder of its own" in refusal_of_fresh()
    assert not home.exists()


def test_it_does_not_erase_a_running_demo(home):
    with demo_home(fresh=False):
        (home / "wifaq.sqlite3").write_text("in use")
        assert "already running" in refusal_of_fresh()
        assert (home / "wifaq.sqlite3").exists()
