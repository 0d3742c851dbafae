"""What sheets earn, inside a budget that is never exceeded. Callers hold the campaign's lock and save the campaign."""

from django.db.models import F

from crowd.models import Campaign, Participant, Sheet
from crowd.prepared import save_fields

RESERVE_SHARE = 0.05
CURRENCIES = {"USD": "$", "GBP": "£", "EUR": "€", "MXN": "MX$", "CHF": "CHF "}


def money(amount: float, currency: str) -> str:
    return f"{CURRENCIES[currency]}{amount / 100:,.2f}"


def reserve(campaign: Campaign) -> int:
    """The part of the budget that only late answers may use: a twentieth, and at least one sheet."""
    return max(campaign.pay, round((campaign.budget or 0) * RESERVE_SHARE))


def can_afford(campaign: Campaign, price: int) -> bool:
    if not price or campaign.budget is None:
        return True
    return campaign.committed + price <= campaign.budget - reserve(campaign)


def price_for(campaign: Campaign, participant: Participant) -> int:
    return max(campaign.pay, participant.agreed_pay)


def settle(campaign: Campaign, participant: Participant, sheet: Sheet) -> None:
    """Bring the earnings of a sheet that is no longer live up to its answered share, rounded up."""
    unpaid = -(-sheet.price * sheet.answered // sheet.size) - sheet.earned
    paid = unpaid if campaign.budget is None else min(unpaid, campaign.budget - campaign.committed)
    campaign.committed += paid
    participant.earned += paid
    sheet.earned += paid
    sheet.owed = unpaid - paid
    save_fields(sheet, "answered", "given_up", "expires_at", "seconds", "earned", "owed")
    if paid:
        Participant.objects.filter(pk=participant.pk).update(earned=F("earned") + paid)  # the caller's copy may be old


def pay_what_is_owed(campaign: Campaign) -> None:
    for sheet in campaign.sheets.filter(owed__gt=0).order_by("pk"):
        settle(campaign, sheet.participant, sheet)
