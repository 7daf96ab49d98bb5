"""Everyone on the site, for a site admin."""

from typing import Any

from django import forms
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.db.models import Prefetch
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import path, reverse
from django.utils.translation import gettext_lazy as _
from django.views.decorators.cache import never_cache

from annotator.accounts import links, services
from annotator.accounts.models import User
from annotator.projects.access import HAS_A_ROLE
from annotator.projects.models import Membership
from annotator.web.accounts import PersonForm
from annotator.web.common import paginate, posted, refusals_into, render_page, user_of


class StandingForm(forms.Form):
    active = forms.BooleanField(
        label=_("May sign in"),
        required=False,
        help_text=_("People are never deleted, so that their work keeps its author."),
    )
    admin = forms.BooleanField(
        label=_("Site admin"),
        required=False,
        help_text=_("Creates projects, manages accounts, and is an admin of every project."),
    )


def _password_link(request: HttpRequest, person: User, token: str) -> dict[str, Any]:
    explanation = _("Send this link to %(name)s. It sets their password, once, within three days.")
    return {
        "secret": links.absolute_url(request, reverse("set-password", args=[token])),
        "explanation": explanation % {"name": person.username},
    }


@login_required
@never_cache
def people(request: HttpRequest) -> HttpResponse:
    services.require_site_admin(user_of(request))
    form, link = PersonForm(posted(request)), {}
    if form.is_valid():
        with refusals_into(form):
            link = _password_link(request, *links.invite(**form.cleaned_data))
            form = PersonForm()
    current = Membership.objects.filter(HAS_A_ROLE, project__deleted_at=None)
    memberships = current.select_related("project")
    everyone = User.objects.prefetch_related(Prefetch("memberships", memberships))
    page = paginate(request, everyone.order_by("-is_active", "username"))
    return render_page(request, "accounts/people.html", form=form, page=page, **link)


@login_required
@never_cache
def person(request: HttpRequest, user_id: int) -> HttpResponse:
    actor = user_of(request)
    services.require_site_admin(actor)
    shown = get_object_or_404(User, pk=user_id)
    initial = {"active": shown.is_active, "admin": shown.is_superuser}
    form, link = StandingForm(posted(request, "standing"), initial=initial), {}
    if form.is_valid():
        with refusals_into(form):
            services.set_standing(shown, **form.cleaned_data, actor=actor)
            messages.success(request, _("The account is saved."))
            return redirect("people")
    if posted(request, "link"):
        link = _password_link(request, shown, links.reset_token(shown, actor=actor))
    return render_page(request, "accounts/person.html", form=form, person=shown, **link)


urlpatterns = [
    path("people/", people, name="people"),
    path("people/<int:user_id>/", person, name="person"),
]
