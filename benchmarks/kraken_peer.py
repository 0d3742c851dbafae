"""kraken's recogniser on a folder of lines, in its own environment. Its speed is counted in CPU seconds."""

import os
import re
import subprocess
import time
from pathlib import Path
from typing import Any

OPTIONS = ["--workers", "0", "--threads", "1", "--precision", "bf16-mixed", "--seed", "0"]
# Told that they are boxes, it would normalise their height again, which halves grey writing.
LINES = ["--format-type", "path", "--linetype", "baselines"]
# A smaller network than the default one, which a processor can afford to train.
SMALL = [
    "--spec",
    "[1,48,0,1 Cr3,3,32 Do0.1,2 Mp2,2 Cr3,3,64 Do0.1,2 Mp2,2 S1(1x12)1,3 Lbx100 Do]",
    "--augment",
    "--lag",
    "20",
]
ENVIRONMENT = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"} | {"OMP_NUM_THREADS": "1"}


def train(ketos: Path, folder: Path, most_seconds: float, small: bool) -> dict[Path, float]:
    """Until it stops by itself, or has had its time. Returns its checkpoints, each with the CPU seconds it took."""
    command = [str(ketos), *OPTIONS, "train", *LINES, "-t", "train.txt", "-e", "validation.txt", "-o", "models"]
    command += SMALL * small
    reached: dict[Path, float] = {}
    with subprocess.Popen(command, cwd=folder, env=ENVIRONMENT, stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            ticks = Path(f"/proc/{process.pid}/stat").read_text().rpartition(")")[2].split()[11:13]
            seconds = sum(map(int, ticks)) / os.sysconf("SC_CLK_TCK")
            reached = dict.fromkeys(folder.glob("models/checkpoint_[0-9]*.ckpt"), seconds) | reached
            if seconds > most_seconds:
                process.kill()
            time.sleep(2)
    return reached


def test(ketos: Path, folder: Path, reached: dict[Path, float]) -> dict[str, Any]:
    """The checkpoint that did best on validation lines, whose accuracy ends its name."""
    best = max((path for path in reached if path.exists()), key=lambda path: float(path.stem.rpartition("-")[2]))

    def run(*arguments: Any) -> str:
        command = [str(ketos), *OPTIONS, *map(str, arguments)]
        return subprocess.run(command, cwd=folder, env=ENVIRONMENT, check=True, capture_output=True, text=True).stdout

    run("convert", "-o", "best.safetensors", best)
    report = run("test", *LINES, "-m", "best.safetensors", "-e", "test.txt")
    characters, errors = (int(re.findall(rf"(\d+)\s+{word}", report)[0]) for word in ("Characters", "Errors"))
    return {"cer": errors / characters, "cpu_seconds": reached[best], "checkpoint": best.name, "epochs": len(reached)}
