"""A model's accuracy when its test crops are rescaled, as by another scanner.

FOLDER is what `training_against_timm.py --keep` wrote.
"""

import argparse
from pathlib import Path

import numpy as np
from PIL import Image

from training.engine.classifier import Classifier
from training.engine.samples import TEST, open_samples


def rescaled(crop: np.ndarray, factor: float) -> np.ndarray:
    size = max(1, round(crop.shape[1] * factor)), max(1, round(crop.shape[0] * factor))
    return np.asarray(Image.fromarray(crop).resize(size, Image.Resampling.LANCZOS))


def main(folder: Path) -> None:
    classifier = Classifier.open(folder / "model.safetensors")
    with (folder / "dataset.safetensors").open("rb") as file:
        test = open_samples(file).side(TEST)
    plain = classifier.probabilities(test.crops).argmax(axis=1)
    print(f"× 1: top-1 {(plain == test.labels).mean():.2%}")
    for factor in (0.5, 2, 4):
        guesses = classifier.probabilities([rescaled(crop, factor) for crop in test.crops]).argmax(axis=1)
        print(
            f"× {factor}: top-1 {(guesses == test.labels).mean():.2%}, same answer for {(guesses == plain).mean():.2%}"
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    main(**vars(parser.parse_args()))
