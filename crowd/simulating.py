"""A simulated crowd, for rehearsals. It goes through the same functions as people do."""

from collections.abc import Sequence
from datetime import timedelta
from itertools import cycle
from random import Random

from django.utils import timezone

from crowd.joining import join, leave
from crowd.judging import submit
from crowd.kinds import Behaviour, kind_of
from crowd.leasing import Turn, items_with_room, next_turn
from crowd.models import Campaign, Judgment, Participant
from glyphlab.errors import Refusal
from glyphlab.progress import Progress, silent

CAREFUL, SLOPPY, SPAMMING, CONFUSED = Behaviour
USUAL_CROWD = (CAREFUL, CAREFUL, SLOPPY, CAREFUL, SPAMMING, CAREFUL, CONFUSED, CAREFUL, SLOPPY, CAREFUL)
FRUITLESS_LIMIT = 50


def simulate_crowd(
    campaign: Campaign,
    random: Random,
    progress: Progress = silent,
    behaviours: Sequence[Behaviour] = USUAL_CROWD,
    leave_open: int = 0,
) -> None:
    """Send in participants, one after another, until at most `leave_open` items want a judgment."""
    fruitless = 0
    for behaviour in cycle(behaviours):
        remaining = items_with_room(campaign).count()
        if remaining <= leave_open:
            return
        progress((campaign.size - remaining) / (campaign.size - leave_open), f"{remaining:,} items to go")
        participant = join(campaign, simulated=behaviour)
        _work(participant, behaviour, random, leave_open)
        helped = participant.judgments.filter(standing=Judgment.Standing.COUNTED).exists()
        fruitless = 0 if helped else fruitless + 1
        if fruitless > FRUITLESS_LIMIT:
            raise Refusal(f"{FRUITLESS_LIMIT} simulated participants in a row could do no work in “{campaign}”.")


def _work(participant: Participant, behaviour: Behaviour, random: Random, leave_open: int) -> None:
    campaign = participant.campaign
    kind = kind_of(campaign)
    seconds_an_item = max(20, 2 * campaign.min_seconds / campaign.sheet_size) * random.uniform(0.7, 1.3)
    # Their clock starts in the past and runs at a person's pace, so that the minimum time holds for them too.
    clock = timezone.now() - timedelta(seconds=seconds_an_item * min(campaign.max_per_participant, 10_000))
    turn: Turn | None = next_turn(participant, clock)
    while turn and turn.leases:
        last_sheet = leave_open and not items_with_room(campaign)[leave_open:].exists()
        for lease in turn.leases:
            clock += timedelta(seconds=seconds_an_item)
            receipt = submit(
                participant.token, lease.pk, kind.simulate(lease.item, lease.secret, behaviour, random), clock
            )
        turn = None if last_sheet else receipt.turn
    leave(participant)
