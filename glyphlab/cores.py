"""Keeping torch's threads from starving each other on a small, busy machine."""

import os
import sys

FEW = 4
_allowed = os.sched_getaffinity(0) if sys.platform == "linux" else set()


def spread_torch_threads() -> None:
    """Call before torch is imported.

    Its threads wait for each other by spinning. When other work pushes two of them onto one core, each spins away
    its whole turn, and a training takes fifty times as long. So each gets a core of its own, and soon sleeps.
    """
    os.environ.setdefault("GOMP_SPINCOUNT", "3000")
    if 1 < len(_allowed) <= FEW and "OMP_NUM_THREADS" not in os.environ:
        os.environ.setdefault("OMP_PROC_BIND", "true")


def allow_all_cores(pid: int) -> None:
    """A child would otherwise inherit the one core that torch has bound this thread to."""
    if sys.platform == "linux":
        os.sched_setaffinity(pid, _allowed)


def core_count() -> int:
    return len(_allowed) or os.cpu_count() or 1
