"""Times the default recipe with the engine alone, for a GPU host without Django. Prints one JSON line a seed.

FOLDER holds train/SIGN/* and test/SIGN/*. The time is the training's, from decoded crops to a calibrated model.
The first seed also pays for starting the device.
"""

import argparse
import json
import sys
import time
from dataclasses import asdict
from pathlib import Path

import numpy as np
from PIL import Image

from training.engine.devices import best_device, describe_device
from training.engine.loop import train
from training.engine.metrics import score
from training.engine.recipes import Recipe
from training.engine.samples import TEST, TRAIN, Samples
from training.splitting import split


def read_folders(folder: Path) -> Samples:
    paths = sorted(path for side in ("train", "test") for path in (folder / side).glob("*/[!.]*"))
    paths = [path for path in paths if path.suffix.lower() in Image.registered_extensions()]
    if {path.parts[-3] for path in paths} != {"train", "test"}:
        sys.exit(f"{folder} must hold images in train/SIGN/ and test/SIGN/. Unpack a zip first.")
    signs, labels = np.unique([path.parent.name for path in paths], return_inverse=True)
    given = np.array([TEST if path.parts[-3] == "test" else TRAIN for path in paths])
    sides, _ = split(labels, np.arange(len(paths)), given, seed=0)
    return Samples(
        [np.asarray(Image.open(path).convert("RGB")) for path in paths], labels, sides, tuple(signs.tolist())
    )


def main(folder: Path, seeds: int) -> None:
    samples, device = read_folders(folder), best_device()
    test = samples.side(TEST)
    for seed in range(seeds):
        began = time.monotonic()
        classifier = train(samples, Recipe(), seed=seed, device=device, progress=lambda done, epoch: None)
        report = {"device": describe_device(device), "seconds": round(time.monotonic() - began, 1)}
        print(json.dumps(report | asdict(score(classifier.probabilities(test.crops), test.labels))), flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seeds", type=int, default=3)
    main(**vars(parser.parse_args()))
