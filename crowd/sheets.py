"""The end of a sheet: finished, given up or expired. Its unanswered items return to the pool, and it is paid."""

from django.db.models import F

from crowd.models import Campaign, Item, Participant, Sheet
from crowd.pay import pay_what_is_owed, settle
from crowd.prepared import save_fields
from crowd.redundancy import DECIDED


def close_sheet(campaign: Campaign, participant: Participant, sheet: Sheet) -> None:
    """Under the campaign's lock. For a sheet that was closed before, this pays for its late answers."""
    before = campaign.committed, campaign.begun
    if sheet.live:
        if sheet.answered < sheet.size:
            _release_leases(campaign, sheet)
        sheet.expires_at = None
        campaign.committed -= sheet.price
    settle(campaign, participant, sheet)
    if before[0] == campaign.budget and campaign.committed < before[0]:  # only a spent budget leaves debts
        pay_what_is_owed(campaign)
    if (campaign.committed, campaign.begun) != before:
        save_fields(campaign, "committed", "begun")


def close_sheet_in_hand(campaign: Campaign, participant: Participant) -> None:
    for sheet in participant.sheets.filter(expires_at__isnull=False):
        sheet.given_up = not sheet.is_quiz
        close_sheet(campaign, participant, sheet)


def _release_leases(campaign: Campaign, sheet: Sheet) -> None:
    items = Item.objects.filter(pk__in=sheet.leases.filter(judgment=None).values("item"), role=Item.Role.WORK)
    items.update(taken=F("taken") - 1)
    items.filter(state__in=DECIDED).update(needed=F("taken"))  # decided meanwhile: nobody else need look
    campaign.begun -= items.filter(taken=0).count()
