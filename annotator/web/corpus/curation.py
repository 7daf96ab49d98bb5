"""What an admin does to one document: correct its text, move it to another split, or erase it."""

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import path
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_POST

from annotator.corpus.models import Split
from annotator.curation import erasing, splits
from annotator.projects.models import Membership, Role
from annotator.web.shared.confirming import ask_first, checksum
from annotator.web.shared.views import posted, project_page, refusals_into, render_page, valid_data
from annotator.web.workflow.document_actions import find_case
from annotator.workflow.corrections import Correction, check_stage, correct
from annotator.workflow.record import load_record

CHANGES_SHOWN = 100


class TextForm(forms.Form):
    text = forms.CharField(
        label=_("Text"),
        strip=False,
        widget=forms.Textarea({"rows": 10, "dir": "auto", "lang": "ar", "class": "corpus"}),
    )

    def clean_text(self) -> str:
        """A browser sends every line break as CRLF, so give them the old text's form again."""
        text, old = self.cleaned_data["text"], self.initial["text"]
        return str(text if "\r\n" in old else text.replace("\r\n", "\n"))


class SplitForm(forms.Form):
    split = forms.ChoiceField(label=_("Split"), choices=Split.choices)


@project_page(Role.ADMIN)
def correct_text(request: HttpRequest, member: Membership, document_id: int) -> HttpResponse:
    """Show the changes and what follows from them. Sending that same text again confirms."""
    case, preview = find_case(member, document_id), {}
    form = TextForm(posted(request), initial={"text": case.document.text})
    if not form.is_bound:
        check_stage(load_record(case))
    elif form.is_valid():
        with refusals_into(form):
            correction = Correction.of(case, form.cleaned_data["text"])
            alignment, warning = correction.alignment, correction.warning
            seen = checksum(warning + alignment.new)
            if request.POST.get("confirmed") == seen:
                new = correct(correction, member.user)
                messages.success(request, _("The text is corrected."))
                return redirect("document", member.project.slug, new.pk)
            preview = {
                "alignment": alignment,
                "changes": alignment.changes[:CHANGES_SHOWN],
                "tagset": correction.tagset,
                "warning": warning,
                "seen": seen,
            }
    return render_page(request, "team/correct.html", member=member, case=case, form=form, **preview)


@project_page(Role.ADMIN)
@require_POST
def move(request: HttpRequest, member: Membership, document_id: int) -> HttpResponse:
    case, split = find_case(member, document_id), valid_data(SplitForm(request.POST))["split"]
    if question := ask_first(
        request, member, splits.move_warning(case, split), case.document.title
    ):
        return question
    splits.move(case, split, member.user)
    messages.success(request, _("The document is moved."))
    return redirect("document", member.project.slug, case.pk)


@project_page(Role.ADMIN)
@require_POST
def erase(request: HttpRequest, member: Membership, document_id: int) -> HttpResponse:
    case = find_case(member, document_id)
    if question := ask_first(request, member, erasing.erasure_warning(case), case.document.title):
        return question
    erasing.erase(case, member.user)
    messages.success(request, _("The document is erased."))
    return redirect("documents", member.project.slug)


DOCUMENT = "p/<slug:slug>/documents/<int:document_id>/"

urlpatterns = [
    path(f"{DOCUMENT}correct/", correct_text, name="document-correct"),
    path(f"{DOCUMENT}move/", move, name="document-move"),
    path(f"{DOCUMENT}erase/", erase, name="document-erase"),
]
