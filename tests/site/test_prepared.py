"""test_query_counts.py also checks the SQL of every prepared query that a request sends."""

import pytest

from annotator.accounts.models import User
from annotator.prepared import prepared
from annotator.projects.access import access_project
from annotator.workflow.access import visible_layers
from tests.cast import annotate


def test_it_answers_each_person_by_their_own_roles(project, case, amal, badr, chadi, dalia):
    layers_seen = prepared(visible_layers)

    def counts():
        members = (access_project(user, project.slug) for user in (amal, badr, chadi, dalia))
        return [len(layers_seen(member)) for member in members]

    annotate(case, amal)
    assert counts() == [1, 0, 0, 0]
    annotate(case, badr)
    assert counts() == [3, 3, 3, 3]
    project.memberships.filter(user=chadi).update(is_adjudicator=False, is_annotator=True)
    assert counts() == [3, 3, 0, 3]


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
