"""Whether a model's heatmaps lie on the strokes, on what it relies on, and differently for another sign.

FOLDER is what `training_against_timm.py --keep` wrote. Ink is the darker side of Otsu's threshold. Prints Markdown.
"""

import argparse
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from training.engine.classifier import Classifier
from training.engine.samples import TEST, open_samples
from visual.explain.methods import heatmaps
from visual.explain.overlays import IMPORTANT, two_colour

GLYPHS, WIPED, SHOWN, EDGE = 500, 0.15, 14, 96


def ink_of(crop: np.ndarray) -> np.ndarray:
    grey = cv2.GaussianBlur(cv2.cvtColor(crop, cv2.COLOR_RGB2GRAY), (0, 0), 1)
    return grey <= cv2.threshold(grey, 0, 255, cv2.THRESH_OTSU)[0]


def wiped(crop: np.ndarray, heat: np.ndarray) -> np.ndarray:
    """With its hottest pixels in the crop's median colour."""
    hottest = heat > np.quantile(heat, 1 - WIPED)
    return np.where(hottest[..., None], np.median(crop, axis=(0, 1)).astype(np.uint8), crop)


def main(folder: Path, picture: Path | None) -> None:
    classifier = Classifier.open(folder / "model.safetensors")
    with (folder / "dataset.safetensors").open("rb") as file:
        test = open_samples(file).side(TEST)
    test = test.pick(np.random.default_rng(0).permutation(len(test.labels))[:GLYPHS])
    crops, labels = list(test.crops), test.labels
    inks, rows = [ink_of(crop) for crop in crops], [crops[:SHOWN]]
    print(f"Ink covers {np.mean([ink.mean() for ink in inks]):.2f} of a crop.\n")
    print(
        "| | heat on ink | off ink | share of the colour on ink | top-1 when wiped | correlation with another sign's |"
    )
    for method in ("grad-cam", "layer-cam"):
        maps, others = (heatmaps(classifier, crops, signs.tolist(), method) for signs in (labels, np.roll(labels, 1)))
        on_ink = list(zip(maps, inks, strict=True))
        figures = [
            [heat[ink].mean() for heat, ink in on_ink],
            [heat[~ink].mean() for heat, ink in on_ink],
            [ink[heat >= IMPORTANT].mean() for heat, ink in on_ink if heat.any()],
            classifier.probabilities(list(map(wiped, crops, maps))).argmax(axis=1) == labels,
            [np.corrcoef(a.ravel(), b.ravel())[0, 1] for a, b in zip(maps, others, strict=True) if a.std() and b.std()],
        ]
        print(f"| {method} | {' | '.join(f'{np.mean(values):.2f}' for values in figures)} |")
        rows.append(list(map(two_colour, crops[:SHOWN], maps)))
    if picture:
        Image.fromarray(np.block([[[cv2.resize(each, (EDGE, EDGE))] for each in row] for row in rows])).save(picture)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--picture", type=Path, help="a PNG file for some of the glyphs, above their heatmaps")
    main(**vars(parser.parse_args()))
