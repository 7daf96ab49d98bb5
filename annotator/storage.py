"""The default storage: a folder in the site's home."""

from django.core.files import File
from django.core.files.storage import FileSystemStorage


class HomeStorage(FileSystemStorage):
    def _save(self, name: str, content: File) -> str:
        """Half a file that filled the disk would keep everyone from saving, so it is removed."""
        try:
            return super()._save(name, content)  # type: ignore[misc]
        except OSError:
            self.delete(name)
            raise
