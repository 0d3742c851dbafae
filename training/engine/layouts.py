"""Which model a file of weights is for, told from its header alone. Free of torch."""

import hashlib
from collections.abc import Mapping, Sequence

from glyphlab.errors import Refusal
from training.engine.architectures import ARCHITECTURES, Family

Shapes = Mapping[str, Sequence[int]]

# What a network takes from a file. The rest, such as ImageNet's own classifier, may be anything.
_TAKEN: dict[Family, tuple[str, ...]] = {
    "vgg": ("features.",),
    "resnet": ("conv1.", "bn1.", "layer"),
    "efficientnet": ("conv_stem.", "bn1.", "blocks.", "conv_head.", "bn2."),
    "vit": ("cls_token", "dist_token", "reg_token", "pos_embed", "patch_embed.", "blocks.", "norm."),
    "cvt": ("cvt.", "layernorm."),
}
# The `layout` of each model. Building one to ask it would take torch, which the web process does without.
LAYOUTS = {
    "vgg-16": "66ee1037d2f4",
    "vgg-19": "efd98975def0",
    "resnet-18": "b624186568f2",
    "resnet-50": "c44d0c94ec64",
    "resnet-101": "cc9cbb78bf52",
    "efficientnet-b0": "ccd266aded43",
    "efficientnet-b1": "40eef08be9ca",
    "efficientnet-b2": "1b2c8475c516",
    "efficientnet-b3": "12327b2b0435",
    "vit-s": "1bcf697cbdee",
    "vit-b": "369584ab8b4c",
    "deit-s": "1bcf697cbdee",
    "deit-b": "369584ab8b4c",
    "cvt-13": "443960fd6d8d",
    "cvt-21": "b82782573c08",
}


def layout(shapes: Shapes, model: str) -> str:
    """A digest of the names and shapes that the model would take."""
    taken = [
        # Positions are resampled to the image's size, so their number does not matter.
        (name, list(shape[2:] if name == "pos_embed" else shape))
        for name, shape in sorted(shapes.items())
        if name.startswith(_TAKEN[ARCHITECTURES[model].family]) and not name.endswith("num_batches_tracked")
    ]
    return hashlib.sha256(repr(taken).encode()).hexdigest()[:12]


def check_layout(shapes: Shapes, model: str) -> None:
    fitting = [name for name, digest in LAYOUTS.items() if layout(shapes, name) == digest]
    if model not in fitting:
        wanted, others = ARCHITECTURES[model], " or ".join(ARCHITECTURES[name].title for name in fitting)
        why = f"they fit {others}" if others else f"their layers must be named and shaped as in {wanted.repository}"
        raise Refusal(f"These weights are for another model than {wanted.title}: {why}.")
