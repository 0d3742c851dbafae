from collections.abc import Iterator
from contextlib import contextmanager

from django.db import transaction

from crowd.models import Campaign


@contextmanager
def locked(campaign_id: int) -> Iterator[Campaign]:
    """A transaction in which nobody else changes this campaign, with the campaign as it stands now.

    Leases, counters, trust and money all change under this one lock, so they cannot disagree or deadlock.
    Read what you will change inside it. On SQLite the transaction itself is the lock.
    """
    with transaction.atomic():
        yield Campaign.objects.select_for_update(no_key=True).get(pk=campaign_id)
