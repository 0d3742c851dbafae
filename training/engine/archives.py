"""The description that travels in a safetensors file's header, beside its arrays."""

import json
import mmap
from typing import Any

_KEY = "glyphlab"


def as_metadata(description: dict[str, Any]) -> dict[str, str]:
    # One entry only: safetensors writes several in any order, and equal contents should give equal bytes.
    return {_KEY: json.dumps(description)}


def read_header(data: bytes | mmap.mmap) -> tuple[dict[str, Any], int]:
    """With where the arrays begin. safetensors reads it only from a path, and our files may live in object storage."""
    end = 8 + int.from_bytes(data[:8], "little")
    return json.loads(data[8:end]), end


def read_description(data: bytes | mmap.mmap) -> dict[str, Any]:
    description: dict[str, Any] = json.loads(read_header(data)[0]["__metadata__"][_KEY])
    return description
