"""People at work on a running site, who reach it only through HTTP."""

import json
import random
import threading
import time
from contextlib import suppress

import httpx

from tests.servers import PATIENCE, wait_until

PASSWORD = "a long enough password"
PROJECT = "/api/projects/news"
LETTERS = "بتجحدرسصطعفقكلمنه"


def invented_texts(count, words, seed):
    """Texts of six-letter words, none like another."""
    rng = random.Random(seed)
    return [
        " ".join("".join(rng.choices(LETTERS, k=6)) for _ in range(words)) for _ in range(count)
    ]


def as_file(texts, **fields):
    return "".join(f"{json.dumps({'text': text, **fields})}\n" for text in texts).encode()


def as_gold(texts):
    return as_file(texts, split="train", spans=[{"start": 7, "end": 13, "label": "PER"}])


class Admin(httpx.Client):
    """Signed in as a browser is, as the one member of a new project."""

    def __init__(self, site, url):
        super().__init__(base_url=url, timeout=PATIENCE, trust_env=False)
        added = site.run("user", "add", "dalia", "--admin", stdin=PASSWORD)
        assert added.returncode == 0, added.stderr
        self.get("/sign-in/")
        self.post("/sign-in/", data={"username": "dalia", "password": PASSWORD})
        self.ask("POST", "/api/projects/", slug="news", name="News", workflow="solo")
        self.ask("PATCH", f"{PROJECT}/learning/", retrain_after=0)
        (member,) = self.ask("GET", f"{PROJECT}/members/")
        self.ask("PUT", f"{PROJECT}/members/{member['id']}/", roles=["admin", "annotator"])

    def build_request(self, *arguments, **options):
        request = super().build_request(*arguments, **options)
        request.headers["X-CSRFToken"] = self.cookies.get("csrftoken", "")
        return request

    def ask(self, method, path, **body):
        response = self.request(method, path, json=body or None)
        assert response.is_success, response.text
        return response.json()

    def upload(self, content):
        return self.post(f"{PROJECT}/imports/", files={"files": ("corpus.jsonl", content)})

    def start_import(self, content):
        return self.upload(content).raise_for_status().json()["job"]

    def result_of(self, job):
        def ended():
            status = self.ask("GET", f"{PROJECT}/jobs/{job['id']}/")
            return not status["is_active"] and status

        status = wait_until(ended, f"the job {job}")
        assert status["state"] == "done", status["error"]
        return status["result"]

    def gold_texts(self):
        job = self.ask("POST", f"{PROJECT}/exports/", layer="gold")
        self.result_of(job)
        lines = self.get(f"{PROJECT}/exports/{job['id']}/file/").raise_for_status().iter_lines()
        return sorted(json.loads(line)["text"] for line in lines)

    def open_draft(self):
        self.result_of(self.start_import(as_file(invented_texts(1, 5000, "draft"), split="dev")))
        work = self.ask("POST", f"{PROJECT}/next/")["work"]
        return Draft(self, self.ask("GET", f"/api/documents/{work['document_id']}/"))


class Draft:
    """Tags word after word. As the editor does, it sends a failed save again, unchanged."""

    def __init__(self, client, document):
        self.client, self.document = client, document
        self.url = f"/api/layers/{document['layer']['id']}/"
        self.version = document["layer"]["version"]
        self.acknowledged, self.refusals = [], []
        self._stopping = threading.Event()

    def save(self):
        number = len(self.acknowledged)
        start, end = self.document["words"][2 * number : 2 * number + 2]
        span = {"start": start, "end": end, "label": "PER"}
        edit = {"op_id": str(number), "version": self.version, "add": [span]}
        response = self.client.post(f"{self.url}edits/", json=edit)
        if response.is_success:
            self.version = response.json()["version"]
            self.acknowledged.append((start, end))
        else:
            self.refusals.append((response.status_code, response.json()["code"]))
        return response

    def save_until_refused(self):
        """SQLite first uses up the room that its log file already has."""
        while (response := self.save()).is_success:
            continue
        return response

    def stored(self):
        return [(span["start"], span["end"]) for span in self.client.ask("GET", self.url)["spans"]]

    def wait_for_more_saves(self):
        enough = len(self.acknowledged) + 3
        wait_until(lambda: len(self.acknowledged) >= enough, "saves to be acknowledged")

    def _keep_saving(self):
        while not self._stopping.is_set():
            with suppress(httpx.TransportError):
                self.save()
            time.sleep(0.02)

    def __enter__(self):
        """Goes on saving in the background."""
        self.refusals.clear()
        self._stopping.clear()
        self._thread = threading.Thread(target=self._keep_saving)
        self._thread.start()
        return self

    def __exit__(self, *error):
        self._stopping.set()
        self._thread.join()
