"""doccano, with gunicorn started by hand because `doccano webserver` listens on every interface."""

from collections.abc import Sequence
from typing import Any, Final

from benchmarks.peers.tool import Tool, peer_environment, wait_for

# Without the three pins, `doccano init` fails.
REQUIREMENTS: Final = ("doccano==1.8.4", "marshmallow<4", "setuptools<81", "numpy<2")
WEB_PROCESSES: Final = 5  # its default on two cores


class Doccano(Tool):
    title = "doccano"
    format = "doccano"

    def start(self) -> None:
        environment = peer_environment("doccano", REQUIREMENTS)
        doccano = environment / "bin/doccano"
        self.env |= {
            "DOCCANO_HOME": str(self.home),
            "DJANGO_SETTINGS_MODULE": "config.settings.production",
            "DATABASE_URL": f"sqlite:///{self.home}/db.sqlite3",
            "MEDIA_ROOT": str(self.home / "media"),
            "STANDALONE": "True",
        }
        self.call(doccano, "init")
        self.call(doccano, "createuser", "--username", "admin", "--password", self.password)
        backend = next(environment.glob("lib/*/site-packages/backend"))
        options = ("--bind", f"127.0.0.1:{self.port}", "--workers", WEB_PROCESSES)
        self.spawn(environment / "bin/gunicorn", *options, "--chdir", backend, "config.wsgi")
        self.spawn(doccano, "task")

    def sign_in(self) -> None:
        self.post("/v1/auth/login/", {"username": "admin", "password": self.password})

    def create_project(self, labels: Sequence[str]) -> None:
        kind = {"project_type": "SequenceLabeling", "resourcetype": "SequenceLabelingProject"}
        project = self.post("/v1/projects", {"name": "bench", "description": "bench", **kind})
        self.base = f"/v1/projects/{project['id']}"
        for label in labels:
            self.post(f"{self.base}/span-types", {"text": label})

    def _result(self, task: str) -> Any:
        def ended() -> Any:
            status = self.get(f"/v1/tasks/status/{task}")
            return status["ready"] and status

        status = wait_for(ended)
        if status["error"]:
            raise RuntimeError(status["error"])
        return status["result"]

    def import_file(self, content: bytes) -> None:
        upload = self.send("POST", "/v1/fp/process/", files={"filepond": ("corpus.jsonl", content)})
        body = {"format": "JSONL", "task": "SequenceLabeling", "uploadIds": [upload.text]}
        body["encoding"] = "utf_8"  # left to guess, it can read UTF-8 Arabic as Thai
        if errors := self._result(self.post(f"{self.base}/upload", body)["task_id"])["error"]:
            raise RuntimeError(errors[:3])

    def export_file(self) -> bytes:
        task = self.post(f"{self.base}/download", {"format": "JSONL"})["task_id"]
        self._result(task)
        return self.send("GET", f"{self.base}/download", params={"taskId": task}).content
