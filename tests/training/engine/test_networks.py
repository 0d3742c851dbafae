import pytest
import torch

from glyphlab.errors import Refusal
from training.engine.networks.registry import FACTORIES, build_network
from training.engine.plan import plan_training
from training.engine.presets import PRESETS


@pytest.mark.parametrize("glyph_count", [100, 100_000])
@pytest.mark.parametrize("preset", ["default", "sketch-a-net", "sketch-a-net-small"])
def test_the_explained_grid_is_fine_centred_and_has_its_stated_stride(preset, glyph_count):
    recipe = PRESETS[preset].recipe
    size = plan_training(recipe, glyph_count).size
    network = build_network(recipe.model, 2, size).eval()
    for weight in network.parameters():
        torch.nn.init.constant_(weight, 0.01)
    # With even weights and average pools, a cell's gradient is its receptive field.
    for module in list(network.trunk.modules()):
        for name, layer in module.named_children():
            if isinstance(layer, torch.nn.MaxPool2d):
                setattr(module, name, torch.nn.AvgPool2d(layer.kernel_size, layer.stride))
    image = torch.ones(1, 3, size, size, requires_grad=True)
    features = network.trunk(image)
    cells = features.shape[3]
    (field,) = torch.autograd.grad(features[..., cells // 2 + 1].sum(), image)
    columns = field.sum(dim=(0, 1, 2))
    centre = float((columns * (torch.arange(size) + 0.5)).sum() / columns.sum())
    assert cells >= 7
    assert centre == pytest.approx(size / 2 + (cells // 2 + 1 - (cells - 1) / 2) * network.stride, abs=0.4)


def test_sketch_a_net_has_the_published_size():
    weights = sum(weight.numel() for weight in build_network("sketch-a-net", 250, 225).parameters())
    assert weights == pytest.approx(8.5e6, rel=0.01)


@pytest.mark.parametrize("model", FACTORIES)
def test_an_image_too_small_for_a_heatmap_is_refused(model):
    with pytest.raises(Refusal, match="16 px"):
        build_network(model, 2, 16)


def test_an_unknown_model_is_refused_with_the_known_ones():
    with pytest.raises(Refusal, match=r"abacus.*sketch-a-net"):
        build_network("abacus", 2, 32)
