"""Collects the `urlpatterns` of every module in this package."""

import pkgutil
from importlib import import_module

from django.urls import URLPattern, URLResolver, path
from django.views.decorators.cache import cache_control
from django.views.i18n import JavaScriptCatalog

from annotator import web

catalogue = cache_control(private=True, max_age=3600)(JavaScriptCatalog.as_view())

urlpatterns: list[URLPattern | URLResolver] = [path("catalogue.js", catalogue, name="js-catalogue")]
for module in pkgutil.iter_modules(web.__path__, f"{web.__name__}."):
    if module.name != __name__:
        urlpatterns += getattr(import_module(module.name), "urlpatterns", [])
