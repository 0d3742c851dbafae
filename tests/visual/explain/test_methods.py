import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch import nn

from tests.visual.explain.test_grad_cam import BLUE, NEITHER, RED, centre_of, colour_detector, spotted
from training.engine.architectures import ARCHITECTURES
from training.engine.classifier import Classifier
from training.engine.framing import Framing
from training.engine.networks.base import Network
from training.engine.networks.registry import FACTORIES
from visual.explain import METHODS
from visual.explain.methods import heatmaps
from visual.explain.scores import centred_blob, part_score

# The rest are these again, deeper or wider, and slow to build.
LARGER = ("vgg-19", "resnet-101", "efficientnet-b1", "efficientnet-b2", "efficientnet-b3", "vit-b", "deit-b", "cvt-21")


def check_every_method(model):
    torch.manual_seed(0)
    classifier = Classifier(model, Framing(ARCHITECTURES[model].smallest, 0.1, 0), "abcd")
    classifier.network.requires_grad_(False)  # as when a run's early layers were frozen
    for layer in classifier.network.modules():
        if isinstance(layer, nn.BatchNorm2d):
            layer.weight.fill_(1)  # an untrained ResNet's branches start switched off
    found = {method: np.array(heatmaps(classifier, [spotted(60, 80)] * 4, range(4), method)) for method in METHODS}
    for maps in found.values():
        assert (maps.shape, maps.dtype, maps.max()) == ((4, 60, 80), np.float32, 1) and maps.min() >= 0
        assert maps.std(axis=(1, 2)).max() > 0.01
    assert all(
        np.ptp(found[method], axis=0).max() > 0.05 for method in ("grad-cam", "layer-cam", "saliency")
    )  # by sign
    assert not np.allclose(found["saliency"], found["guided-backprop"], atol=0.02)


@pytest.mark.parametrize("model", [model for model in FACTORIES if model not in LARGER])
def test_every_method_works_on_every_family(model):
    check_every_method(model)


@pytest.mark.parametrize("method", ["layer-cam", "saliency", "guided-backprop", "guided-grad-cam"])
@pytest.mark.parametrize("framing", [Framing(96, 0, 1), Framing(96, 1 / 6, 0)])
def test_fine_maps_lie_on_their_cause_whatever_the_framing(framing, method):
    classifier = colour_detector(framing, 2)
    classifier.network.trunk[0].bias = nn.Parameter(torch.tensor([-3.0, -3.0]))  # only the spots pass the ReLU
    red, blue = heatmaps(classifier, [spotted(60, 160), spotted(130, 70)], [RED, BLUE], method)
    assert centre_of(red) == pytest.approx((25, 30), abs=0.8)
    assert centre_of(blue) == pytest.approx((105, 40), abs=0.8)


@pytest.mark.parametrize("model", [name for name, each in ARCHITECTURES.items() if each.family == "residual"])
def test_a_residual_net_is_cut_early_without_changing_its_answer(model):
    network, images = Classifier(model, Framing(32, 0, 0), "abcd").network, torch.randn(2, 3, 32, 32)
    below, above = network.early_cut()
    assert below(images).shape[2:] == network.trunk(images).shape[2:] == (8, 8)
    assert torch.allclose(above(below(images)), network(images), atol=1e-6)


def test_guidance_drops_evidence_against_and_an_empty_map_stays_empty():
    classifier, crops = colour_detector(Framing(32, 0, 1), 2), [spotted(60, 80)]
    assert heatmaps(classifier, crops, [NEITHER], "saliency")[0].any()
    assert not heatmaps(classifier, crops, [NEITHER], "guided-backprop")[0].any()


def test_guided_backpropagation_follows_its_definition():
    torch.manual_seed(0)
    first, second, top = nn.Conv2d(3, 4, 3, padding=1), nn.Conv2d(4, 4, 3, padding=1), nn.Linear(4, 2)
    classifier, crop = Classifier("residual", Framing(32, 0, 1), "ab"), spotted(64, 64)[::2, ::2].copy()
    trunk = nn.Sequential(first, nn.ReLU(inplace=True), second, nn.ReLU())
    classifier.network = Network(trunk, nn.Sequential(nn.AdaptiveAvgPool2d(1), nn.Flatten(), top), 1)
    with torch.no_grad():
        image = next(classifier.batches([crop]))
        back = top.weight[1].view(1, 4, 1, 1).relu() * (trunk(image) > 0)
        back = torch.conv_transpose2d(back, second.weight, padding=1).relu() * (first(image) > 0)
        expected = torch.conv_transpose2d(back, first.weight, padding=1).abs().amax(dim=1)[0].numpy()
    (heat,) = heatmaps(classifier, [crop], [1], "guided-backprop")
    assert heat == pytest.approx((expected / np.percentile(expected, 99)).clip(0, 1), abs=1e-4)


def test_precision_recall_and_peak():
    heat, parts = np.array([[1, 0.5, 0.6, 0.4, 0, 0]]), np.array([[0, 1, 0, 1, 1, 1]], bool)
    assert part_score(heat, parts) == (1 / 3, 1 / 4, False)
    assert part_score(heat, ~parts) == (2 / 3, 1, True)
    assert part_score(0 * heat, parts) == (0, 0, False)


@given(st.integers(3, 30), st.integers(3, 30), st.floats(0.7, 2))
def test_the_blob_colours_as_much_as_the_heatmap_from_the_middle(height, width, strength):
    heat = (np.random.default_rng(0).random((height, width)) * strength).clip(0, 1)
    blob = centred_blob(heat)
    assert (blob >= 0.5).sum() == (heat >= 0.5).sum()
    if blob.any():
        assert np.unravel_index(blob.argmax(), blob.shape) == pytest.approx(
            (height / 2 - 0.5, width / 2 - 0.5), abs=0.5
        )
