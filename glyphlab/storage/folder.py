import os
import re
from contextlib import suppress
from typing import IO, Any

from django.core.files.base import File
from django.core.files.move import file_move_safe
from django.core.files.storage import FileSystemStorage

UNFINISHED = ".unfinished"
# As `files.store` makes them, so inside the folder. Django takes longer to check that than to write the file.
_OUR_NAME = re.compile(r"\d+/[a-z-]+/[0-9a-f]{2}/[0-9a-f]{32}(\.[a-z0-9]+)?")


class FolderStorage(FileSystemStorage):
    """As in a bucket, a file takes the name that it is given, and appears whole or not at all.

    So a backup never copies half of one, and a full disk is not kept full by the part that fitted.
    """

    def __str__(self) -> str:
        return str(self.location)

    def path(self, name: str) -> str:
        return f"{self.location}/{name}" if _OUR_NAME.fullmatch(name) else super().path(name)

    def save(self, name: str | None, content: IO[Any], max_length: int | None = None) -> str:
        # Django's own search for a free name, and pathlib, would be a third of an import of many small files.
        assert name
        draft = (path := self.path(name)) + UNFINISHED
        try:
            try:
                _write(content, draft)
            except FileNotFoundError:
                os.makedirs(os.path.dirname(path), exist_ok=True)  # noqa: PTH103, PTH120
                _write(content, draft)
            os.rename(draft, path)  # noqa: PTH104
        except BaseException:
            with suppress(OSError):
                os.unlink(draft)  # noqa: PTH108
            raise
        return name


def _write(content: IO[Any], path: str) -> None:
    if hasattr(content, "temporary_file_path"):  # a large upload, which is on disk already
        file_move_safe(content.temporary_file_path(), path, allow_overwrite=True)
        return
    with os.fdopen(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600), "wb") as file:
        file.writelines((content if isinstance(content, File) else File(content)).chunks())
