"""How many judgments a second `glyphlab serve` takes, with quiz, hidden test questions, consensus and pay on.

Simulated clients make the browser's requests, pictures included, and send 30-point polygons. Only the minimum time
and the cap for each participant are lifted. One real item in ten is drawn badly, so that disagreements reopen items.
"""

import argparse
import json
import time
from contextlib import nullcontext
from pathlib import Path
from random import Random
from typing import Any

import label_studio_peer
import numpy as np
import orjson
import shapely
from crowd_staging import serving, stage_campaign, throwaway_home
from load_costs import cpu_seconds, flush_ms, seconds_in_transactions, training_meanwhile
from load_driver import Connection, drive

POINTS = 30
Key = tuple[str, str]


def key_of(shown: dict[str, Any]) -> Key:
    """A client tells items apart as a person does: by the pictures."""
    return shown["picture"], shown["targets"][0][0]


def prepared_answers(campaign: Any) -> dict[Key, list[bytes]]:
    """Ten ways to draw each glyph, made beforehand so that the clients leave the cores to the server."""
    from annotation.outlines import current_outlines
    from crowd.kinds import kind_of

    regions = {outline.glyph_id: outline.region for outline in current_outlines(campaign.project)}
    random, answers = np.random.default_rng(0), {}
    for item in campaign.items.filter(subject__in=regions):
        boundary = regions[item.subject].exterior
        ways = []
        for way in range(10):
            along = (np.arange(POINTS) + random.random()) / POINTS
            points = shapely.get_coordinates(shapely.line_interpolate_point(boundary, along, normalized=True))
            points += random.normal(0, 0.7, points.shape) - item.data["box"][:2]
            if way == 0 and item.role == "work":
                points = (points + points.mean(axis=0)) / 2
            mark = {"rings": [{"points": points.round(2).tolist(), "hole": False}], "variant": 0}
            ways.append(
                orjson.dumps({"marks": [mark | {"similarity": 4, "damage": 2, "difficulty": 2}], "comment": ""})
            )
        answers[key_of(kind_of(campaign).present(item, {}))] = ways
    return answers


class Client:
    def __init__(self, port: int, path: str, answers: dict[Key, list[bytes]], seed: int) -> None:
        self.connection, self.path, self.answers, self.random = Connection(port), path, answers, Random(seed)
        self.items: list[dict[str, Any]] | None = None

    def enter(self) -> None:
        connection = self.connection
        connection.request("GET", self.path)
        connection.headers["X-CSRFToken"] = connection.cookies["csrftoken"]
        connection.request("POST", self.path, b"consent=yes", "application/x-www-form-urlencoded")
        connection.request("GET", self.path)
        self.items = connection.json("POST", f"{self.path}sheet/", {}).get("items", [])

    def __call__(self) -> bool:
        if self.items is None:
            self.enter()
        if not self.items:
            return False
        answer = self.random.choice(self.answers[key_of(self.items[0])])
        receipt = orjson.loads(self.connection.request("POST", f"{self.path}answers/{self.items[0]['id']}/", answer))
        self.items = receipt["next"].get("items", []) if receipt["next"] else self.items[1:]
        return True


def over_assigned(campaign: Any) -> int:
    """From the leases and judgments themselves, not from the product's counters."""
    from django.db.models import Count, F, Q

    from crowd.models import Lease

    holding = Q(judgment__standing="counted") | Q(judgment=None, sheet__expires_at__isnull=False)
    touched = Lease.objects.filter(participant__simulated="", item__role="work").values("item")
    counts = Lease.objects.filter(holding, item__in=touched).values("item").annotate(held=Count("pk"))
    return counts.filter(Q(held__gt=F("item__needed")) | Q(held__gt=campaign.max_judgments)).count()


def measure(options: argparse.Namespace) -> dict[str, Any]:
    with throwaway_home(production=options.postgresql):
        from crowd.models import Judgment

        # Nobody gets a test question twice, so there must be one for each sheet that a client could finish.
        campaign = stage_campaign(options.items, round(250 * options.seconds / options.clients) + 20, options.done)
        answers, path = prepared_answers(campaign), f"/study/{campaign.token}/"
        alone = options.postgresql and options.clients == 1
        held = -seconds_in_transactions() if alone else 0
        with serving() as port, training_meanwhile(campaign.project) if options.training else nullcontext():
            Connection(port).request("GET", path)
            time.sleep(3)  # the workers are still starting
            clients, before = [Client(port, path, answers, seed) for seed in range(options.clients)], cpu_seconds()
            report = drive(clients, options.seconds, options.pace)
            used = cpu_seconds() - before
        report["cpu_ms_a_judgment"] = {part: round(1000 * used[part] / report["judgments"], 2) for part in used}
        report["kb_a_judgment"] = round(sum(each.connection.received for each in clients) / report["judgments"] / 1000)
        report["flush_ms"] = flush_ms()
        if alone:
            report["lock_ms_at_most"] = round(1000 * (held + seconds_in_transactions()) / report["judgments"], 2)
        stored = Judgment.objects.filter(participant__simulated="").count()
        report["errors"] += abs(stored - report["judgments"])
        turned_away = campaign.participants.exclude(status__in=["quiz", "working"]).count()
        return report | {"over_assigned": over_assigned(campaign), "turned_away": turned_away}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--items", type=int, default=10_000)
    parser.add_argument("--clients", type=int, default=16)
    parser.add_argument("--seconds", type=float, default=20)
    parser.add_argument("--done", type=float, default=0, help="the share of items that is judged beforehand")
    parser.add_argument("--pace", type=float, default=0, help="seconds that a client thinks before each judgment")
    parser.add_argument("--postgresql", action="store_true", help="start PostgreSQL and Redis, in place of SQLite")
    parser.add_argument("--training", action="store_true", help="train on the same host meanwhile")
    parser.add_argument("--label-studio", type=Path, metavar="VENV", help="a venv with label-studio and gunicorn")
    parser.add_argument("--json", action="store_true")
    options = parser.parse_args()

    report = measure(options)
    if options.label_studio:
        peer = label_studio_peer.measure(options.label_studio, options.items, options.clients, options.seconds)
        report |= {
            "label_studio": peer,
            "ratio": round(report["judgments_per_second"] / peer["judgments_per_second"], 1),
        }
    print(json.dumps(report) if options.json else "\n".join(f"{name}: {value}" for name, value in report.items()))


if __name__ == "__main__":
    main()
