"""Where gold differed from an annotator's own work."""

from django.http import HttpRequest, HttpResponse
from django.urls import path

from annotator.projects.models import Membership
from annotator.projects.tagset import Tagset
from annotator.web.common import paginate, project_page, render_page
from annotator.workflow.feedback import feedback_on, judged_layers


@project_page()
def feedback(request: HttpRequest, member: Membership) -> HttpResponse:
    page = paginate(request, judged_layers(member), 20)
    return render_page(
        request,
        "team/feedback.html",
        member=member,
        page=page,
        documents=feedback_on(member, list(page)),
        tagset=Tagset.of(member.project.pk),
    )


urlpatterns = [path("p/<slug:slug>/feedback/", feedback, name="feedback")]
