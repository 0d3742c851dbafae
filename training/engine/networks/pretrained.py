"""Putting published weights into a network: all of them, or an error."""

from pathlib import Path

from safetensors import safe_open
from torch import nn

from glyphlab.errors import Refusal


def load_published(model: nn.Module, path: Path | None, prefix: str = "") -> None:
    """The file may hold more than the model needs, such as ImageNet's own classifier. No path leaves it random."""
    if path is None:
        return
    with safe_open(path, "pt") as file:
        wanted = {name: value for name, value in model.state_dict().items() if "num_batches_tracked" not in name}
        if missing := {prefix + name for name in wanted} - set(file.keys()):
            raise Refusal(f"These weights are for another model: they lack {min(missing)}.")
        # A deeper net of the same family has all the layers of a shallower one, and would load without complaint.
        parts = tuple({prefix + name.split(".")[0] + "." for name in wanted})
        known = {prefix + name for name in model.state_dict()}
        if extra := {name for name in file.keys() if name.startswith(parts)} - known:  # noqa: SIM118
            raise Refusal(f"These weights are for another model: this one has no {min(extra)}.")
        for name, target in wanted.items():
            value = file.get_tensor(prefix + name)
            if name == "pos_embed" and value.shape[2] == target.shape[2]:
                from timm.layers import resample_abs_pos_embed

                value = resample_abs_pos_embed(value, [round((target.shape[1] - 1) ** 0.5)] * 2)
            if value.shape != target.shape:
                raise Refusal(f"These weights are for another model: {name} has the wrong shape.")
            target.copy_(value)
