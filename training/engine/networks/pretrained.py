"""Putting published weights into a network: all of them, or an error."""

from safetensors import safe_open
from torch import nn

from training.engine.hub import shapes_in
from training.engine.layouts import check_layout
from training.engine.networks.base import Blueprint


def load_published(model: nn.Module, blueprint: Blueprint, prefix: str = "") -> None:
    """A blueprint without weights leaves the model random."""
    if blueprint.weights is None:
        return
    check_layout(shapes_in(blueprint.weights), blueprint.model)
    with safe_open(blueprint.weights, "pt") as file:
        for name, target in model.state_dict().items():
            if name.endswith("num_batches_tracked"):
                continue
            value = file.get_tensor(prefix + name)
            if name == "pos_embed":
                from timm.layers import resample_abs_pos_embed

                value = resample_abs_pos_embed(value, [round((target.shape[1] - 1) ** 0.5)] * 2)
            target.copy_(value)
