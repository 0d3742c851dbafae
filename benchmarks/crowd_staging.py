"""A throwaway installation with one large outline campaign on the synthetic sample codex."""

import os
import signal
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from random import Random
from typing import Any

import django
from bulk_rows import bulk_loading, insert_from
from django.db import connection
from services import Server, free_port, production_services


@contextmanager
def installed(folder: Path, *, production: bool) -> Iterator[dict[str, Server]]:
    """Sets Django up on the installation in `folder`, which is made if it is new. Yields its servers."""
    for name in ("DATABASE_URL", "REDIS_URL", "EMAIL_URL", *(n for n in os.environ if n.startswith("GLYPHLAB_S3"))):
        os.environ.pop(name, None)  # a benchmark never touches a real installation
    with production_services(folder) if production else nullcontext({}) as servers:
        os.environ.update(GLYPHLAB_HOME=str(folder / "home"), DJANGO_SETTINGS_MODULE="glyphlab.settings")
        os.environ["GLYPHLAB_JOINS_PER_HOUR"] = "0"  # the whole simulated crowd comes from one address
        django.setup()
        from glyphlab.migrating import migrate

        migrate()
        yield servers


@contextmanager
def throwaway_home(*, production: bool = False) -> Iterator[None]:
    with tempfile.TemporaryDirectory() as folder, installed(Path(folder), production=production):
        yield


@contextmanager
def serving() -> Iterator[int]:
    """`glyphlab serve` on its defaults. Yields the port."""
    connection.close()
    os.sync()  # or the staged rows would still be on their way to the disk during the measurement
    port = free_port()
    command = [sys.executable, "-m", "glyphlab", "serve", "--port", str(port)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout and any("Ctrl-C" in line for line in server.stdout), "the server did not start"
            yield port
        finally:
            server.send_signal(signal.SIGINT)


def stage_campaign(items: int, hidden_questions: int, done: float = 0) -> Any:
    """The `large` preset, paid, with the codex's items repeated up to `items`. The first share `done` is judged."""
    from annotation.outlining.building import Plan, plan_campaign
    from annotation.outlining.questions import questions_from_outlines
    from annotation.sample_codex import add_sample_codex
    from crowd.campaigns import change_settings, launch
    from crowd.kinds import Behaviour, kind_of
    from glyphlab.accounts import administrator
    from glyphlab.jobs.running import run_here
    from glyphlab.projects import create_project

    project = create_project("Benchmark", administrator(), synthetic=True, rehearsal=True)
    add_sample_codex(project)
    made = run_here(plan_campaign(project.catalogs.get(), Plan("Benchmark", paid=True, limit=items + 46)))
    campaign, random = project.campaigns.get(pk=made["campaign"]), Random(0)
    questions_from_outlines(campaign, 46, random=random)
    change_settings(campaign, {"min_seconds": 0, "max_per_participant": 10**6, "budget": 10**9}, {})

    with bulk_loading():
        kind = kind_of(campaign)
        for item in campaign.items.filter(role="work") if done else []:
            item.result = kind.validate(item, {}, kind.simulate(item, {}, Behaviour.CAREFUL, random))
            item.certainty = random.uniform(0.8, 1)
            item.save()
        _repeat_items(campaign, "hidden", hidden_questions)
        _repeat_items(campaign, "work", items)
        project.campaigns.update(size=items, begun=round(items * done))
        if done:
            _add_history(campaign, round(items * done))
    launch(campaign)
    campaign.refresh_from_db()
    return campaign


def _repeat_items(campaign: Any, role: str, wanted: int) -> None:
    copied = {name: name for name in ("campaign_id", "role", "data", "truth", "needed", "result", "certainty")}
    while (missing := wanted - campaign.items.filter(role=role).count()) > 0:
        highest = campaign.items.latest("subject").subject
        source = f"crowd_item WHERE role = '{role}' ORDER BY id LIMIT {missing}"
        insert_from(campaign.items.model, source, subject=f"{highest} + id", **copied)


def _add_history(campaign: Any, count: int) -> None:
    """Two agreeing judgments an item, in sheets of three, by participants who did eleven sheets each."""
    from crowd.models import Judgment, Lease, Participant, Sheet

    work = campaign.items.filter(role="work")
    last = work.order_by("pk")[count - 1].pk
    work.filter(pk__lte=last).update(state="agreed", taken=2, judged=2)
    twice = f"crowd_item, (SELECT 0 AS k UNION SELECT 1) AS pair WHERE role = 'work' AND id <= {last}"
    person, sheet, lease = "id / 33 * 2 + k + 1", "id / 3 * 2 + k + 1", "id * 2 + k"
    ours = {"campaign_id": str(campaign.pk)}
    insert_from(
        Participant,
        f"(SELECT DISTINCT {person} AS n FROM {twice}) AS people",
        id="n",
        token="'staged' || n",
        consent_id=str(campaign.consents.create(text="Simulated").pk),
        status="'working'",
        simulated="'careful'",
        **ours,
    )
    insert_from(
        Sheet,
        f"(SELECT {sheet} AS n, MIN({person}) AS who, COUNT(*) AS size FROM {twice} GROUP BY 1) AS sheets",
        id="n",
        participant_id="who",
        is_quiz="FALSE",
        size="size",
        answered="size",
        opened_at="CURRENT_TIMESTAMP",
        seconds="60 + n / 1000.0",
        price="0",
        **ours,
    )
    shared = {"item_id": "id", "participant_id": person}
    insert_from(Lease, twice, id=lease, sheet_id=sheet, subject="subject", **shared)
    insert_from(Judgment, twice, lease_id=lease, answer="result", standing="'counted'", **shared, **ours)
