"""Label Studio Community, with its analytics, error reports and version check turned off."""

from collections.abc import Sequence
from typing import Final

from benchmarks.peers.tool import Tool, peer_environment
from ner_engine.formats.label_studio import labelling_config

REQUIREMENTS: Final = ("label-studio==1.23.2",)
ADMIN: Final = "admin@example.com"


class LabelStudio(Tool):
    title = "Label Studio"
    format = "label-studio"

    def start(self) -> None:
        self.env.pop("DJANGO_SETTINGS_MODULE", None)
        self.env |= {
            "COLLECT_ANALYTICS": "false",
            "LATEST_VERSION_CHECK": "false",
            "SENTRY_DSN": "",
            "FRONTEND_SENTRY_DSN": "",
            "FEATURE_FLAGS_OFFLINE": "true",
            "LABEL_STUDIO_BASE_DATA_DIR": str(self.home),
        }
        self.spawn(
            peer_environment("label-studio", REQUIREMENTS) / "bin/label-studio",
            *("start", "--no-browser", "--internal-host", "127.0.0.1", "--port", self.port),
            *("--data-dir", self.home, "--username", ADMIN, "--password", self.password),
        )

    def sign_in(self) -> None:
        self.submit_sign_in("/user/login/", email=ADMIN)

    def create_project(self, labels: Sequence[str]) -> None:
        body = {"title": "bench", "label_config": labelling_config(labels)}
        self.base = f"/api/projects/{self.post('/api/projects/', body)['id']}"

    def import_file(self, content: bytes) -> None:
        self.send("POST", f"{self.base}/import", files={"file": ("corpus.json", content)})

    def export_file(self) -> bytes:
        return self.send("GET", f"{self.base}/export", params={"exportType": "JSON"}).content
