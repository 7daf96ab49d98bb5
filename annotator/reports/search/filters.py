"""What narrows a search or the document list. Spans are reached only through `visible_layers`."""

from dataclasses import dataclass
from functools import reduce
from operator import or_

from django.db.models import F, Q, QuerySet, TextField
from django.db.models.fields.json import KeyTextTransform
from django.db.models.functions import Cast
from django.utils.translation import gettext as _

from annotator.errors import Refusal
from annotator.projects.models import Membership
from annotator.projects.tagset import Tagset
from annotator.workflow.access import cases_of, visible_layers
from annotator.workflow.models import Case, Layer

ANY_CLASS = "*"


@dataclass(frozen=True, kw_only=True)
class Filters:
    label: str = ""  # a class code, or ANY_CLASS
    annotator: int | None = None
    stage: str = ""
    split: str = ""
    meta: str = ""  # key=value

    def cases(self, member: Membership) -> QuerySet[Case]:
        """Narrowed by all that is no secret, which leaves out `label` and `annotator`."""
        cases = cases_of(member.project)
        if self.stage:
            cases = cases.filter(stage=self.stage)
        if self.split:
            cases = cases.filter(document__split=self.split)
        if self.meta:
            key, sign, value = (part.strip() for part in self.meta.partition("="))
            if not (key and sign) or not key.isprintable() or {'"', "\\"} & set(key):
                raise Refusal(_("Write metadata as key=value, such as genre=sport."), field="meta")
            stated = Cast(KeyTextTransform(key, "document__meta"), TextField())
            cases = cases.alias(stated=stated).filter(stated=value)
        return cases

    def class_ids(self, tagset: Tagset) -> set[int]:
        """Those that stored spans of the class may carry."""
        if self.label in ("", ANY_CLASS):
            return set(tagset.current)
        return tagset.with_aliases([tagset.resolve(self.label)])

    def layers(self, member: Membership, tagset: Tagset) -> QuerySet:
        """The annotator's work. With none chosen: gold, or the annotations where there is none.

        Each has its spans as JSON text in `written`.
        """
        wanted = Q(kind=Layer.Kind.ANNOTATION) & ~Q(status=Layer.Status.WITHDRAWN)
        if self.annotator:
            wanted &= Q(owner=self.annotator)
        else:
            wanted = Q(pk=F("case__gold")) | wanted & (Q(case__gold=None) | Q(case__sealed=True))
        layers = visible_layers(member).filter(wanted).annotate(written=Cast("spans", TextField()))
        if self.label in ("", ANY_CLASS):
            return layers.exclude(spans=[]) if self.label else layers
        # Both databases write a span as `[4, 8, 12, "hand"]`, so they can sift by class themselves.
        has_class = (Q(written__contains=f', {pk}, "') for pk in self.class_ids(tagset))
        return layers.filter(reduce(or_, has_class))
