"""Grad-CAM beside pytorch-grad-cam, on the same network, layer and glyphs: maps a second, and their correlation.

Ours starts from the crops and ends on them. The peer is handed ready tensors, in batches of 32.
"""

import argparse
import json
import time
from collections.abc import Callable

import numpy as np

from glyphlab.cores import spread_torch_threads

SIZE, BATCH, SIGNS, ROUNDS = 224, 32, 133, 2


def measure(model: str, crops: list[np.ndarray], pretrained: bool) -> dict[str, float]:
    import torch
    from pytorch_grad_cam import GradCAM
    from pytorch_grad_cam.utils.model_targets import ClassifierOutputTarget

    from training.engine.architectures import ARCHITECTURES
    from training.engine.classifier import Classifier
    from training.engine.framing import Framing
    from training.engine.hub import fetch_weights
    from visual.explain.methods import heatmaps

    torch.manual_seed(0)
    architecture = ARCHITECTURES[model]
    weights = fetch_weights(architecture.repository) if pretrained else None
    signs = [str(sign) for sign in range(SIGNS)]
    classifier = Classifier(model, Framing(SIZE, 0, 1), signs, statistics=architecture.statistics, weights=weights)
    network, images = classifier.network, torch.cat(list(classifier.batches(crops)))
    targets = classifier.probabilities(crops).argmax(axis=1).tolist()

    def peer() -> np.ndarray:
        with GradCAM(network, [network.trunk[-1]]) as cam:
            return cam(images, [ClassifierOutputTarget(target) for target in targets])

    calls: dict[str, Callable[[], np.ndarray]] = {
        "peer": peer,
        "ours": lambda: np.array(heatmaps(classifier, crops, targets)),
    }
    maps, best = {name: call() for name, call in calls.items()}, dict.fromkeys(calls, np.inf)
    for _ in range(ROUNDS):
        for name, call in calls.items():
            began = time.monotonic()
            call()
            best[name] = min(best[name], time.monotonic() - began)
    correlations = [np.corrcoef(a.ravel(), b.ravel())[0, 1] for a, b in zip(*maps.values(), strict=True)]
    return {
        **{f"{name}, maps a second": round(BATCH / seconds, 1) for name, seconds in best.items()},
        "ratio": round(best["peer"] / best["ours"], 1),
        "mean correlation": round(float(np.mean(correlations)), 4),
        "lowest correlation": round(float(np.min(correlations)), 4),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pretrained", action="store_true", help="with ImageNet weights, which are downloaded")
    pretrained = parser.parse_args().pretrained
    spread_torch_threads()
    from annotation.codex import draw_codex
    from training.engine.devices import describe_device

    page = draw_codex(0, 1).pages[0]
    glyphs = [glyph for block in page.blocks for glyph in block.glyphs][:BATCH]
    crops = [np.asarray(page.image.crop(glyph.outline.bounds).resize((SIZE, SIZE))) for glyph in glyphs]
    results = {model: measure(model, crops, pretrained) for model in ("resnet-18", "resnet-50")}
    print(json.dumps({"device": describe_device("cpu"), **results}, indent=1))


if __name__ == "__main__":
    main()
