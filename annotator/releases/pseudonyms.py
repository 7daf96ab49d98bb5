"""Keeping the team's names out of a release."""

import re
from random import SystemRandom
from typing import Any

from django.db.models import Q

from annotator.accounts.models import User
from annotator.exchange.people import names_in
from annotator.projects.models import Project
from annotator.workflow.models import Layer


class Pseudonyms:
    """Drawn afresh for each release, and kept nowhere."""

    def __init__(self, project: Project) -> None:
        owners = Layer.objects.filter(case__project=project).exclude(owner=None).values("owner")
        team = Q(pk__in=project.memberships.values("user")) | Q(pk__in=owners)
        users = list(User.objects.filter(team))
        SystemRandom().shuffle(users)
        self.by_user = {user.pk: f"annotator-{place}" for place, user in enumerate(users, 1)}
        in_files = names_in(project)
        self._by_name = {
            name.lower(): self.by_user[user.pk]
            for user in users
            for name in (user.username, user.name, in_files.get(user.pk, ""))
            if len(name) > 1
        }
        names = "|".join(
            r"\\?".join(map(re.escape, name))  # Markdown writes amal_k as amal\_k
            for name in sorted(self._by_name, key=len, reverse=True)
        )
        self._pattern = re.compile(rf"(?<![^\W_])(?:{names or '(?!)'})(?![^\W_])", re.IGNORECASE)

    def hide(self, value: Any) -> Any:
        """Text or JSON that people wrote, with each member's name replaced."""
        if isinstance(value, str):
            return self._pattern.sub(
                lambda found: self._by_name.get(found[0].lower().replace("\\", ""), "annotator"),
                value,
            )
        if isinstance(value, dict):
            return {self.hide(key): self.hide(each) for key, each in value.items()}
        return [self.hide(each) for each in value] if isinstance(value, list) else value
