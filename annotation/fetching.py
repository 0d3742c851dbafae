"""Fetching from a library: politely, within limits, and never from a private address unless that is allowed."""

import ipaddress
import socket
import time
from collections.abc import Collection
from urllib.parse import urljoin

import urllib3
from urllib3.util import Retry, Url, parse_url

from glyphlab.errors import Refusal

SILENT_SECONDS = 30
TOTAL_SECONDS = 300
MAX_REDIRECTS = 5
MAX_MANIFEST_BYTES = 50 * 10**6
MAX_IMAGE_BYTES = 500 * 10**6
PORTS = {"http": 80, "https": 443}
RETRIES = Retry(
    total=3,
    redirect=False,
    backoff_factor=1,
    status_forcelist=(429, 500, 502, 503, 504),
    retry_after_max=60,
    raise_on_status=False,
)


def fetch(address: str, max_bytes: int, allowed_private: Collection[str] = ()) -> bytes:
    """`allowed_private` holds hosts, as `name` or `name:port`, that may be on a private network."""
    try:
        for _ in range(MAX_REDIRECTS + 1):
            url = parse_url(address)
            with _connect(url, allowed_private) as pool:
                headers = {"Host": url.netloc or "", "User-Agent": "Glyphlab (IIIF import)"}
                response = pool.urlopen(
                    "GET", url.request_uri, headers=headers, retries=RETRIES, redirect=False, preload_content=False
                )
                with response:
                    if not (location := response.get_redirect_location()):
                        return _body(response, url, max_bytes)
            address = urljoin(address, location)
    except (urllib3.exceptions.HTTPError, OSError, ValueError) as error:
        cause = getattr(error, "reason", error)
        silent = isinstance(cause, urllib3.exceptions.ReadTimeoutError)
        raise Refusal(f"{address} {'did not answer in time' if silent else f'cannot be fetched ({cause})'}") from error
    raise Refusal(f"it redirects more than {MAX_REDIRECTS} times")


def _connect(url: Url, allowed_private: Collection[str]) -> urllib3.HTTPConnectionPool:
    """To the very address that was checked, since a name may resolve differently the next time."""
    if url.scheme not in PORTS or not url.host:
        raise Refusal(f"only http and https addresses are fetched, and not {url}")
    host, port = url.host.strip("[]"), url.port or PORTS[url.scheme]
    numbers = [str(found[4][0]) for found in socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)]
    if not all(map(_is_public, numbers)) and not {url.host, f"{url.host}:{port}"} & set(allowed_private):
        raise Refusal(
            f"{url.host}:{port} is a private address. Whoever runs Glyphlab can allow it in GLYPHLAB_IIIF_PRIVATE_HOSTS"
        )
    if url.scheme == "http":
        return urllib3.HTTPConnectionPool(numbers[0], port, timeout=SILENT_SECONDS)
    return urllib3.HTTPSConnectionPool(
        numbers[0], port, timeout=SILENT_SECONDS, server_hostname=host, assert_hostname=host
    )


def _is_public(number: str) -> bool:
    address = ipaddress.ip_address(number)
    if isinstance(address, ipaddress.IPv6Address):
        translated = address in ipaddress.ip_network("64:ff9b::/96") and ipaddress.ip_address(address.packed[-4:])
        address = address.ipv4_mapped or address.sixtofour or translated or address
    return address.is_global and not address.is_multicast


def _body(response: urllib3.BaseHTTPResponse, url: Url, max_bytes: int) -> bytes:
    if response.status != 200:
        raise Refusal(f"{url} answered {response.status} {response.reason}")
    body, deadline = bytearray(), time.monotonic() + TOTAL_SECONDS
    stated = int(response.headers.get("Content-Length", 0))
    while max(stated, len(body)) <= max_bytes:
        if not (piece := response.read1(1 << 18)):
            return bytes(body)
        if time.monotonic() > deadline:
            raise Refusal(f"{url} took more than {TOTAL_SECONDS} seconds")
        body += piece
    raise Refusal(f"{url} is larger than {max_bytes / 10**6:g} MB, which is the limit")
