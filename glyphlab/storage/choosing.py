import os
from typing import Any
from urllib.parse import urlsplit

from django.core.exceptions import ImproperlyConfigured


def chosen_store() -> dict[str, Any]:
    """The entry for `STORAGES` that the environment asks for."""
    if not (url := os.environ.get("GLYPHLAB_S3_URL", "")):
        return {"BACKEND": "glyphlab.storage.folder.FolderStorage"}
    parts = urlsplit(url)
    bucket, _, prefix = parts.path.strip("/").partition("/")
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.username or not bucket:
        raise ImproperlyConfigured("Write GLYPHLAB_S3_URL as https://HOST/BUCKET, or https://HOST/BUCKET/FOLDER.")
    # Without keys the client would search for someone's: in ~/.aws, and then at a cloud's metadata address.
    keys = {name: os.environ.get(f"GLYPHLAB_S3_{name.upper()}", "") for name in ("access_key", "secret_key")}
    if not all(keys.values()):
        raise ImproperlyConfigured("GLYPHLAB_S3_URL needs GLYPHLAB_S3_ACCESS_KEY and GLYPHLAB_S3_SECRET_KEY.")
    options = {
        "endpoint_url": f"{parts.scheme}://{parts.netloc}",
        "bucket_name": bucket,
        "location": prefix,
        "region_name": os.environ.get("GLYPHLAB_S3_REGION", "") or "us-east-1",
        "security_token": None,  # nor may AWS_ variables, which are meant for other programs, add to them
        "session_profile": None,
    }
    return {"BACKEND": "glyphlab.storage.bucket.BucketStorage", "OPTIONS": options | keys}
