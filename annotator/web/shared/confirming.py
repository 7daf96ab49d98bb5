"""Asking before a form does something that cannot be undone."""

import zlib

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from annotator.projects.models import Membership
from annotator.web.shared.errors import previous_page


def ask_first(
    request: HttpRequest, member: Membership | None, warning: str, about: str = ""
) -> HttpResponse | None:
    """Return a page that shows the warning and sends the form again, unless that was confirmed.

    A blank warning needs no answer. One whose count has changed meanwhile is shown again.
    `about` names the thing concerned, where the warning does not.
    """
    if not warning or request.POST.get("confirmed") == checksum(warning):
        return None
    sent = request.POST.copy()
    sent["confirmed"] = checksum(warning)
    sent["came_from"] = previous_page(request) or ""
    context = {
        "member": member,
        "about": about,
        "warning": warning,
        "fields": [(name, value) for name, values in sent.lists() for value in values],
        "back": sent["came_from"],
    }
    return render(request, "confirm.html", context, status=409)


def checksum(warning: str) -> str:
    return str(zlib.crc32(warning.encode()))
