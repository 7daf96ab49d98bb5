"""Concordance search and the document list, for every member. Each sees only what they may."""

from django.core.paginator import Paginator
from django.urls import path
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.api.auth import user_of
from annotator.api.reports import in_context
from annotator.api.shapes import number, parse
from annotator.corpus.models import Split
from annotator.projects.access import access_project
from annotator.reports.search.concordance import CURSOR, LONGEST_QUERY, PAGE, Search, as_offsets
from annotator.reports.search.documents import describe, find_documents
from annotator.reports.search.filters import Filters
from annotator.workflow.models import Stage

TAGS = ["search"]
DOCUMENTS_A_PAGE = 100
LARGEST_PAGE = 500


def _text(help_text: str) -> serializers.CharField:
    return serializers.CharField(
        max_length=LONGEST_QUERY, allow_blank=True, default="", help_text=help_text
    )


def _page_size(default: int) -> serializers.IntegerField:
    return serializers.IntegerField(min_value=1, max_value=LARGEST_PAGE, default=default)


class FilterQuery(serializers.Serializer):
    annotator = number(required=False, help_text="A user's id. Without it, gold is read.")
    stage = serializers.ChoiceField(Stage.choices, required=False)
    split = serializers.ChoiceField(Split.choices, required=False)
    meta = _text("key=value")

    def get_fields(self) -> dict[str, serializers.Field]:
        return super().get_fields() | {"label": _text("A class code, or * for any class.")}


class SearchQuery(FilterQuery):
    q = _text("A word or a phrase.")
    exact = serializers.BooleanField(default=False)
    cursor = serializers.RegexField(CURSOR, default="", help_text="The `next` of the page before.")
    page_size = _page_size(PAGE)


class DocumentQuery(FilterQuery):
    title = _text("Part of a title, or the id that a source gave.")
    duplicates = serializers.BooleanField(default=False, help_text="Only near-duplicates.")
    page = number(default=1)
    page_size = _page_size(DOCUMENTS_A_PAGE)


@extend_schema(tags=TAGS, parameters=[SearchQuery], responses=OpenApiTypes.OBJECT)
@api_view(["GET"])
def search(request: Request, slug: str) -> Response:
    """A page of hits in the order of import, and the cursor of the next page or null."""
    member, given = access_project(user_of(request), slug), parse(SearchQuery, request)
    searching = Search(member, Filters.among(given), given["q"], exact=given["exact"])
    results = searching.page(given["cursor"], given["page_size"])
    hits = [
        {"document_id": hit.document.document_id, "title": hit.document.title}
        | in_context(hit.document.text, hit.start, hit.end)
        | {"spans": as_offsets(hit.marks, searching.tagset), "annotator": hit.annotator}
        for hit in results.hits
    ]
    return Response({"hits": hits, "next": results.next})


@extend_schema(tags=TAGS, parameters=[DocumentQuery], responses=OpenApiTypes.OBJECT)
@api_view(["GET"])
def documents(request: Request, slug: str) -> Response:
    """A page of documents, in the order of import."""
    member, given = access_project(user_of(request), slug), parse(DocumentQuery, request)
    ids = find_documents(
        member, Filters.among(given), given["title"], duplicates=given["duplicates"]
    )
    pages = Paginator(ids, given["page_size"])
    page = pages.get_page(given["page"])
    counts = {"count": pages.count, "page": page.number, "pages": pages.num_pages}
    return Response({**counts, "documents": describe(member, page)})


urlpatterns = [
    path("projects/<slug:slug>/search/", search, name="search"),
    path("projects/<slug:slug>/documents/", documents, name="documents"),
]
