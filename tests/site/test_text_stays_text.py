"""Whatever people can type is shown as text, on every page."""

from django.apps import apps
from django.db.models import TextField, Value
from django.db.models.functions import Concat

from annotator.workflow.models import Difference
from benchmarks.features.routes import all_routes
from tests.site.routes import furnish

MARKUP = '"><x-typed>'
TYPED = {
    "accounts.User": "display_name",
    "accounts.ApiToken": "name",
    "projects.Project": "name description",
    "projects.Invitation": "note",
    "projects.EntityClass": "name_en group_en definition_en",
    "projects.Guideline": "text_en summary",
    "corpus.Batch": "name",
    "corpus.Document": "name title genre text",
    "workflow.Case": "note",
    "workflow.Layer": "reason",
    "workflow.Message": "text",
    "workflow.Ruling": "name reason",
    "workflow.Event": "note",
    "exchange.Import": "name",
    "learning.ModelVersion": "upload_name",
    "releases.Release": "name",
}


def test_no_page_takes_typed_text_for_markup(client, db):
    site = furnish()
    for difference in Difference.objects.all():
        difference.messages.create(author=site.people["amal"])
    for model, fields in TYPED.items():
        longer = {
            name: Concat(name, Value(MARKUP), output_field=TextField()) for name in fields.split()
        }
        assert apps.get_model(model).objects.update(**longer)

    showing, raw = set(), set()
    for username in ("amal", "chadi", "dalia", "root"):
        client.force_login(site.people[username])
        for route in all_routes():
            if not route.name.startswith("api:"):
                page = client.get(site.url(route), {"q": "سالم"})
                if page["Content-Type"].startswith("text/html") and "x-typed" in page.text:
                    (raw if "<x-typed" in page.text else showing).add(route.name)
    assert raw == set()
    assert {"annotate", "conference", "adjudicate", "guidelines", "search", "report"} <= showing
