"""Finding pretrained weights, in a folder or on the model hub. Only safetensors files are read. Free of torch."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from safetensors import SafetensorError, safe_open

from glyphlab.errors import Refusal
from training.engine.layouts import Shapes, check_layout

FILE = "model.safetensors"
REPOSITORY = re.compile(r"\w[\w.-]*/\w[\w.-]*", re.ASCII)
_SECONDS_TO_ANSWER = 10


def check_weights(source: str, model: str) -> None:
    """Refuse weights that cannot be had or do not fit, by their header. `source` is an absolute path or a hub name."""
    path = _at_hand(source)
    check_layout(shapes_in(path) if path else _shapes_on_hub(source), model)


def shapes_in(path: Path) -> Shapes:
    with safe_open(path, "numpy") as file:
        return {name: file.get_slice(name).get_shape() for name in file.keys()}  # noqa: SIM118


def _shapes_on_hub(source: str) -> Shapes:
    from huggingface_hub import get_hf_file_metadata, hf_hub_url, parse_safetensors_file_metadata

    with _from_hub(source):
        # Only this first call has a time limit.
        get_hf_file_metadata(hf_hub_url(source, FILE), timeout=_SECONDS_TO_ANSWER)
        return {name: each.shape for name, each in parse_safetensors_file_metadata(source, FILE).tensors.items()}


def fetch_weights(source: str) -> Path:
    if path := _at_hand(source):
        return path
    from huggingface_hub import hf_hub_download

    with _from_hub(source):
        return Path(hf_hub_download(source, FILE))


def _at_hand(source: str) -> Path | None:
    if Path(source).is_absolute():
        path = Path(source) / FILE if Path(source).is_dir() else Path(source)
        try:
            with safe_open(path, "numpy"):
                return path
        except (OSError, SafetensorError) as error:
            raise Refusal(f"There are no weights at {source}: it needs a readable {FILE}.") from error
    if not REPOSITORY.fullmatch(source):
        raise Refusal(f"“{source}” is neither a folder nor a name on the model hub, such as timm/resnet18.a1_in1k.")
    from huggingface_hub import try_to_load_from_cache

    with _from_hub(source):
        cached = try_to_load_from_cache(source, FILE)
    return Path(cached) if isinstance(cached, str) else None


@contextmanager
def _from_hub(source: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # the hub's client lets through the errors of whichever HTTP library it uses
        status = getattr(getattr(error, "response", None), "status_code", None)
        cause = f"the hub answered {status}" if status else "the hub cannot be reached"
        raise Refusal(
            f"The weights {source} cannot be had: {cause}. Name a folder that holds their {FILE}, "
            "or train from scratch."
        ) from error
