"""From a recipe's model name to a network. A new family needs a factory and a line here."""

from collections.abc import Callable

from glyphlab.errors import Refusal
from training.engine.networks.base import Network
from training.engine.networks.residual import residual
from training.engine.networks.sketch_a_net import sketch_a_net, sketch_a_net_small

# A factory takes the number of signs and the image's edge in pixels.
FACTORIES: dict[str, Callable[[int, int], Network]] = {
    "residual": residual,
    "sketch-a-net": sketch_a_net,
    "sketch-a-net-small": sketch_a_net_small,
}


def build_network(model: str, sign_count: int, size: int) -> Network:
    if model not in FACTORIES:
        raise Refusal(f"There is no model called “{model}”. The models are: {', '.join(FACTORIES)}.")
    return FACTORIES[model](sign_count, size)
