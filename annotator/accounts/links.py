"""One-time links: the first admin's, and those with which people set a password.

Wifaq sends no mail, so a link is printed or shown to an admin, who passes it on.
"""

from datetime import timedelta

from django.conf import settings
from django.contrib.auth.tokens import default_token_generator
from django.core import signing
from django.db import transaction
from django.http import HttpRequest
from django.urls import get_script_prefix
from django.utils.translation import gettext as _

from annotator.accounts.models import User
from annotator.accounts.services import create_user, require_site_admin, set_password
from annotator.errors import NotFound

FIRST_ADMIN_LIFETIME = timedelta(days=3)


def _spent_link() -> NotFound:
    return NotFound(_("This link has been used or has expired. Ask for a new one."), "spent-link")


def absolute_url(request: HttpRequest, path: str) -> str:
    """The address of `path`, from reverse(), as people outside a proxy must type it."""
    if settings.WIFAQ_PUBLIC_URL:
        return f"{settings.WIFAQ_PUBLIC_URL}/{path.removeprefix(get_script_prefix())}"
    return request.build_absolute_uri(path)


def needs_first_admin() -> bool:
    return not User.objects.filter(is_superuser=True).exists()


def _first_admin_signer() -> signing.TimestampSigner:
    return signing.TimestampSigner(salt="wifaq.first-admin", sep=".")


def first_admin_token() -> str:
    return _first_admin_signer().sign("1")


def check_first_admin_token(token: str) -> None:
    try:
        _first_admin_signer().unsign(token, FIRST_ADMIN_LIFETIME)
    except signing.BadSignature:
        raise _spent_link() from None
    if not needs_first_admin():
        raise NotFound(_("This site has its first admin already."), "spent-link")


@transaction.atomic
def create_first_admin(token: str, username: str, password: str, *, display_name: str = "") -> User:
    check_first_admin_token(token)
    return create_user(username, password, display_name=display_name, admin=True)


def reset_token(user: User, *, actor: User) -> str:
    """Whoever holds it can become `user`, so only a site admin may make one."""
    require_site_admin(actor)
    return _password_token(user)


def invite(username: str, *, display_name: str = "") -> tuple[User, str]:
    """A new account, and the token with which its owner chooses a password."""
    user = create_user(username, display_name=display_name)
    return user, _password_token(user)


def _password_token(user: User) -> str:
    return f"{user.pk}.{default_token_generator.make_token(user)}"


def user_for_reset_token(token: str) -> User:
    user_id, _dot, proof = token.partition(".")
    plausible = user_id.isdecimal() and len(user_id) < 19
    user = User.objects.filter(pk=int(user_id), is_active=True).first() if plausible else None
    if user is None or not default_token_generator.check_token(user, proof):
        raise _spent_link()
    return user


def reset_password(token: str, password: str) -> User:
    user = user_for_reset_token(token)
    set_password(user, password)
    return user
