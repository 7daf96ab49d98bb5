"""{% load addresses %}"""

from urllib.parse import urlsplit

from django import template

register = template.Library()


@register.filter
def is_local(url: str) -> bool:
    """Whether the address leads nowhere on anyone else's computer."""
    return urlsplit(url).hostname in ("localhost", "127.0.0.1", "::1", "0.0.0.0")
