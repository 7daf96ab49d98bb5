import logging

import pytest
from django.urls import reverse

import tests.sample_tasks  # noqa: F401
from annotator.accounts.models import User
from annotator.jobs import leases
from annotator.jobs.broker import celery_app
from annotator.jobs.models import Job, State
from annotator.jobs.registry import registry
from annotator.jobs.runner import run_queued
from annotator.jobs.services import enqueue
from annotator.projects.deletion import delete_project
from tests.servers import free_port

QUOTED = "the tag has no class"


@pytest.fixture
def root(client, db):
    user = User.objects.create(username="root", is_superuser=True)
    client.force_login(user)
    return user


def failed_job(project, user):
    job = enqueue("sample-fault", {"name": "input"}, project_id=project.pk, created_by=user)
    run_queued()
    return job


def test_it_shows_workers_queues_and_failures(client, root, project):
    failed = failed_job(project, root)
    waiting = enqueue("sample-sum", {"numbers": [1]})
    leases.beat({"short-1@here": "short"})

    status = client.get(reverse("api:site-status")).json()
    page = client.get(reverse("site-status")).text

    assert status["queues"] == [
        {"queue": "short", "workers": 1, "queued": 0, "running": 0},
        {"queue": "training", "workers": 0, "queued": 1, "running": 0},
    ]
    assert [job["id"] for job in status["active_jobs"]] == [waiting.pk]
    assert [(job["id"], job["project"]) for job in status["failed_jobs"]] == [(failed.pk, "news")]
    assert status["broker_answers"]
    assert all(text in page for text in ("short-1@here", "wifaq worker", QUOTED))


def test_every_kind_of_job_has_a_name_in_arabic(client, root):
    tasks = registry().tasks
    kinds = [kind for kind in tasks if tasks[kind].function.__module__.startswith("annotator.")]
    Job.objects.bulk_create(Job(kind=kind, queue="short") for kind in kinds)
    page = client.get(reverse("site-status"), headers={"Accept-Language": "ar"}).text
    assert "إعادة التدريب" in page
    assert [kind for kind in kinds if f">{kind}<" in page] == []


def test_it_says_when_redis_is_down(client, root, settings, request):
    settings.REDIS_URL = f"redis://127.0.0.1:{free_port()}/0"
    celery_app.cache_clear()
    request.addfinalizer(celery_app.cache_clear)
    assert "Redis does not answer" in client.get(reverse("site-status")).text


@pytest.mark.parametrize("namespace", ["", "api:"])
def test_a_site_admin_retries_and_cancels_but_never_reads_anothers_error(
    client, root, project, dalia, namespace
):
    job = failed_job(project, dalia)
    status = reverse(f"{namespace}site-status")
    retry, cancel = (
        reverse(f"{namespace}site-job-{act}", args=[job.pk]) for act in ("retry", "cancel")
    )
    assert "bad-tag" in client.get(status).text
    assert QUOTED not in client.get(status).text
    for url, state in ((retry, State.QUEUED), (cancel, State.CANCELLED)):
        client.post(url)
        assert Job.objects.get(pk=job.pk).state == state

    client.force_login(dalia)
    assert (client.get(status).status_code, client.post(retry).status_code) == (403, 403)


def test_a_deleted_projects_jobs_are_gone_from_it(client, root, project):
    job = failed_job(project, root)
    delete_project(project, "news", root)
    assert client.get(reverse("api:site-status")).json()["failed_jobs"] == []
    assert client.post(reverse("site-job-retry", args=[job.pk])).status_code == 404


def test_the_log_tells_of_jobs_sign_ins_and_requests_but_of_no_secret(
    client, project, amal, caplog
):
    caplog.set_level(logging.DEBUG, "annotator")
    job = failed_job(project, amal)
    client.get(reverse("invitation", args=["a-secret-token"]))
    client.force_login(amal)
    assert f"Job {job.pk} (sample-fault) is failed (bad-tag)" in caplog.text
    assert "GET invitation answered 404" in caplog.text
    assert "amal signed in" in caplog.text
    assert QUOTED not in caplog.text
    assert "a-secret-token" not in caplog.text
