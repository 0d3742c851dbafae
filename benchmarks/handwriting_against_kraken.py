"""Train on transcribed lines, and give kraken the very same lines and split. Both get one thread.

    python benchmarks/handwriting_against_kraken.py DATA --ketos ENVIRONMENT/bin/ketos

Without --ketos it only times Glyphlab, on all cores.
"""

import argparse
import json
import os
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

import kraken_peer
from PIL import Image
from training_support import glyphlab


def write_lines(home: Path, folder: Path) -> None:
    """The frozen dataset's lines, each beside its text, and a list for each side."""
    lists: dict[int, list[str]] = {0: [], 1: [], 2: []}
    with closing(sqlite3.connect(home / "glyphlab.sqlite3")) as database:
        for number, side, image, text in database.execute(
            "SELECT id, side, image, text FROM training_textsample WHERE NOT paragraph"
        ):
            Image.open(home / "media" / image).save(folder / f"{number}.png")
            (folder / f"{number}.gt.txt").write_text(text, "utf-8")
            lists[side].append(f"{number}.png\n")
    for name, files in zip(("train", "validation", "test"), lists.values(), strict=True):
        (folder / f"{name}.txt").write_text("".join(files))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path, help="pages with transcribed lines, in PAGE or ALTO")
    parser.add_argument("--recipes", nargs="+", default=["default", "mdcc"])
    parser.add_argument("--ketos", type=Path, help="kraken's training command, in its own environment")
    parser.add_argument("--peer-minutes", type=float, default=180, help="of CPU time, at most")
    parser.add_argument("--small-peer", action="store_true", help="a smaller kraken network, with augmentation")
    options = parser.parse_args()
    if options.ketos:
        os.environ["OMP_NUM_THREADS"] = "1"
    with tempfile.TemporaryDirectory() as scratch:
        home, lines, results = Path(scratch, "home"), Path(scratch, "lines"), {}
        glyphlab(home, "import", options.data.resolve(), "--project", "lines")
        for recipe in options.recipes:
            report = glyphlab(home, "train", "--project", "lines", "--recipe", recipe)
            results[recipe] = {key: report[key] for key in ("cer", "wer", "seconds", "cpu_seconds", "megabytes")}
        if options.ketos:
            lines.mkdir()
            write_lines(home, lines)
            ketos = options.ketos.absolute()
            results["kraken"] = kraken_peer.test(
                ketos, lines, kraken_peer.train(ketos, lines, 60 * options.peer_minutes, options.small_peer)
            )
            results["share of kraken's time"] = (
                results[options.recipes[0]]["cpu_seconds"] / results["kraken"]["cpu_seconds"]
            )
    print(json.dumps(results, indent=2))


if __name__ == "__main__":
    main()
