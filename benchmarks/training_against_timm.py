"""Times `glyphlab train` beside the timm peer, as whole commands on the same split.

Glyphlab's time includes freezing the dataset. The peer trains on the training and validation glyphs together.
"""

import argparse
import shutil
import tempfile
from pathlib import Path
from statistics import mean
from typing import Any

from PIL import Image
from training_support import glyphlab, stored_file, timed

from training.engine.samples import TEST, open_samples

Result = dict[str, Any]


def run_peer(dataset: Path, folder: Path, epochs: int) -> Result:
    with dataset.open("rb") as file:
        samples = open_samples(file)
    for index, (crop, label, side) in enumerate(zip(samples.crops, samples.labels, samples.sides, strict=True)):
        path = folder / ("test" if side == TEST else "train") / str(label) / f"{index}.bmp"
        path.parent.mkdir(parents=True, exist_ok=True)
        Image.fromarray(crop).save(path)
    return timed(Path(__file__).with_name("timm_peer.py"), folder, "--epochs", epochs)


def show(title: str, results: list[Result]) -> None:
    top1, average, seconds = (mean(result[key] for result in results) for key in ("top1", "class_average", "seconds"))
    line = f"{title:<28} top-1 {top1:.2%}  class average {average:.2%}  {seconds:6.1f} s"
    line += f"  {max(result['megabytes'] for result in results):5.0f} MB"
    if "calibration_error" in results[0]:
        line += f"  calibration error {mean(result['calibration_error'] for result in results):.1%}"
    print(line, flush=True)


def main(data: Path, recipe: str, seeds: int, folds: bool, peer_epochs: int, keep: Path | None) -> None:
    ours, peers = [], []
    with tempfile.TemporaryDirectory() as temporary:
        home = Path(temporary) / "home"
        imported = glyphlab(home, "import", data, "--project", "benchmark")
        print(f"Imported {imported['glyphs']:,} glyphs in {imported['seconds']:.1f} s, which is not counted.")
        database = shutil.copy(home / "glyphlab.sqlite3", temporary)
        for fold in range(1, 6) if folds else [None]:
            for seed in range(seeds):
                shutil.copy(database, home)  # or a later run would reuse the first one's dataset
                options = ["--recipe", recipe, "--seed", seed, *(["--fold", fold] if fold else [])]
                ours.append(glyphlab(home, "train", "--project", "benchmark", *options))
                show(f"{recipe}, seed {seed}" + (f", fold {fold}" if fold else ""), ours[-1:])
            dataset = stored_file(home, "dataset", ours[-1]["dataset"])
            if keep:
                keep.mkdir(parents=True, exist_ok=True)
                shutil.copy(dataset, keep / "dataset.safetensors")
                shutil.copy(stored_file(home, "run", ours[-1]["run"]), keep / "model.safetensors")
            if peer_epochs:
                peers.append(run_peer(dataset, Path(temporary) / f"peer-{fold}", peer_epochs))
                show("timm", peers[-1:])
    print(f"\n{ours[-1]['signs']} signs, {ours[-1]['glyphs']}")
    show(f"{recipe}, mean", ours)
    if peers:
        show("timm, mean", peers)
        share = mean(result["seconds"] for result in ours) / mean(result["seconds"] for result in peers)
        print(f"Time, as a share of the peer's: {share:.3f}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="anything that `glyphlab import` reads")
    parser.add_argument("--recipe", default="default")
    parser.add_argument("--seeds", type=int, default=1)
    parser.add_argument("--folds", action="store_true", help="five folds, in place of one split")
    parser.add_argument("--peer-epochs", type=int, default=12, help="0 leaves the peer out")
    parser.add_argument("--keep", type=Path, help="a folder for the last dataset and model")
    main(**vars(parser.parse_args()))
