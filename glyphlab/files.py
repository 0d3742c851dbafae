"""A project's stored files. Each is written once under a new name and never changes."""

import errno
import mimetypes
from base64 import b64encode
from collections.abc import Container, Iterator
from contextlib import suppress
from threading import Lock
from uuid import uuid4

from cachetools import LRUCache, cached
from django.apps import apps
from django.core.files.base import ContentFile, File
from django.core.files.storage import default_storage
from django.http import FileResponse, HttpResponse

from glyphlab.errors import Refusal
from glyphlab.storage.folder import UNFINISHED

BROWSER_CACHE = "private, max-age=86400"
ONE_STORE = "Every host must have the same file store: one bucket, or one shared `media` folder."


def store(project_id: int, folder: str, suffix: str, content: bytes | File) -> str:
    name = uuid4().hex
    file = ContentFile(content) if isinstance(content, bytes) else content
    try:
        return default_storage.save(f"{project_id}/{folder}/{name[:2]}/{name}{suffix}", file)
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT):
            raise
        raise Refusal("The file store is full. Whoever runs the server must make room. Then try again.") from error


def read(name: str) -> bytes:
    with default_storage.open(name) as file:
        return file.read()


def _listed(folder: str) -> tuple[list[str], list[str]]:
    try:
        return default_storage.listdir(folder)
    except FileNotFoundError:
        return [], []


def names_in(folder: str) -> Iterator[str]:
    """At any depth."""
    folders, names = _listed(folder)
    yield from (f"{folder}/{name}" for name in names if not name.endswith(UNFINISHED))
    for inner in folders:
        yield from names_in(f"{folder}/{inner}")


def remove_folder(folder: str, keep: Container[str] = ()) -> None:
    """With all in it, but for the files and folders that are to be kept."""
    if folder in keep:
        return
    folders, names = _listed(folder)
    for inner in folders:
        remove_folder(f"{folder}/{inner}", keep)
    for name in (f"{folder}/{name}" for name in names):
        if name not in keep:
            default_storage.delete(name)
    with suppress(OSError):  # it stays while it holds something
        default_storage.delete(folder)


def every_name() -> Iterator[str]:
    """Of all projects. What else a bucket holds is not ours."""
    for folder in filter(str.isdecimal, _listed("")[0]):
        yield from names_in(folder)


def sample_is_present() -> list[bool]:
    """For the images of the oldest and newest pages, which shows whether this store goes with this database."""
    images = apps.get_model("annotation", "Page").objects.values_list("image", flat=True)
    return [default_storage.exists(name) for name in {*images.order_by("pk")[:5], *images.order_by("-pk")[:5]}]


def data_url(jpeg: bytes) -> str:
    return f"data:image/jpeg;base64,{b64encode(jpeg).decode()}"


@cached(LRUCache(64_000_000, getsizeof=len), lock=Lock())
def inline_picture(name: str) -> str:
    """A stored JPEG inside a payload. Participants get pictures this way, so there is no address to guess or share."""
    return data_url(read(name))


def stored_picture(name: str) -> FileResponse:
    content_type = mimetypes.guess_type(name)[0]
    return FileResponse(default_storage.open(name), content_type=content_type, headers={"Cache-Control": BROWSER_CACHE})


def jpeg_response(jpeg: bytes) -> HttpResponse:
    return HttpResponse(jpeg, content_type="image/jpeg", headers={"Cache-Control": BROWSER_CACHE})
