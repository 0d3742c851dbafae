"""Grad-CAM (Selvaraju et al., 2017): the parts of a crop that speak for a sign."""

from collections.abc import Sequence

import numpy as np
from torch import Tensor

from training.engine.classifier import Classifier
from visual.explain.cells import features_and_gradients, maps_on_crops


def grad_cam(classifier: Classifier, crops: Sequence[np.ndarray], targets: Sequence[int]) -> list[np.ndarray]:
    """One float32 map a crop, of its height and width, for the sign whose index is in `targets`.

    A map is scaled to a peak of 1. Where nothing on the crop speaks for the sign, it stays zero.
    """
    network = classifier.network

    def evidence(images: Tensor, signs: Tensor) -> Tensor:
        features, gradients = features_and_gradients(network.trunk, network.head, images, signs)
        return (gradients.mean(dim=(2, 3), keepdim=True) * features).sum(dim=1).relu()

    return maps_on_crops(classifier, crops, targets, evidence, network.stride)
