"""Runs a simulated crowd and tiny trainings on both set-ups while it breaks things, and then audits the database.

Each set-up gets process and mount namespaces of its own (Linux, with `unshare`), so that nothing else can be killed and
nothing is left behind. Its home and its file store are each a small tmpfs in there, so that no real disk is filled. The
status is 1 if any check fails.
"""

import argparse
import json
import math
import os
import signal
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from random import Random
from typing import IO, Any

from crowd_load import prepared_answers
from crowd_staging import installed, stage_campaign
from fault_injection import Host, Saboteur, kill
from fault_users import LEASE_MINUTES, Crowd, Researcher
from services import Server, free_port, wait_for

SET_UPS = ("embedded", "production")


def in_rounds(names: list[str], random: Random) -> Iterator[str]:
    """Every fault once, and then rounds in which those that take long to recover from come half as often."""
    yield from random.sample(names, len(names))
    names = names + [name for name in names if name not in ("host", "web-server", "training")]
    while True:
        yield from random.sample(names, len(names))


def measure(options: argparse.Namespace, servers: dict[str, Server], log: IO[bytes]) -> dict[str, Any]:
    from fault_audit import Witnessed, audit, planted_errors_caught

    from crowd.campaigns import change_settings
    from crowd.models import Campaign, Judgment, Sheet
    from crowd.recruiting import make_bonus_file
    from glyphlab.accounts import administrator
    from glyphlab.errors import Refusal
    from glyphlab.models import Job

    deadline = time.monotonic() + 60 * options.minutes
    campaign, port, random = stage_campaign(options.judgments + 5000, 40), free_port(), Random(options.seed)
    change_settings(campaign, {"lease_minutes": LEASE_MINUTES}, {})
    Campaign.objects.update(platform=Campaign.Platform.OTHER)
    crowd = Crowd(port, f"/study/{campaign.token}/", prepared_answers(campaign), options.seed)
    researcher = Researcher(port, campaign)
    saboteur = Saboteur(Host(port, log), servers, crowd, researcher, random)
    faults = {name: fault for name, fault in saboteur.faults().items() if name not in options.skip}
    plan = list(islice(in_rounds(list(faults), random), options.faults or len(faults)))
    share, done = -(-options.judgments // len(plan)), []

    with crowd.working():
        for number, name in enumerate(plan, start=1):
            crowd.give(max(share * number - len(crowd.acknowledged), 40))
            log.write(f"--- {time.strftime('%X')} fault {number} of {len(plan)}: {name}\n".encode())
            faults[name]()
            researcher.pay()
            done.append(name)
            if time.monotonic() > deadline:
                break
        crowd.give(40)
        last_jobs = [researcher.freeze(), researcher.train()]
    wait_for("every job to end", lambda: not Job.objects.filter(state__in=["queued", "running"]).exists())
    kill(*saboteur.host.processes())  # or a sheet might expire during the audit
    with suppress(Refusal):  # that all is paid already
        make_bonus_file(campaign, administrator())

    seen = Witnessed(crowd.acknowledged, researcher.acknowledged, saboteur.interruptions)
    problems = [*crowd.problems, *saboteur.problems, *audit(seen)]
    if Job.objects.filter(pk__in=last_jobs).exclude(state="done").exists():
        problems.append("A job failed after the last fault.")
    caught = planted_errors_caught(seen)
    problems += [f"The planted error “{name}” was not caught." for name in caught if not caught[name]]
    jobs = Job.objects.filter(pk__in=researcher.acknowledged)
    return {
        "faults": Counter(done),
        "judgments": len(crowd.acknowledged),
        "standings": Counter(Judgment.objects.values_list("standing", flat=True)),
        "sheets": Sheet.objects.count(),
        "requests_repeated": crowd.trouble,
        "judgments_while_broker_down": sum(saboteur.while_broker_down),
        "slowest_queueing_while_broker_down_s": round(max(saboteur.queueing_seconds, default=0), 2),
        "jobs": Counter(f"{job.queue} {job.state} {job.message}".strip() for job in jobs),
        "jobs_started_again": jobs.filter(attempt__gt=1).count(),
        "planted_errors_caught": sum(caught.values()),
        "problems": problems,
    }


def run_inside(options: argparse.Namespace) -> None:
    """As the namespaces' first process. When it ends, the kernel ends all the others, and the tmpfs goes."""
    assert os.getpid() == 1, "not in a namespace of its own"
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    set_up, folder = options.inside[0], Path(options.inside[1])
    for place, megabytes in {"home": 100 + options.judgments // 100, "home/media": 100 + 3 * options.faults}.items():
        (folder / place).mkdir(parents=True)
        subprocess.run(["mount", "-t", "tmpfs", "-o", f"size={megabytes}m", "tmpfs", folder / place], check=True)
    os.environ["OMP_NUM_THREADS"] = "1"
    log_path = options.logs / f"{set_up}.log" if options.logs else os.devnull
    with open(log_path, "ab", buffering=0) as log, installed(folder, production=set_up == "production") as servers:  # noqa: PTH123
        print(json.dumps(measure(options, servers, log)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--faults", type=int, default=50, help="on each set-up; 0 for one of every kind")
    parser.add_argument("--judgments", type=int, default=25_000, help="on each set-up, at least")
    parser.add_argument("--minutes", type=float, default=math.inf, help="then go on to the audit with what is done")
    parser.add_argument("--set-up", choices=SET_UPS, help="default: both, side by side")
    parser.add_argument("--skip", nargs="+", default=[], metavar="FAULT", help="kinds to leave out")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--logs", type=Path, metavar="DIR", help="keep the servers' output in this folder")
    parser.add_argument("--inside", nargs=2, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.inside:
        return run_inside(options)

    if options.logs:
        options.logs.mkdir(parents=True, exist_ok=True)
    unshare = ["unshare", "--mount", "--pid", "--fork", "--mount-proc", "--kill-child"]
    unshare += ["--map-current-user", "--keep-caps"] if os.geteuid() else []
    with tempfile.TemporaryDirectory() as folder:
        Path(folder).chmod(0o711)  # PostgreSQL may run as another user
        runs = {
            name: subprocess.Popen(
                [*unshare, sys.executable, *sys.argv, "--inside", name, f"{folder}/{name}"], stdout=subprocess.PIPE
            )
            for name in ([options.set_up] if options.set_up else SET_UPS)
        }
        broken = '{"problems": ["The run broke off. Standard error says why."]}'
        report = {name: json.loads(run.communicate()[0] or broken) for name, run in runs.items()}
    print(json.dumps(report, indent=1, ensure_ascii=False))
    sys.exit(any(each["problems"] for each in report.values()))


if __name__ == "__main__":
    main()
