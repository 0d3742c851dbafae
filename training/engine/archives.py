"""The description that travels in a safetensors file's header, beside its arrays."""

import json
from typing import Any

_KEY = "glyphlab"


def as_metadata(description: dict[str, Any]) -> dict[str, str]:
    # One entry only: safetensors writes several in any order, and equal contents should give equal bytes.
    return {_KEY: json.dumps(description)}


def read_description(data: bytes) -> dict[str, Any]:
    """safetensors reads metadata only from a path, and our files may live in object storage."""
    header_length = int.from_bytes(data[:8], "little")
    header = json.loads(data[8 : 8 + header_length])
    description: dict[str, Any] = json.loads(header["__metadata__"][_KEY])
    return description
