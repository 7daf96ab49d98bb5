"""The two keys that readers add to a document's `meta`."""

from typing import Any, Final

from ner_engine.document import Document

# (file, line) where the document starts. No writer writes it.
ORIGIN: Final = "wifaq_origin"
# The name of the long token file that the document was cut from. Pieces arrive in order.
PIECE_OF: Final = "piece_of"


def origin(document: Document) -> tuple[str, int | None]:
    """The file and line that a document came from, in the order that InputError takes them."""
    return document.meta.get(ORIGIN, ("", None))


def own_meta(document: Document) -> dict[str, Any]:
    """The metadata that is worth storing or writing."""
    return {key: value for key, value in document.meta.items() if key != ORIGIN}
