"""Times `glyphlab explain` and the glyph map for a trained run in GLYPHLAB_HOME. Adds a map to its project."""

import argparse
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time

import django
from crowd_staging import serving
from playwright.sync_api import sync_playwright

# Zooms in and out again while panning, one step a frame, and returns the time between frames.
FLIGHT = """async () => {
  const canvas = document.querySelector("canvas"), { left, top } = canvas.getBoundingClientRect(), gaps = [];
  for (let step = 0, last = await new Promise(requestAnimationFrame); step < 240; step++) {
    const at = { clientX: left + 200 + step, clientY: top + 250, deltaY: step < 120 ? -12 : 12 };
    canvas.dispatchEvent(new WheelEvent("wheel", at));
    const now = await new Promise(requestAnimationFrame);
    gaps.push(now - last);
    last = now;
  }
  return gaps;
}"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run")
    parser.add_argument("--limit", default="1000")
    arguments = parser.parse_args()
    os.environ["DJANGO_SETTINGS_MODULE"] = "glyphlab.settings"
    django.setup()
    from glyphlab.accounts import administrator, sign_in_path
    from glyphlab.jobs.running import run_here
    from training.runs import trained_run
    from visual.mapping.planning import plan_map

    run = trained_run(arguments.run)
    if run.heatmaps.exists():
        sys.exit("That run has heatmaps already, which `explain` would reuse. Train a new one.")
    with tempfile.TemporaryDirectory() as out:
        began, options = time.monotonic(), ["--out", out, "--limit", arguments.limit]
        subprocess.run([sys.executable, "-m", "glyphlab", "explain", arguments.run, *options], check=True)
        report = {"explain, s": time.monotonic() - began}

    sign_in = sign_in_path(administrator())
    with serving() as port:  # started before torch binds this process to a core
        began = time.monotonic()
        url = run_here(plan_map(run.dataset, run))["url"]
        report |= {"map glyphs": run.dataset.samples.count(), "making the map, s": time.monotonic() - began}
        with sync_playwright() as playwright:
            page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
            page.goto(f"http://127.0.0.1:{port}{sign_in}")
            began = time.monotonic()
            page.goto(f"http://127.0.0.1:{port}{url}")
            page.wait_for_selector("#legend button")
            report["opening it, s"] = time.monotonic() - began
            gaps = page.evaluate(FLIGHT)
    report |= {"frames a second": 1000 / statistics.mean(gaps), "slowest frame, ms": max(gaps)}
    print(json.dumps({name: round(value, 1) for name, value in report.items()}, indent=1))


if __name__ == "__main__":
    main()
