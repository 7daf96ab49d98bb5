"""Named releases of the corpus."""

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import path
from django.utils.translation import gettext_lazy as _

from annotator.projects.models import Membership, Role
from annotator.releases import services
from annotator.releases.packing import Contents
from annotator.web.common import paginate, posted, project_page, refusals_into, render_page
from annotator.web.exchange_forms import ExportForm


class ReleaseForm(forms.Form):
    name = forms.CharField(label=_("Name"), max_length=100, help_text=_("Such as 1.0."))
    format = ExportForm.base_fields["format"]
    annotations = forms.BooleanField(
        label=_("Add each annotator's own work, under a pseudonym"), required=False
    )
    stand_off = forms.BooleanField(
        label=_("Stand-off, for licensed text"),
        required=False,
        help_text=_("Offsets and text hashes only, as JSON lines: no text, titles or metadata."),
    )


@project_page(Role.ADMIN)
def releases(request: HttpRequest, member: Membership) -> HttpResponse:
    project, form = member.project, ReleaseForm(posted(request))
    if form.is_valid():
        with refusals_into(form):
            services.start_release(member, Contents(**form.cleaned_data))
            return redirect("releases", project.slug)
    return render_page(
        request,
        "search/releases.html",
        member=member,
        form=form,
        job=services.latest_job(project) if request.method == "GET" else None,
        page=paginate(request, project.releases.all()),
    )


urlpatterns = [path("p/<slug:slug>/releases/", releases, name="releases")]
