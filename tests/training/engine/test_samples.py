import io
import subprocess
import sys
from dataclasses import replace

import numpy as np

from training.engine.samples import load_samples, write_samples


def test_samples_survive_a_round_trip(samples):
    views = replace(samples, crops=[crop[1:, ::2] for crop in samples.crops])
    write_samples(views, file := io.BytesIO())
    loaded = load_samples(file.getvalue())
    assert loaded.signs == samples.signs
    assert np.array_equal(loaded.labels, samples.labels)
    assert np.array_equal(loaded.sides, samples.sides)
    assert all(np.array_equal(before, after) for before, after in zip(views.crops, loaded.crops, strict=True))


def test_the_modules_that_the_web_process_uses_do_not_import_torch():
    modules = [f"training.engine.{name}" for name in ("metrics", "plan", "recipes", "samples")]
    program = f"import sys, visual.explain.overlays, {', '.join(modules)}; sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", program]).returncode == 0
