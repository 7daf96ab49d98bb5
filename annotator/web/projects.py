"""The list of projects, and a new one."""

from typing import Any

from django import forms
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import path
from django.utils.translation import gettext_lazy as _

from annotator.accounts.services import require_site_admin
from annotator.projects import presets
from annotator.projects.access import projects_of
from annotator.projects.models import Membership, Workflow
from annotator.projects.services import create_project
from annotator.web.common import posted, project_page, refusals_into, render_page, user_of


@login_required
def home(request: HttpRequest) -> HttpResponse:
    return render_page(request, "projects/home.html", projects=projects_of(user_of(request)))


@project_page()
def overview(request: HttpRequest, member: Membership) -> HttpResponse:
    return render_page(request, "project_base.html", member=member)


urlpatterns = [
    path("", home, name="home"),
    path("p/<slug:slug>/", overview, name="project"),
]
