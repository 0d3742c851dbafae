import fcntl
from collections.abc import Iterator
from contextlib import contextmanager

from django.conf import settings
from django.db import connection, transaction

from crowd.models import Campaign
from crowd.prepared import Prepared

_lock = Prepared(lambda key: Campaign.objects.select_for_update(no_key=True).filter(pk=key))


@contextmanager
def locked(campaign_id: int) -> Iterator[Campaign]:
    """A transaction in which nobody else changes this campaign, with the campaign as it stands now.

    Leases, counters, trust and money all change under this one lock, so they cannot disagree or deadlock.
    Read what you will change inside it. On SQLite the transaction itself is the lock.
    """
    with _in_turn(), transaction.atomic():
        if not (found := _lock(campaign_id)):
            raise Campaign.DoesNotExist
        yield found[0]


@contextmanager
def _in_turn() -> Iterator[None]:
    """SQLite's writers wait by sleeping and trying again, which leaves the lock idle. This makes them queue."""
    if connection.vendor != "sqlite" or connection.in_atomic_block:
        yield
        return
    with (settings.HOME / "writers.lock").open("ab", buffering=0) as queue:
        fcntl.flock(queue, fcntl.LOCK_EX)
        yield
