"""Reading environment variables as people write them. An empty one counts as unset, and a bad one is named."""

import os
from urllib.parse import urlsplit

from django.core.exceptions import ImproperlyConfigured


def text(name: str, default: str = "") -> str:
    return os.environ.get(name, "").strip() or default


def listed(name: str) -> list[str]:
    return [entry.strip() for entry in text(name).split(",") if entry.strip()]


def whole_number(name: str, default: int, least: int = 0) -> int:
    if not (given := text(name, str(default))).isdecimal() or int(given) < least:
        raise ImproperlyConfigured(f"{name} is a whole number, {least} or more.")
    return int(given)


def service_address(name: str, example: str) -> str:
    """Without a scheme, a client would guess at one, or quote the password in its error."""
    if (address := text(name)) and "://" not in address:
        raise ImproperlyConfigured(f"Write {name} as {example}.")
    return address


def site_address(name: str) -> str:
    parts = urlsplit(address := text(name).rstrip("/"))
    if address and (parts.scheme not in ("http", "https") or not parts.hostname or any(parts[2:])):
        raise ImproperlyConfigured(f"Write {name} with its scheme and no path, as in https://glyphs.example.org.")
    return address
