"""Django's sessions and sign-in, with the two queries of every request prepared."""

from typing import Any

from django.contrib.auth import backends
from django.contrib.sessions.backends import db
from django.contrib.sessions.models import Session
from django.db.models import QuerySet
from django.utils import timezone

from annotator.accounts.models import User
from annotator.prepared import first, prepared


@prepared
def _session(key: str) -> QuerySet[Session]:
    return Session.objects.filter(pk=key)


@prepared
def _active_user(user_id: int) -> QuerySet[User]:
    return User.objects.filter(pk=user_id, is_active=True)


class SessionStore(db.SessionStore):
    def load(self) -> dict[str, Any]:
        session = first(_session(self.session_key or ""))
        if session and session.expire_date > timezone.now():
            return self.decode(session.session_data)
        return super().load()


class ModelBackend(backends.ModelBackend):
    def get_user(self, user_id: int) -> User | None:
        return first(_active_user(user_id))
