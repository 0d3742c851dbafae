import numpy as np
import pytest
import torch
from torch import nn

from training.engine.classifier import Classifier
from training.engine.framing import Framing
from training.engine.loop import train
from training.engine.networks.base import Network
from training.engine.plan import plan_training
from training.engine.presets import PRESETS
from training.engine.recipes import Recipe
from training.engine.samples import TRAIN, Samples
from visual.explain.grad_cam import grad_cam

RED, BLUE, NEITHER = range(3)


def colour_detector(framing, window):
    """A network whose evidence is known: a colour's excess over green, in unpadded windows 2 px apart."""
    excess, vote = nn.Conv2d(3, 2, 1, bias=False), nn.Linear(2, 3, bias=False)
    excess.weight.data = torch.tensor([[1.0, -1, 0], [0, -1, 1]]).view(2, 3, 1, 1)
    vote.weight.data = torch.tensor([[1.0, 0], [0, 1], [-1, -1]])
    classifier = Classifier("residual", framing, ("red", "blue", "neither"))
    trunk = nn.Sequential(excess, nn.ReLU(), nn.AvgPool2d(window, 2))
    classifier.network = Network(trunk, nn.Sequential(nn.AdaptiveAvgPool2d(1), nn.Flatten(), vote), stride=2)
    return classifier


def spotted(height, width):
    crop = np.full((height, width, 3), 100, np.uint8)
    crop[20:30, 25:35, 0] = 255
    crop[-30:-20, -35:-25, 2] = 255
    return crop


def centre_of(heat):
    rows, columns = np.indices(heat.shape) + 0.5
    return np.average(rows, weights=heat), np.average(columns, weights=heat)


@pytest.mark.parametrize("window", [2, 6])
@pytest.mark.parametrize("framing", [Framing(96, 0, 1), Framing(96, 0, 0.5), Framing(96, 1 / 6, 0)])
def test_heat_lies_on_its_cause_whatever_the_framing(framing, window):
    wide, tall = spotted(60, 160), spotted(130, 70)
    # More crops than fit in one batch.
    *_, red, blue = grad_cam(colour_detector(framing, window), [wide] * 20 + [tall], [RED] * 20 + [BLUE])
    assert (red.shape, blue.shape, red.dtype) == ((60, 160), (130, 70), np.float32)
    assert (red.min(), red.max()) == (0, 1)
    assert centre_of(red) == pytest.approx((25, 30), abs=0.5)
    assert centre_of(blue) == pytest.approx((105, 40), abs=0.5)


def test_a_map_without_evidence_stays_zero():
    (heat,) = grad_cam(colour_detector(Framing(32, 0, 1), 2), [spotted(60, 80)], [NEITHER])
    assert not heat.any()


@pytest.mark.parametrize("preset", ["default", "sketch-a-net", "sketch-a-net-small"])
def test_every_preset_gives_a_map_of_the_crop(preset):
    torch.manual_seed(0)
    recipe = PRESETS[preset].recipe
    framing = Framing(plan_training(recipe, 100).size, recipe.margin, recipe.stretch)
    maps = grad_cam(Classifier(recipe.model, framing, "abcd"), [spotted(60, 80)] * 4, range(4))
    assert {heat.shape for heat in maps} == {(60, 80)}
    assert max(heat.max() for heat in maps) == 1


def test_a_trained_net_looks_at_the_mark_that_tells_two_signs_apart():
    rng = np.random.default_rng(0)
    labels = np.tile([0, 1], 32)
    corners = rng.choice([4, 40], (len(labels), 2))
    crops = rng.integers(180, 220, (len(labels), 64, 64, 3), dtype=np.uint8)
    crops[:, 28:36, 28:36] = 20
    for crop, label, (top, left) in zip(crops, labels, corners, strict=True):
        mark = crop[top : top + 20, left : left + 20]
        (mark if label else mark.swapaxes(0, 1))[np.arange(20) % 8 < 4] = 20
    samples = Samples(list(crops[:48]), labels[:48], np.full(48, TRAIN), ("posts", "bars"))
    classifier = train(samples, Recipe(epochs=8, size=32, batch_size=8), seed=0, device="cpu", progress=lambda *_: None)
    maps = grad_cam(classifier, list(crops[48:]), labels[48:])
    peaks = np.array([np.unravel_index(heat.argmax(), heat.shape) for heat in maps])
    assert (np.abs(peaks - (corners[48:] + 10)) <= 12).all(axis=1).mean() >= 0.8
