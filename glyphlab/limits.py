"""Rate limits. They are counted in the database, which every web process shares and which outlives the broker."""

import math
from dataclasses import dataclass
from datetime import timedelta
from ipaddress import IPv6Address, ip_address, ip_network

from django.db.models import F, QuerySet
from django.http import HttpRequest
from django.utils import timezone
from django.utils.crypto import salted_hmac

from glyphlab.models import Tally


class TooMany(Exception):
    def __init__(self, seconds: float) -> None:
        self.seconds = max(1, math.ceil(seconds))
        self.minutes = math.ceil(self.seconds / 60)


@dataclass(frozen=True)
class Limit:
    """So many tries at one thing, in a period that starts with the first."""

    at: tuple[object, ...]
    tries: int
    minutes: int

    def take(self) -> None:
        """Before the try is judged, or many at once would all get past."""
        now = timezone.now()
        Tally.objects.filter(ends_at__lte=now).delete()
        tally, _ = Tally.objects.get_or_create(
            key=self._key, defaults={"ends_at": now + timedelta(minutes=self.minutes)}
        )
        if not self._row.filter(count__lt=self.tries).update(count=F("count") + 1):
            raise TooMany((tally.ends_at - now).total_seconds())

    def give_back(self) -> None:
        self._row.filter(count__gt=0).update(count=F("count") - 1)

    @property
    def _key(self) -> str:
        return salted_hmac(__name__, repr(self.at), algorithm="sha256").hexdigest()  # so that no address is stored

    @property
    def _row(self) -> QuerySet[Tally]:
        return Tally.objects.filter(key=self._key)


def take_all(limits: list[Limit]) -> None:
    """A try that one limit refuses uses up none of the others."""
    for taken, limit in enumerate(limits):
        try:
            limit.take()
        except TooMany:
            for earlier in limits[:taken]:
                earlier.give_back()
            raise


def address_of(request: HttpRequest) -> str:
    """The client's, which `glyphlab.wsgi` has found behind trusted proxies. An IPv6 client holds a whole /64."""
    given = request.META.get("REMOTE_ADDR", "")
    with_port = given.startswith("[") or given.count(":") == 1  # as some proxies write it
    try:
        address = ip_address(given.rpartition(":")[0].strip("[]") if with_port else given)
    except ValueError:
        return "unknown"
    if isinstance(address, IPv6Address):
        return str(address.ipv4_mapped or ip_network((int(address), 64), strict=False))
    return str(address)
