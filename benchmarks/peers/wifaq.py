"""Wifaq as `wifaq serve` starts it."""

import secrets
from collections.abc import Sequence
from typing import Any

from annotator.cli.site import SHARED_SERVICES
from benchmarks.harness import WIFAQ
from benchmarks.peers.tool import Tool, wait_for


class Wifaq(Tool):
    title = "Wifaq"
    format = "jsonl"

    def start(self) -> None:
        self.env = {name: value for name, value in self.env.items() if name not in SHARED_SERVICES}
        # A first start compiles the tagger in the background, which is no part of what is timed.
        self.env |= {"WIFAQ_HOME": str(self.home), "WIFAQ_WARM_UP": "0"}
        self.call(*WIFAQ, "user", "add", "admin", "--admin", stdin=self.password)
        self.spawn(*WIFAQ, "serve", "--port", self.port)

    def sign_in(self) -> None:
        self.submit_sign_in("/sign-in/", username="admin")

    def create_project(self, labels: Sequence[str]) -> None:
        slug, tagset = secrets.token_hex(4), {"classes": [{"code": code} for code in labels]}
        self.post("/api/projects/", {"slug": slug, "name": "bench", "tagset": tagset})
        self.base = f"/api/projects/{slug}"
        # New gold would set off a retraining, which the other tools do not do.
        self.send("PATCH", f"{self.base}/learning/", json={"retrain_after": 0})

    def _finish(self, job: int) -> None:
        def ended() -> Any:
            status = self.get(f"{self.base}/jobs/{job}/")
            return not status["is_active"] and status

        if (status := wait_for(ended))["state"] != "done":
            raise RuntimeError(status["error"])

    def import_file(self, content: bytes) -> None:
        answer = self.send(
            "POST", f"{self.base}/imports/", files={"files": ("corpus.jsonl", content)}
        )
        self._finish(answer.json()["job"]["id"])

    def export_file(self) -> bytes:
        job = self.post(f"{self.base}/exports/", {})["id"]
        self._finish(job)
        return self.send("GET", f"{self.base}/exports/{job}/file/").content
