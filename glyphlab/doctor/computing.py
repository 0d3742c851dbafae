"""The workers, and this host's GPU."""

import shutil
import socket
import subprocess
import sys
from collections.abc import Iterator

from django.conf import settings

from glyphlab import migrating
from glyphlab.doctor import Finding, ok, problem, warning
from glyphlab.models import Job, Worker

# A product, since a card that torch can see may still be one that it was not built for.
_TRY_TORCH = """
import sys, torch
if not torch.version.cuda:
    sys.exit(f"torch {torch.__version__} was built for processors alone")
(torch.ones(8, 8, device="cuda") @ torch.ones(8, 8, device="cuda")).sum().item()
print(torch.cuda.get_device_name())
"""
_GPU_SECONDS = 120


def workers() -> Iterator[Finding]:
    if not migrating.applied():
        yield warning("None has started yet.", "`glyphlab serve` starts them.")
        return
    yield from workers_alive()


def workers_alive() -> Iterator[Finding]:
    for queue in Job.Queue.values:
        waiting = Job.objects.filter(state=Job.State.QUEUED, queue=queue).count()
        backlog = f" Jobs waiting: {waiting:,}." if waiting else ""
        if alive := [f"{worker.name} ({worker.device})" for worker in Worker.alive().filter(queue=queue)]:
            yield ok(f"The {queue} queue is served by {', '.join(sorted(alive))}.{backlog}")
        else:
            # Without Redis, workers are there only while the server is, and commands do their own work.
            finding = problem if waiting or settings.REDIS_URL else warning
            advice = f"Start `glyphlab serve`, or `glyphlab worker --queue {queue}`."
            yield finding(f"No worker serves the {queue} queue.{backlog}", advice)


def worker_here(queue: str) -> Iterator[Finding]:
    host = socket.gethostname()
    if migrating.applied() and Worker.alive().filter(queue=queue, name__contains=f"@{host}").exists():
        yield ok(f"A worker on {host} serves the {queue} queue.")
    else:
        yield problem(f"No worker on {host} serves the {queue} queue.", f"Start `glyphlab worker --queue {queue}`.")


def gpu() -> Iterator[Finding]:
    if not shutil.which("nvidia-smi"):
        yield ok("This host has no NVIDIA driver, so it trains on its processor.")
    elif fault := _ask("nvidia-smi", "--list-gpus")[1]:
        yield problem(f"NVIDIA's driver fails: {fault}", "Reinstall it, or restart the host after its update.")
    else:
        name, fault = _ask(sys.executable, "-P", "-c", _TRY_TORCH)
        advice = "Install a torch that suits the card and its driver, and check CUDA_VISIBLE_DEVICES."
        yield problem(f"torch cannot use the GPU: {fault}", advice) if fault else ok(f"torch computes on {name}.")


def _ask(*command: str) -> tuple[str, str]:
    """What it printed, and why it failed if it did."""
    try:
        answer = subprocess.run(command, capture_output=True, text=True, timeout=_GPU_SECONDS, check=False)
    except subprocess.TimeoutExpired:
        return "", f"no answer in {_GPU_SECONDS} s"
    if answer.returncode == 0:
        return answer.stdout.strip(), ""
    lines = (answer.stderr.strip() or answer.stdout.strip() or f"status {answer.returncode}").splitlines()
    return "", next((line for line in reversed(lines) if "Error: " in line), lines[-1])
