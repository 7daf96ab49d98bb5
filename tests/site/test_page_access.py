"""Who may open and use each page of running a team."""

import re

import pytest
from django.urls import reverse

from annotator.accounts.models import User
from tests.cast import join

ROLES = ("annotator", "adjudicator", "admin")
REVIEWERS, ADMINS = ROLES[1:], ROLES[2:]
PAGES = {
    "project": ROLES,
    "class-colours": ROLES,
    "guidelines": ROLES,
    "guideline-version version": ROLES,
    "feedback": ROLES,
    "calibration": ROLES,
    "document case": ROLES,
    "team-work": REVIEWERS,
    "members": ADMINS,
    "member user": ADMINS,
    "project-settings": ADMINS,
    "tagset": ADMINS,
    "tagset-download": ADMINS,
    "class-new": ADMINS,
    "class class": ADMINS,
    "guidelines-edit": ADMINS,
    "api:project": ROLES,
    "api:classes": ROLES,
    "api:class class": ROLES,
    "api:tagset": ROLES,
    "api:guidelines": ROLES,
    "api:guideline version": ROLES,
    "api:feedback": ROLES,
    "api:calibration-progress": ROLES,
    "api:work": REVIEWERS,
    "api:members": ADMINS,
    "api:invitations": ADMINS,
}
CHANGES = {
    "post document-reopen case": REVIEWERS,
    "post document-flag case": REVIEWERS,
    **dict.fromkeys(
        [
            *("post members", "post member user", "post invitation-withdraw version"),
            *("post project-settings", "post tagset", "post class-new", "post class class"),
            *("post class-merge class", "post class-remove class", "post class-move class"),
            *("post guidelines-edit", "post guideline-requeue version"),
            *("post assign", "post priority", "post take-back case user"),
            *("post document-send-on case", "post document-restore case"),
            *("post calibration-start", "post calibration-close"),
            *("patch api:project", "post api:members", "put api:member user"),
            *("delete api:member user", "post api:member-password user"),
            *("post api:invitations", "delete api:invitation version"),
            *("post api:tagset", "post api:classes", "put api:class-order"),
            *("patch api:class class", "delete api:class class", "post api:class-merge class"),
            *("post api:guidelines", "post api:guideline-requeue version"),
        ],
        ADMINS,
    ),
}


@pytest.fixture
def address(project, case, badr):
    ids = {"case": case.pk, "user": badr.pk, "class": project.classes.first().pk, "version": 1}
    return lambda name, *rest: reverse(name, args=[project.slug, *(ids[each] for each in rest)])


@pytest.mark.parametrize("role", ROLES)
def test_each_role_opens_its_pages_and_no_others(client, project, address, role):
    client.force_login(join(project, "someone", role))
    found = {page: client.get(address(*page.split())).status_code for page in PAGES}
    assert found == {page: 200 if role in roles else 403 for page, roles in PAGES.items()}


@pytest.mark.parametrize("role", ROLES[:2])
def test_a_change_needs_its_role(client, project, address, role):
    client.force_login(join(project, "someone", role))
    for change, roles in CHANGES.items():
        method, *page = change.split()
        refused = getattr(client, method)(address(*page)).status_code == 403
        assert refused == (role not in roles), change


def test_an_outsider_cannot_tell_that_the_project_exists(client, address, outsider):
    client.force_login(outsider)
    for request in [*(f"get {page}" for page in PAGES), *CHANGES]:
        method, *page = request.split()
        response = getattr(client, method)(address(*page))
        assert response.status_code == 404, request
        assert "أخبار" not in response.text
    assert "أخبار" not in client.get(reverse("home")).text


def test_a_stranger_is_asked_to_sign_in(client, address):
    for page in PAGES:
        response = client.get(address(*page.split()))
        if page.startswith("api:"):
            assert response.status_code == 401
        else:
            assert response.url.startswith(reverse("sign-in"))


@pytest.mark.parametrize("role", ROLES)
def test_the_navigation_offers_only_what_opens(client, project, case, role):
    client.force_login(join(project, "someone", role))
    html = client.get(reverse("project", args=[project.slug])).text
    links = re.findall(r'href="([^"]+)"', html[html.index('class="side"') : html.index("<main")])
    assert len(links) >= 3
    assert {link: client.get(link).status_code for link in links} == dict.fromkeys(links, 200)


def test_only_a_site_admin_manages_accounts_and_creates_projects(client, dalia):
    pages = [reverse("people"), reverse("person", args=[dalia.pk]), reverse("project-new")]
    client.force_login(dalia)
    assert [client.get(page).status_code for page in pages] == [403] * 3
    assert [client.post(page).status_code for page in [*pages, reverse("api:projects")]] == [
        403
    ] * 4
    client.force_login(User.objects.create(username="root", is_superuser=True))
    assert [client.get(page).status_code for page in pages] == [200] * 3


def test_a_number_too_large_for_the_database_is_not_found(client, project, dalia):
    client.force_login(dalia)
    for name in ("document", "member", "class", "guideline-version"):
        assert client.get(reverse(name, args=[project.slug, 10**30])).status_code == 404
