"""The minimum time for a sheet."""

import math
from datetime import datetime

from django.utils.translation import gettext as _

from crowd.models import Campaign, Sheet
from glyphlab.errors import Refusal


class TooSoon(Refusal):
    """The same request is welcome after `seconds`."""

    def __init__(self, seconds: float) -> None:
        super().__init__(_("That was quick. Please look over your answer. It will be sent in a moment."))
        self.seconds = math.ceil(seconds)


def require_time_for(answers: int, campaign: Campaign, sheet: Sheet, now: datetime) -> None:
    least = campaign.min_seconds * min(answers / campaign.sheet_size, 1)
    if (wait := least - (now - sheet.opened_at).total_seconds()) > 0:
        raise TooSoon(wait)
