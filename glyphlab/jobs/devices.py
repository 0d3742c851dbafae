"""What a worker computes on, and which of the broker's queues that gives it."""

import shutil
import subprocess
import sys

from glyphlab.cores import core_count

_ASK_TORCH = "import torch; print(torch.cuda.get_device_name() if torch.cuda.is_available() else '')"


def gpu_name() -> str:
    """Empty where torch can use none. Asked in a process of its own, so that the worker stays small."""
    if not shutil.which("nvidia-smi"):
        return ""
    answer = subprocess.run([sys.executable, "-P", "-c", _ASK_TORCH], capture_output=True, text=True, check=False)
    return answer.stdout.strip()


def cpu_name() -> str:
    cores = core_count()
    return f"CPU, {cores} {'core' if cores == 1 else 'cores'}"


def gpu_queue(queue: str) -> str:
    """Only workers with a GPU listen to it."""
    return f"{queue}-gpu"
