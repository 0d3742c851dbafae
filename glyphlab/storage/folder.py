"""The file store in a folder, quick enough for a set in which each glyph is a file."""

import os
import re
from pathlib import Path
from typing import IO, Any

from django.core.files.base import File
from django.core.files.storage import FileSystemStorage

# As `files.store` makes them: new, and inside the folder. Django takes longer to check that than to write the file.
OUR_NAME = re.compile(r"\d+/[a-z-]+/[0-9a-f]{2}/[0-9a-f]{32}(\.[a-z0-9]+)?")


class FolderStorage(FileSystemStorage):
    def path(self, name: str) -> str:
        return f"{self.location}/{name}" if OUR_NAME.fullmatch(name) else super().path(name)

    def save(self, name: str | None, content: Any, max_length: int | None = None) -> str:
        movable = hasattr(content, "temporary_file_path")  # a large upload, which Django moves and need not copy
        if not name or not OUR_NAME.fullmatch(name) or not isinstance(content, File) or movable:
            return super().save(name, content, max_length)
        with self._create(path := self.path(name)) as file:
            try:
                file.writelines(content.chunks())
                file.flush()
            except BaseException:
                Path(path).unlink()  # the part that fitted would keep a full disk full
                raise
        return name

    def _create(self, path: str) -> IO[bytes]:
        how = os.O_WRONLY | os.O_CREAT | os.O_EXCL | getattr(os, "O_BINARY", 0), self.file_permissions_mode or 0o666
        try:
            return os.fdopen(os.open(path, *how), "wb")
        except FileNotFoundError:
            Path(path).parent.mkdir(parents=True, exist_ok=True)
            return os.fdopen(os.open(path, *how), "wb")
