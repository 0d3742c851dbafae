"""Links, completion codes and bonus files for the platforms that participants come from."""

from collections.abc import Mapping
from dataclasses import dataclass

from django.db.models import F, Max, OuterRef, Subquery, Sum
from django.db.models.functions import Coalesce
from django.urls import reverse
from django.utils.translation import gettext as _

from crowd.joining import EXTERNAL_ID
from crowd.locking import locked
from crowd.models import Bonus, Campaign, Participant
from glyphlab.bulk import insert_from
from glyphlab.errors import Refusal
from glyphlab.models import User

Platform = Campaign.Platform
PROLIFIC_PARAMETERS = ("PROLIFIC_PID", "STUDY_ID", "SESSION_ID")
REFERENCES = ("STUDY_ID", "SESSION_ID", "source")  # `source` is the researcher's own name for a recruiting channel
PROLIFIC_RETURN = "https://app.prolific.com/submissions/complete?cc="


@dataclass(frozen=True)
class Completion:
    code: str
    url: str


def study_link(campaign: Campaign, origin: str) -> str:
    query = {
        Platform.PROLIFIC: "?" + "&".join(f"{name}={{{{%{name}%}}}}" for name in PROLIFIC_PARAMETERS),
        Platform.OTHER: f"?{campaign.id_parameter}=PARTICIPANT_ID",
    }
    return origin + reverse("crowd:study", args=[campaign.token]) + query.get(Platform(campaign.platform), "")


def identity(campaign: Campaign, query: Mapping[str, str]) -> tuple[str, dict[str, str]]:
    """The participant's ID and the platform's other references, from the link that they opened."""
    references = {name: query[name] for name in REFERENCES if EXTERNAL_ID.fullmatch(query.get(name, ""))}
    if campaign.platform == Platform.LINK:
        return "", references
    prolific = campaign.platform == Platform.PROLIFIC
    external_id = query.get(PROLIFIC_PARAMETERS[0] if prolific else campaign.id_parameter, "").strip()
    if external_id and (not EXTERNAL_ID.fullmatch(external_id) or external_id == "PARTICIPANT_ID"):
        raise Refusal(missing_id())
    return external_id.lower() if prolific else external_id, references


def missing_id() -> str:
    return _("This link lacks your participant ID. Please open the study from your recruiting platform.")


def completion(campaign: Campaign, participant: Participant | None) -> Completion | None:
    """The code for someone whose part is over. Without a participant, for someone who did not consent."""
    if campaign.platform == Platform.LINK:  # no platform checks it, so give one that tells who this was
        return Completion(participant.pseudonym, "") if participant else None
    if not participant:
        code = campaign.no_consent_code
    elif participant.status in (Participant.Status.QUIZ, Participant.Status.SCREENED_OUT):
        code = campaign.screened_out_code
    else:
        code = campaign.completed_code
    return Completion(code, PROLIFIC_RETURN + code if campaign.platform == Platform.PROLIFIC else "")


def make_bonus_file(campaign: Campaign, user: User) -> int:
    """Put all earnings that are in no earlier file into a new one. Returns its number."""
    with locked(campaign.pk):
        people = campaign.participants.filter(simulated="", erased=False)
        filed = Bonus.objects.filter(participant=OuterRef("pk")).values("participant").annotate(all=Sum("amount"))
        due = F("earned") - Coalesce(Subquery(filed.values("all")), 0)
        unpaid = people.alias(due=due).filter(due__gt=0).order_by("pk")
        last = Bonus.objects.filter(participant__campaign=campaign).aggregate(last=Max("file_number"))["last"]
        number = (last or 0) + 1
        line = Bonus(file_number=number, created_by=user)
        if not insert_from(unpaid, line, participant=F("pk"), amount=due):
            raise Refusal("Nobody has earnings that are not in a bonus file yet.")
        return number


def bonus_lines(campaign: Campaign, number: int) -> str:
    """As Prolific's bulk bonus box takes it: `id,amount` in major units, and no header."""
    lines = Bonus.objects.filter(participant__campaign=campaign, participant__erased=False, file_number=number)
    rows = lines.order_by("participant").values_list("participant__external_id", "participant__pseudonym", "amount")
    return "".join(f"{external_id or pseudonym},{amount / 100:.2f}\n" for external_id, pseudonym, amount in rows)
