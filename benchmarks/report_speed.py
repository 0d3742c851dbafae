"""How long the rating report takes on many (simulated) ratings: by `glyphlab compare`, and as a campaign's page."""

import argparse
import json
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from random import Random
from typing import Any

from crowd_staging import serving, throwaway_home
from django.db import transaction
from django.utils import timezone
from load_driver import Connection

SIDES = ("One", "Other")
RATERS_AN_ITEM, ITEMS_A_RATER = 10, 50


def seconds(action: Callable[[], Any]) -> dict[str, float]:
    times = []
    for _ in range(3):
        began = time.monotonic()
        action()
        times.append(round(time.monotonic() - began, 2))
    return {"first": times[0], "median": statistics.median(times)}


def judgments(count: int) -> list[tuple[int, int, dict[str, Any]]]:
    """Item, rater and answer."""
    random, rows = Random(0), []
    for number in range(count):
        item, turn = divmod(number, RATERS_AN_ITEM)
        ratings = {side: random.randint(1, 7) for side in SIDES}
        answer = {"sides": random.sample(SIDES, 2), "ratings": ratings, "preference": random.randint(-2, 2)}
        rows.append((item, item // ITEMS_A_RATER * RATERS_AN_ITEM + turn, answer))
    return rows


@transaction.atomic
def stage(rows: list[tuple[int, int, dict[str, Any]]]) -> Any:
    from PIL import Image

    from annotation.images import to_jpeg
    from crowd.models import Item, Judgment, Lease, Participant, Sheet
    from glyphlab import files
    from glyphlab.accounts import administrator
    from glyphlab.projects import create_project

    project = create_project("Benchmark", administrator(), synthetic=True, rehearsal=True)
    options = {"runs": [], "methods": ["grad-cam"], "conditions": SIDES, "only_right": False, "parts": "both"}
    campaign = project.campaigns.create(name="Benchmark", kind="rating", options=options)
    picture = files.store(project.pk, "heatmaps", ".jpg", to_jpeg(Image.effect_noise((256, 256), 20)))
    shared = {
        "references": [{"picture": picture, "width": 128, "height": 128, "parts": "M1 1L9 1L9 9L1 9Z"}] * 4,
        "heatmaps": {side: {"picture": picture, "match": 0.5, "heatmap": 0} for side in SIDES},
    }
    items = Item.objects.bulk_create(
        Item(campaign=campaign, subject=n, data=shared | {"glyph": n, "sign": f"S{n % 100}"}, judged=RATERS_AN_ITEM)
        for n in range(rows[-1][0] + 1)
    )
    consent = campaign.consents.create(text="Simulated")
    people = Participant.objects.bulk_create(
        Participant(campaign=campaign, consent=consent, simulated="careful") for _ in range(rows[-1][1] + 1)
    )
    sheet = Sheet.objects.create(
        campaign=campaign, participant=people[0], is_quiz=False, size=1, price=0, opened_at=timezone.now()
    )
    leases = Lease.objects.bulk_create(
        Lease(sheet=sheet, participant=people[rater], item=items[item], subject=item) for item, rater, _ in rows
    )
    Judgment.objects.bulk_create(
        Judgment(
            lease=lease,
            campaign=campaign,
            item=lease.item,
            participant=lease.participant,
            answer=answer,
            comment="Simulated",
            standing="counted",
        )
        for lease, (_, _, answer) in zip(leases, rows, strict=True)
    )
    return campaign


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--ratings", type=int, default=100_000)
    rows = judgments(parser.parse_args().ratings // 2)

    with throwaway_home():
        from django.conf import settings

        from glyphlab.accounts import administrator, sign_in_path

        table = Path(settings.HOME) / "ratings.csv"
        lines = [f"g{item},p{rater},{side},{answer['ratings'][side]}" for item, rater, answer in rows for side in SIDES]
        table.write_text("\n".join(["item,participant,condition,rating", *lines]))
        command = [sys.executable, "-m", "glyphlab", "compare", table, "--out", table.with_name("report")]
        report = {"compare, with start-up": seconds(lambda: subprocess.run(command, check=True, capture_output=True))}

        url, sign_in = stage(rows).get_absolute_url() + "report/", sign_in_path(administrator())
        with serving() as port:
            time.sleep(3)  # the workers are still starting
            browser = Connection(port)
            browser.request("GET", sign_in)
            report["campaign page"] = seconds(lambda: browser.request("GET", url))
            report["campaign zip"] = seconds(lambda: browser.request("GET", url + "report.zip"))
    print(json.dumps({"seconds": report}, indent=1))


if __name__ == "__main__":
    main()
