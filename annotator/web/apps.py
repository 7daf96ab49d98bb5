from django.apps import AppConfig
from django.conf import settings

from annotator.translations.compiling import compile_catalogues


class WebConfig(AppConfig):
    name = "annotator.web"

    def ready(self) -> None:
        if settings.ASSETS != settings.PACKAGE:  # a checkout, where a pull changes the sources
            compile_catalogues(only_stale=True)
