"""Keeps the catalogues in annotator/locale in step with the source. See docs/languages.md."""
