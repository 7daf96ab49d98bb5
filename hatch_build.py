"""Compiles the translations into every wheel, and into the checkout for an editable install."""

import runpy
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class CompileTranslations(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        compiling = Path(self.root, "annotator", "translations", "compiling.py")
        runpy.run_path(str(compiling))["compile_catalogues"]()
