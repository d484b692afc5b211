import os
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any

from django.core.files.storage import FileSystemStorage


class Folder(FileSystemStorage):
    """A local folder or a shared mount."""

    errors = ()  # besides OSError

    def save(self, name: str | None, content: IO[Any], max_length: int | None = None) -> str:
        """Returns once the bytes are on the disk, since a committed row will point at them."""
        name = super().save(name, content, max_length)
        path = Path(self.path(name))
        with path.open("r+b") as file:
            os.fsync(file)
        if os.name == "posix":
            folder = os.open(path.parent, os.O_RDONLY)
            try:
                os.fsync(folder)
            finally:
                os.close(folder)
        return name

    def chunks(self, name: str, size: int, part: range | None = None) -> Iterator[bytes]:
        with self.open(name) as file:
            part = part or range(file.size)
            file.seek(part.start)
            for start in part[::size]:
                yield file.read(min(size, part.stop - start))

    def copy(self, source: str, target: str) -> None:
        with self.open(source) as file:
            self.save(target, file)
