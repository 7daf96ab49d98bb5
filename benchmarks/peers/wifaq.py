"""Wifaq as `wifaq serve` starts it."""

import io
import secrets
from collections.abc import Iterable, Sequence
from typing import Any, ClassVar

from annotator.cli.site import SHARED_SERVICES
from benchmarks.harness import WIFAQ
from benchmarks.peers.tool import POLL_SECONDS, Tool, wait_for
from ner_engine import formats
from ner_engine.document import Document


def as_jsonl(documents: Iterable[Document]) -> bytes:
    content = io.BytesIO()
    formats.write(documents, content, "jsonl")
    return content.getvalue()


class Wifaq(Tool):
    title = "Wifaq"
    format = "jsonl"
    options: ClassVar[tuple[str, ...]] = ()

    def start(self) -> None:
        self.env = {name: value for name, value in self.env.items() if name not in SHARED_SERVICES}
        # A first start compiles the tagger in the background, which is no part of what is timed.
        self.env |= {"WIFAQ_HOME": str(self.home), "WIFAQ_WARM_UP": "0"}
        self.call(*WIFAQ, "user", "add", "admin", "--admin", stdin=self.password)
        self.spawn(*WIFAQ, "serve", "--port", self.port, *self.options)

    def sign_in(self) -> None:
        self.submit_sign_in("/sign-in/", username="admin")

    def create_project(self, labels: Sequence[str] = ()) -> None:
        """With no labels, it has the default classes."""
        slug = secrets.token_hex(4)
        tagset = {"classes": [{"code": code} for code in labels]} if labels else "default"
        self.post("/api/projects/", {"slug": slug, "name": "bench", "tagset": tagset})
        self.base = f"/api/projects/{slug}"
        # New gold would set off a retraining, which the other tools do not do.
        self.send("PATCH", f"{self.base}/learning/", json={"retrain_after": 0})

    def wait_until_idle(self) -> None:
        wait_for(lambda: not any(job["is_active"] for job in self.get(f"{self.base}/jobs/")), 0.2)

    def finish(self, job: int, pause: float = POLL_SECONDS) -> None:
        def ended() -> Any:
            status = self.get(f"{self.base}/jobs/{job}/")
            return not status["is_active"] and status

        if (status := wait_for(ended, pause))["state"] != "done":
            raise RuntimeError(status["error"])

    def import_file(self, content: bytes, pause: float = POLL_SECONDS) -> None:
        answer = self.send(
            "POST", f"{self.base}/imports/", files={"files": ("corpus.jsonl", content)}
        )
        self.finish(answer.json()["job"]["id"], pause)

    def export_file(self) -> bytes:
        job = self.post(f"{self.base}/exports/", {})["id"]
        self.finish(job)
        return self.send("GET", f"{self.base}/exports/{job}/file/").content
