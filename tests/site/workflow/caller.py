from itertools import count

from django.urls import reverse
from rest_framework.test import APIClient

_op_ids = count()


def span(start, end, label, **remarks):
    return {"start": start, "end": end, "label": label, **remarks}


def plain(spans):
    return [(each["start"], each["end"], each["label"]) for each in spans]


class Caller:
    """One person using the API."""

    def __init__(self, user):
        self.user, self.client = user, APIClient()
        self.client.force_authenticate(user)

    def get(self, name, *args, status=200, **query):
        return self._check(self.client.get(reverse(f"api:{name}", args=args), query), status)

    def post(self, name, *args, status=200, **body):
        body.setdefault("op_id", str(next(_op_ids)))
        return self._check(self.client.post(reverse(f"api:{name}", args=args), body), status)

    def _check(self, response, status):
        assert response.status_code == status, response.content.decode()
        return response.json() if response.content else None

    def next(self, **body):
        work = self.post("next", "news", **body)["work"]
        return work and (work["kind"], work["document_id"])

    def edit(self, layer, status=200, **body):
        body.setdefault("version", self.get("layer", layer)["version"])
        return self.post("layer-edits", layer, status=status, **body)

    def submit(self, layer, status=200, **body):
        body.setdefault("version", self.get("layer", layer)["version"])
        return self.post("layer-submit", layer, status=status, **body)

    def spans(self, layer):
        return plain(self.get("layer", layer)["spans"])

    def act(self, case, index, action, status=200, **more):
        conference = self.get("conference", case.pk)
        difference = conference["differences"][index]
        act = {"difference": difference["id"], "version": difference["version"], "action": action}
        return self.post("conference-acts", conference["id"], status=status, acts=[act | more])

    def close(self, case, status=200):
        conference = self.get("conference", case.pk)
        return self.post(
            "conference-close", conference["id"], status=status, version=conference["version"]
        )
