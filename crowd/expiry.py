"""Taking back sheets whose time is up."""

from datetime import datetime

from django.utils import timezone

from crowd.locking import locked
from crowd.models import Campaign, Participant, Sheet
from crowd.prepared import Prepared
from crowd.sheets import close_sheet
from crowd.trust import review_status

_live = Sheet.objects.filter(expires_at__isnull=False)
_next_to_expire = Prepared(lambda campaign: _live.filter(campaign=campaign).order_by("expires_at")[:1])


def expire_sheets(campaign: Campaign, now: datetime) -> None:
    """Under the campaign's lock."""
    while (sheet := next(iter(_next_to_expire(campaign.pk)), None)) and sheet.expires_at and sheet.expires_at < now:
        close_sheet(campaign, sheet.participant, sheet)
        if sheet.participant.status == Participant.Status.WORKING:  # a missed test counts on an unfinished sheet too
            review_status(campaign, sheet.participant)


def expire_everywhere() -> None:
    """For campaigns where nobody is asking for work, which would otherwise see to it."""
    now = timezone.now()
    for campaign_id in set(_live.filter(expires_at__lt=now).values_list("campaign", flat=True)):
        with locked(campaign_id) as campaign:
            expire_sheets(campaign, now)
