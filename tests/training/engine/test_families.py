"""Every registered model, in every strategy that has a meaning for it, with random weights."""

import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
import timm
import torch
from PIL import Image
from safetensors.torch import save_file
from torch import nn

from glyphlab.errors import Refusal
from training.engine.architectures import ARCHITECTURES
from training.engine.classifier import Classifier
from training.engine.framing import Framing
from training.engine.layouts import LAYOUTS, layout
from training.engine.loop import train
from training.engine.networks.registry import FACTORIES, build_network
from training.engine.presets import PRESETS, compose
from training.engine.recipes import STRATEGIES
from training.engine.samples import TEST
from visual.explain.grad_cam import grad_cam


def fit(samples, recipe, **more):
    return train(samples, recipe, seed=0, device="cpu", progress=lambda done, epoch: None, **more)


@pytest.fixture
def narrow(monkeypatch):
    """The base transformers at a sixth of their width. At 86 M weights, their ten trainings would take a minute."""
    create = timm.create_model

    def narrowed(name, **options):
        return create(name, **options, **({"embed_dim": 120} if "_base_" in name else {}))

    monkeypatch.setattr(timm, "create_model", narrowed)


@pytest.mark.parametrize("model", FACTORIES)
def test_every_network_and_strategy_trains_saves_loads_and_explains(samples, model, narrow):
    pair, size, earlier = samples.pick(np.arange(2)), ARCHITECTURES[model].smallest, None
    for strategy in STRATEGIES:
        start = {"weights": "run:1"} if earlier else {}
        recipe = compose("quick", model, strategy, epochs=1, size=size, glance_zoom=0, stochastic_depth=0.1, **start)
        classifier = fit(pair, recipe, earlier=earlier)
        if earlier:
            before, after = (each.network.body.state_dict().values() for each in (earlier, classifier))
            moved = [not torch.equal(old, new) for old, new in zip(before, after, strict=True)]
            assert (any(moved), any(moved[:2])) == (strategy != "frozen", strategy == "tuned"), strategy
        loaded = classifier
        if strategy in ("scratch", "frozen"):  # the others are saved as the first is
            loaded = Classifier.load(classifier.dump())
            assert np.array_equal(loaded.probabilities(pair.crops[:1]), classifier.probabilities(pair.crops[:1]))
        (heat,) = grad_cam(loaded, pair.crops[:1], [0])
        assert heat.shape == pair.crops[0].shape[:2] and np.isfinite(heat).all()
        earlier = earlier or loaded
    maps = earlier.network.trunk(next(earlier.batches(pair.crops[:1]))).detach().requires_grad_()
    assert min(maps.shape[2:]) >= 7 and maps.shape[2] * earlier.network.stride <= size
    assert torch.autograd.grad(earlier.network.head(maps)[0, 0], maps)[0].any()


@pytest.mark.parametrize(("model", "top"), [("hog", "svm"), ("hog", "shallow-1024"), ("hoosc", "svm")])
def test_descriptors_learn_and_survive_saving(samples, model, top):
    few, test = samples.pick(np.arange(12)), samples.side(TEST).pick(np.arange(6))
    loaded = Classifier.load(fit(few, compose("quick", model, "scratch", top=top, epochs=8)).dump())
    assert not loaded.has_network
    assert np.array_equal(loaded.probabilities(test.crops).argmax(axis=1), test.labels)


def test_the_svm_finds_what_liblinear_finds(samples):
    from sklearn.svm import LinearSVC

    classifier = fit(samples, replace(compose("can-2017", "hog", "scratch", top="svm"), epochs=300, batch_size=48))
    centring, linear = classifier.network.top
    vectors = centring(torch.from_numpy(classifier.features(samples.crops)))
    oracle = LinearSVC(C=1, intercept_scaling=10, dual=False).fit(vectors[:48].numpy(), samples.labels[:48])
    assert linear(vectors).detach().numpy() == pytest.approx(oracle.decision_function(vectors.numpy()), abs=0.1)


def published(model):
    """As its authors' library builds it, with a classifier of three signs, and the function that gives its features."""
    if model.startswith("cvt"):
        from transformers import CvtConfig, CvtForImageClassification

        depth = {"cvt-13": [1, 2, 10], "cvt-21": [1, 4, 16]}[model]
        original = CvtForImageClassification(CvtConfig(num_labels=3, depth=depth)).eval()
        return original, lambda images: original.layernorm(original.cvt(images).cls_token_value)[:, 0]
    original = timm.create_model(ARCHITECTURES[model].repository.removeprefix("timm/"), num_classes=3).eval()
    return original, lambda images: original.forward_head(original.forward_features(images), pre_logits=True)


@pytest.mark.parametrize("model", ["resnet-18", "efficientnet-b0", "deit-s", "cvt-13"])
def test_a_cut_network_computes_what_the_published_one_does(model, tmp_path):
    original, features = published(model)
    save_file(original.state_dict(), path := tmp_path / "model.safetensors")
    images = torch.randn(1, 3, 224, 224)
    with torch.no_grad():
        expected = features(images)
        ours = build_network(model, 2, 224, weights=path).eval().body(images)
    assert torch.allclose(ours, expected, atol=1e-3 * float(expected.abs().max()))
    build_network(model, 2, 112, weights=path)
    with pytest.raises(Refusal, match="for another model"):
        build_network("vgg-16", 2, 32, weights=path)


@pytest.mark.parametrize("model", [name for name, each in ARCHITECTURES.items() if each.repository])
def test_published_weights_are_recognised_by_their_header(model):
    with torch.device("cpu" if model.startswith("cvt") else "meta"):  # CvT's constructor reads a tensor
        shapes = {name: tensor.shape for name, tensor in published(model)[0].state_dict().items()}
    assert layout(shapes, model) == LAYOUTS[model]


def test_the_last_block_starts_from_published_weights_and_a_head_that_has_learnt(samples, tmp_path):
    convolutions = nn.Sequential(*(layer for stage in build_network("vgg-16", 2, 32).body[:5] for layer in stage))
    save_file({f"features.{k}": v for k, v in convolutions.state_dict().items()}, tmp_path / "model.safetensors")
    recipe = replace(PRESETS["can-2018-last-block"].recipe, size=32, epochs=1, sampling="original")
    classifier = fit(samples, replace(recipe, weights=str(tmp_path), learning_rate=1e-9))
    assert torch.equal(next(classifier.network.parameters()), convolutions[0].weight)
    assert (classifier.probabilities(samples.crops[:48]).argmax(axis=1) == samples.labels[:48]).mean() > 0.8


@pytest.mark.parametrize("preset", PRESETS)
def test_every_preset_is_free_of_contradictions(preset):
    assert PRESETS[preset].recipe.fault == ""


def test_a_model_is_used_in_three_lines_without_django(samples, tmp_path):
    (tmp_path / "model.safetensors").write_bytes(Classifier("residual", Framing(32, 0, 0.5), samples.signs).dump())
    Image.fromarray(samples.crops[0]).save(tmp_path / "glyph.png")
    script = f"""
from training.engine.classifier import Classifier
model = Classifier.open("{tmp_path}/model.safetensors")
print(model.predict(["{tmp_path}/glyph.png"]))
import sys; assert not {{"django", "celery", "shapely"}} & set(sys.modules)"""
    assert "ḥetep" in subprocess.run([sys.executable, "-c", script], capture_output=True, check=True).stdout.decode()
