"""Every page and API route, read from the URL table."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from django.urls import URLPattern, URLResolver, get_resolver


@dataclass(frozen=True)
class Route:
    name: str  # as reverse() takes it
    parameters: tuple[str, ...]
    methods: tuple[str, ...]  # a page does not say which it takes, so it is given GET and POST


def all_routes() -> list[Route]:
    return list(_routes_in(get_resolver().url_patterns))


def _routes_in(
    patterns: Iterable[URLPattern | URLResolver],
    namespace: str = "",
    parameters: tuple[str, ...] = (),
) -> Iterator[Route]:
    for pattern in patterns:
        named = (*parameters, *pattern.pattern.regex.groupindex)
        if isinstance(pattern, URLResolver):
            inner = f"{namespace}{pattern.namespace}:" if pattern.namespace else namespace
            yield from _routes_in(pattern.url_patterns, inner, named)
            continue
        api_view = getattr(pattern.callback, "cls", None)
        methods = set(api_view().allowed_methods) if api_view else {"GET", "POST"}
        yield Route(
            f"{namespace}{pattern.name}", named, tuple(sorted(methods - {"OPTIONS", "HEAD"}))
        )
