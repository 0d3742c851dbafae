"""The papers' comparisons on one set, with Glyphlab's `quick` settings, which a CPU can afford. Prints Markdown."""

import argparse
import tempfile
from dataclasses import asdict
from pathlib import Path

from training_support import glyphlab

from training.engine.presets import compose
from training.recipe_fields import as_toml

ROWS = [
    ("hog", "scratch", "svm"),
    ("hoosc", "scratch", "svm"),
    ("vgg-16", "frozen", "svm"),
    ("resnet-18", "frozen", "svm"),
    ("deit-s", "frozen", "svm"),
    ("resnet-18", "last-block", "linear"),
    ("resnet-18", "tuned", "linear"),
    ("resnet-18", "scratch", "linear"),
    ("lenet", "scratch", "linear"),
    ("sketch-a-net-small", "scratch", "linear"),
    ("residual", "scratch", "linear"),
]


def main(data: Path, signs: int | None, effort: float) -> None:
    with tempfile.TemporaryDirectory() as temporary:
        home, file = Path(temporary) / "home", Path(temporary) / "recipe.toml"
        glyphlab(home, "import", data, "--project", "table")
        print("| model | top-1 | class average | with IEPalm | class average |\n" + "| --- " * 5 + "|")
        for model, strategy, top in ROWS:
            cells = []
            for shown_as in ("colour", "iepalm"):
                recipe = compose("quick", model, strategy, top=top, input=shown_as, effort=effort)
                file.write_text(as_toml(asdict(recipe)))
                run = glyphlab(
                    home, "train", "--project", "table", "--recipe", file, *(["--signs", signs] if signs else [])
                )
                cells += [f"{100 * run[measure]:.1f}" for measure in ("top1", "class_average")]
            title = compose("quick", model, strategy, top=top).title
            print(f"| {title} | {' | '.join(cells)} |", flush=True)
    print(f"\n{run['signs']} signs, {run['glyphs']}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="anything that `glyphlab import` reads")
    parser.add_argument("--signs", type=int, help="only so many of the most frequent signs")
    parser.add_argument("--effort", type=float, default=1.0, help="multiplies the networks' epochs")
    main(**vars(parser.parse_args()))
