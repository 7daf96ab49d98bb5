"""A team's server as plain processes: the compose file's commands, and workers far apart."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path
from urllib.parse import urlsplit

import boto3
import pytest
import yaml
from django.urls import reverse

from annotator.demo.news_items import read_news_items
from benchmarks.services import Postgres, Redis, free_port
from tests.servers import ROOT, Process, Site, answers, running, service, wait_until
from tests.site.remote import PASSWORD, api, finished

SERVICES = yaml.safe_load((ROOT / "docker-compose.yml").read_text())["services"]
GOLD = [
    {
        "text": item.text,
        "spans": [{"start": one.start, "end": one.end, "label": one.label} for one in item.spans],
        "split": split,
    }
    for item, split in zip(read_news_items(), ["train"] * 6 + ["dev"] * 2, strict=False)
]


def first_admins_token(site):
    site.output("user", "add", "huda", "--admin", stdin=PASSWORD)
    return site.output("user", "token", "huda").strip()


def import_gold(client):
    client.post(reverse("api:projects"), json={"slug": "news", "name": "أخبار"})
    files = {"files": ("gold.jsonl", "\n".join(map(json.dumps, GOLD)))}
    finished(client, client.post(reverse("api:imports", args=["news"]), files=files).json()["job"])


def exported_texts(client):
    job = finished(client, client.post(reverse("api:exports", args=["news"]), json={}).json())
    lines = client.get(reverse("api:export-file", args=["news", job["id"]])).text.splitlines()
    return [json.loads(line)["text"] for line in lines]


class Stack(Site):
    """Does what the compose file says, with every host on loopback and every port a free one."""

    def __init__(self, folder, postgres):
        super().__init__(folder / "data", folder)
        database = urlsplit(postgres.url)
        self.ports = {"5432": database.port, "6379": free_port(), "8000": free_port()}
        self.url = f"http://127.0.0.1:{self.ports['8000']}"
        self._variables = {"POSTGRES_PASSWORD": database.password}
        programs = [Path(sys.executable).parent, Postgres.find().parent, self.env["PATH"]]
        self.env["PATH"] = os.pathsep.join(map(str, programs))
        self.env |= {
            name: self._here(text) for name, text in SERVICES["web"]["environment"].items()
        }
        owner = SERVICES["postgres"]["environment"]["POSTGRES_USER"]  # as the image would
        self.call(["createdb", "--maintenance-db", postgres.url, owner]).check_returncode()

    def _here(self, text):
        text = re.sub(r"0\.0\.0\.0|(?<=[@/])(postgres|redis)(?=:\d)", "127.0.0.1", text)
        text = re.sub("|".join(self.ports), lambda port: str(self.ports[port[0]]), text)
        return re.sub(r"\$\{(\w+):.*\}", lambda name: self._variables.get(name[1], ""), text)

    def call(self, argv):
        return subprocess.run(argv, env=self.env, capture_output=True)

    def is_healthy(self, name):
        _form, *argv = SERVICES[name]["healthcheck"]["test"]
        return self.call([*map(self._here, argv)]).returncode == 0

    def up(self, name):
        argv = [*map(self._here, SERVICES[name]["command"])]
        log = self.folder / f"{name}-{len(self.processes)}.log"
        self.processes.insert(0, Process(argv, self.env, log))  # so they stop in reverse
        return self.processes[0]


def test_the_compose_files_commands_run_a_site_with_two_workers(postgres, tmp_path):
    service(Redis)  # skips where it is not installed
    with running(Stack(tmp_path, postgres)) as stack:
        stack.up("redis").wait_until(lambda: stack.is_healthy("redis"))
        assert stack.is_healthy("postgres")
        assert not stack.is_healthy("web")
        web, *workers = map(stack.up, ("web", "worker", "worker"))  # all three try to migrate
        for process in (web, *workers):
            process.wait_until(lambda process=process: "Ctrl-C" in process.output)
        assert stack.is_healthy("web")
        assert stack.is_healthy("worker")

        with api(stack, first_admins_token(stack)) as client:
            import_gold(client)
            assert exported_texts(client) == [document["text"] for document in GOLD]
            status = client.get(reverse("api:site-status")).json()

        assert (status["database"], status["broker"]) == ("PostgreSQL", "redis")
        assert [queue["workers"] for queue in status["queues"]] == [2, 2]
        assert [worker.stop() for worker in workers] == [0, 0]
        assert not stack.is_healthy("worker")


def test_the_stack_has_no_default_secret_and_opens_one_port_to_loopback():
    assert SERVICES["postgres"]["environment"]["POSTGRES_PASSWORD"].startswith(
        "${POSTGRES_PASSWORD:?"
    )
    ports = [port for each in SERVICES.values() for port in each.get("ports", [])]
    assert ports == ["${WIFAQ_LISTEN:-127.0.0.1:8000}:8000"]


@pytest.fixture
def bucket(tmp_path):
    """The settings that lead to a bucket on a local S3 server, and a function that lists it."""
    port = free_port()
    url = f"http://127.0.0.1:{port}"
    argv = [sys.executable, "-m", "moto.server", "-H", "127.0.0.1", "-p", str(port)]
    server = Process(argv, os.environ, tmp_path / "s3.log")
    keys = {"aws_access_key_id": "test", "aws_secret_access_key": "test"}
    settings = {name.upper(): value for name, value in keys.items()} | {
        "WIFAQ_S3_BUCKET": "corpus/site",
        "AWS_ENDPOINT_URL": url,
        "AWS_DEFAULT_REGION": "us-east-1",
        "AWS_EC2_METADATA_DISABLED": "true",
        "NO_PROXY": "127.0.0.1",
    }
    try:
        server.wait_until(lambda: answers(url))
        s3 = boto3.resource("s3", "us-east-1", endpoint_url=url, **keys)
        stored = s3.create_bucket(Bucket="corpus").objects
        yield settings, lambda: {each.key for each in stored.all()}
    finally:
        server.stop()


def test_workers_with_separate_homes_share_only_the_database_redis_and_s3(
    postgres, bucket, tmp_path
):
    settings, stored_keys = bucket
    homes = {name: {"WIFAQ_HOME": str(tmp_path / name)} for name in ("importer", "trainer")}
    with service(Redis) as redis, running(Site(tmp_path / "web", tmp_path, postgres.url)) as site:
        site.env |= settings | {"REDIS_URL": redis.url}
        token = first_admins_token(site)
        site.work("--training-processes", 0, **homes["importer"])
        with api(site.serve("--no-worker", "--web-processes", 1), token) as client:
            import_gold(client)
            trainer = site.work(**homes["trainer"])
            finished(client, client.post(reverse("api:retrain", args=["news"]), json={}).json())
            trainer.stop()

            text = {"text": GOLD[0]["text"]}
            tagged = client.post(reverse("api:tag", args=["news"]), json=text).json()
            assert (tagged["model"], bool(tagged["spans"])) == (1, True)
            assert exported_texts(client) == [document["text"] for document in GOLD]

        assert not list(tmp_path.glob("*/files"))
        keys = wait_until(stored_keys)
        assert {key.rpartition("/")[0] for key in keys} == {"site/models", "site/exchange"}
        site.output("backup", "site.zip")
        site.output(
            "restore",
            "site.zip",
            DATABASE_URL="",
            WIFAQ_S3_BUCKET="corpus/copy",
            **{"WIFAQ_HOME": str(tmp_path / "copy")},
        )
        assert stored_keys() - keys == {key.replace("site/", "copy/") for key in keys}
