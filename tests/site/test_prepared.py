import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from annotator.accounts.models import User
from annotator.prepared import prepared
from annotator.projects.access import access_project
from annotator.projects.models import Membership, Project
from annotator.workflow import presenting, queue
from annotator.workflow.access import visible_layers
from tests.cast import annotate


def sql_of(run):
    with CaptureQueriesContext(connection) as queries:
        rows = list(run())
    return [query["sql"] for query in queries], rows


def test_it_sends_each_person_the_sql_that_django_would(project, case, amal, badr, chadi, dalia):
    annotate(case, amal)
    User.objects.filter(pk=dalia.pk).update(is_superuser=True)
    builders = [(visible_layers, ())] + [
        (query.__wrapped__, arguments)
        for query, arguments in [
            *((each, (7,)) for each in (queue._next_conference, queue._next_draft)),
            *((each, (7,)) for each in (queue._next_claimed, queue._next_adjudications)),
            (presenting._shown_rulings, ()),
            (queue._next_practice, ()),
            (queue._open_to, (True,)),
            (queue._open_to, (False,)),
        ]
    ]
    for build, arguments in builders:
        query = prepared(build)
        for workflow in ("conference", "solo"):
            Project.objects.update(workflow=workflow)
            for membership in Membership.objects.all():
                member = access_project(membership.user, project.slug)
                assert sql_of(lambda: query(member, *arguments)) == sql_of(  # noqa: B023
                    lambda: build(member, *arguments)  # noqa: B023
                )


def test_text_stays_a_value_and_lists_may_have_any_length(amal, badr):
    @prepared
    def named(name, ids):
        return User.objects.filter(pk__in=ids).exclude(username=name).order_by("pk")

    assert named("' OR 1=1 --%s", [amal.pk, badr.pk]) == [amal, badr]
    assert named("amal", [badr.pk, amal.pk]) == [badr]
    assert named("badr", [amal.pk]) == [amal]
    assert named("amal", []) == []


def test_a_query_that_needs_more_than_it_may_read_fails(amal):
    with pytest.raises(User.DoesNotExist):
        prepared(lambda user: User.objects.filter(username=user.username))(amal)
    with pytest.raises(ValueError, match="invalid literal"):
        prepared(lambda name: User.objects.filter(username__contains=name))("amal")
