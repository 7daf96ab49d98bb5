"""A running site, as a script or a browser meets it."""

from contextlib import contextmanager

import httpx
from django.urls import reverse

from tests.servers import PATIENCE, wait_until

PASSWORD = "قمر فوق النخيل"


@contextmanager
def api(server, token):
    """A client for which any refusal is an error."""
    with httpx.Client(
        base_url=server.url,
        headers={"Authorization": f"Bearer {token}"},
        event_hooks={"response": [httpx.Response.raise_for_status]},
        trust_env=False,
        timeout=PATIENCE,
    ) as client:
        yield client


def finished(client, job, slug="news"):
    url = reverse("api:job", args=[slug, job["id"]])
    wait_until(lambda: not client.get(url).json()["is_active"], job["kind"])
    job = client.get(url).json()
    assert job["state"] == "done", job["error"]
    return job


def signs_in(server, username):
    with httpx.Client(base_url=server.url, trust_env=False, timeout=PATIENCE) as client:
        token = client.get(reverse("sign-in")).cookies["csrftoken"]
        form = {"username": username, "password": PASSWORD, "csrfmiddlewaretoken": token}
        return client.post(reverse("sign-in"), data=form).is_redirect
