"""The files that a campaign offers, in the dashboard and the API alike."""

import orjson
from django.http import Http404, HttpResponse, StreamingHttpResponse

from crowd.exports import judgment_table
from crowd.models import Campaign, Participant
from crowd.privacy import personal_data
from crowd.recruiting import bonus_lines
from glyphlab.access import may_edit, require_editor
from glyphlab.downloads import CSV, attachment, csv_stream
from glyphlab.models import User


def judgments_file(campaign: Campaign, user: User) -> StreamingHttpResponse:
    table = judgment_table(campaign, with_tests=may_edit(user, campaign.project))
    return csv_stream(f"judgments-{campaign.pk}.csv", *table)


def personal_data_file(participant: Participant, user: User) -> HttpResponse:
    require_editor(user, participant.campaign.project, "a participant's personal data")
    content = orjson.dumps(personal_data(participant), option=orjson.OPT_INDENT_2)
    return attachment(f"participant-{participant.pseudonym}.json", "application/json", content)


def bonus_file(campaign: Campaign, number: int, user: User) -> HttpResponse:
    require_editor(user, campaign.project, "bonus files, which hold participants' IDs")
    if not (lines := bonus_lines(campaign, number)):
        raise Http404
    return attachment(f"bonuses-{campaign.pk}-{number}.csv", CSV, lines)
