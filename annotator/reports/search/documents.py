"""The document list."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from django.db.models import Q, QuerySet

from annotator.corpus.queries import resemblances_of
from annotator.projects.models import Membership
from annotator.projects.tagset import Tagset
from annotator.reports.search.filters import Filters
from annotator.workflow.access import cases_of, gold_of, visible_layers


@dataclass(frozen=True)
class Listed:
    id: int
    name: str
    title: str
    genre: str
    split: str
    words: int
    stage: str
    priority: int
    calibration: bool
    gold_spans: int | None  # None where there is no gold that the reader may see
    near_duplicates: list[dict[str, float]]  # each has an id and a similarity


def find_documents(
    member: Membership, filters: Filters, title: str = "", *, duplicates: bool = False
) -> QuerySet:
    """Their ids, in the order of import."""
    cases = filters.cases(member)
    if title:
        cases = cases.filter(Q(document__title__icontains=title) | Q(document__name=title))
    if filters.label or filters.annotator:
        layers = filters.layers(member, Tagset.of(member.project.pk))
        cases = cases.filter(pk__in=layers.values("case"))
    if duplicates:
        pairs = resemblances_of(member.project)
        cases = cases.filter(Q(pk__in=pairs.values("later")) | Q(pk__in=pairs.values("earlier")))
    return cases.order_by("pk").values_list("pk", flat=True)


def describe(member: Membership, document_ids: Iterable[int]) -> list[Listed]:
    ids = list(document_ids)
    gold = gold_of(visible_layers(member)).filter(case__in=ids).values_list("case", "spans")
    spans = {case: len(rows) for case, rows in gold}
    pairs = resemblances_of(member.project).filter(Q(later__in=ids) | Q(earlier__in=ids))
    alike = defaultdict(list)
    for later, earlier, similarity in pairs.values_list("later", "earlier", "similarity"):
        alike[later].append({"id": earlier, "similarity": similarity})
        alike[earlier].append({"id": later, "similarity": similarity})
    own = (f"document__{field}" for field in ("name", "title", "genre", "split", "words"))
    cases = cases_of(member.project).filter(pk__in=ids).order_by("pk")
    return [
        Listed(*row, spans.get(row[0]), alike[row[0]])  # type: ignore[call-arg]
        for row in cases.values_list("pk", *own, "stage", "priority", "calibration")
    ]
