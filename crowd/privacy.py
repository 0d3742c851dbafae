"""A participant's right to see their data, and to have it erased."""

from crowd.joining import leave
from crowd.kinds import Json
from crowd.locking import locked
from crowd.models import Participant, new_token
from crowd.pay import money
from glyphlab.jobs.results import drop_downloads, with_downloads


def personal_data(participant: Participant) -> Json:
    campaign = participant.campaign
    return {
        "campaign": campaign.name,
        "pseudonym": participant.pseudonym,
        "id": participant.external_id,
        "references": participant.references,
        "simulated": bool(participant.simulated),
        "consented_at": participant.joined_at,
        "consent_text": participant.consent.text,
        "status": participant.get_status_display(),
        "accuracy": participant.trust,
        "earned": money(participant.earned, campaign.currency),
        "sheets": list(participant.sheets.order_by("pk").values("opened_at", "size", "answered", "seconds")),
        # Without grades or standings, which would show which items were hidden test questions.
        "judgments": list(participant.judgments.order_by("pk").values("created_at", "answer", "comment")),
        "messages": list(participant.messages.order_by("pk").values("created_at", "text")),
    }


def erase(participant: Participant) -> None:
    """Remove identifiers and all that they wrote. Their anonymous answers and totals stay."""
    with locked(participant.campaign_id):
        leave(participant)
        participant.judgments.update(comment="")
        participant.messages.all().delete()
        participant.external_id, participant.references, participant.erased = "", {}, True
        participant.token = new_token()
        participant.save(update_fields=["external_id", "references", "erased", "token"])
    # Exports that wait for download may quote their comments, and can be made again.
    drop_downloads(with_downloads(participant.campaign.project.jobs.all()))
