"""Makes a small installation from the synthetic sample codex, with the Glyphlab that Python finds.

    python tests/stored/make.py tests/stored/VERSION

It writes `home.tar.xz`, and in `facts.json` what that version itself read from it.
"""

import hashlib
import json
import os
import sys
import tarfile
import tempfile
from dataclasses import replace
from pathlib import Path
from random import Random

import django
from PIL import Image, JpegImagePlugin

RULES = {"quiz_size": 2, "min_test_answers": 2, "budget": 100_000}


def study():
    from annotation.exporting import plan_export
    from annotation.outlining import building as outlining
    from annotation.outlining.analysis import plan_analysis
    from annotation.outlining.questions import questions_from_outlines
    from annotation.outlining.review import accept, review_queue
    from annotation.sample_codex import add_sample_codex
    from crowd.campaigns import change_settings, launch
    from crowd.models import Item
    from crowd.simulating import simulate_crowd
    from glyphlab.accounts import administrator
    from glyphlab.jobs.running import run_here
    from glyphlab.projects import create_project
    from training.datasets import Selection, plan_dataset
    from training.engine.presets import PRESETS
    from training.runs import plan_run
    from visual.heatmaps import plan_heatmaps
    from visual.mapping.planning import plan_map
    from visual.rating import planning as rating

    random = Random(0)
    project = create_project("Stored codex", administrator(), synthetic=True, rehearsal=True)
    add_sample_codex(project, pages=1)

    made = run_here(outlining.plan_campaign(project.catalogs.get(), outlining.Plan("Outlines", paid=True, limit=20)))
    outlines = project.campaigns.get(pk=made["campaign"])
    change_settings(outlines, RULES, {})
    questions_from_outlines(outlines, 8, random=random)
    outlines.refresh_from_db()
    launch(outlines)
    simulate_crowd(outlines, random, leave_open=4)
    run_here(plan_analysis(outlines))
    accept(outlines, list(review_queue(outlines, [Item.State.AGREED]).values_list("pk", flat=True))[2:], user=None)

    frozen = run_here(plan_dataset(project, "Three signs", Selection(most_signs=3)))
    dataset = project.datasets.get(pk=frozen["dataset"])
    run, job = plan_run(dataset, replace(PRESETS["sketch-a-net-small"].recipe, epochs=40), 0, "Small")
    run_here(job)
    run.refresh_from_db()
    run_here(plan_heatmaps([run], 10))
    run_here(plan_map(dataset, run))

    plan = rating.Plan("Ratings", [run.pk], ["grad-cam", "saliency"], signs=3, glyphs=2, raters=4)
    ratings = project.campaigns.get(pk=run_here(rating.plan_campaign(project, plan))["campaign"])
    launch(ratings)
    simulate_crowd(ratings, random)
    run_here(plan_export(project, "judgments", "http://127.0.0.1:8000"))
    return project, run


def facts_of(project, run, out):
    from django.apps import apps
    from django.conf import settings

    from crowd.joining import join
    from crowd.leasing import next_turn
    from crowd.models import Judgment
    from glyphlab.accounts import administrator
    from glyphlab.members import issue_token
    from training.stored import classifier_of, samples_of
    from visual.rating.reporting import rating_report

    outlines, ratings = project.campaigns.order_by("pk")
    midway = join(outlines, simulated="careful")
    in_hand = [lease.pk for lease in next_turn(midway).leases]
    token = issue_token(project, administrator(), "Stored")
    Image.fromarray(samples_of(run.dataset).crops[0]).save(out / "glyph.png")
    judgments = list(Judgment.objects.order_by("pk").values_list("pk", "item", "participant", "answer", "standing"))
    models = [model for app in settings.GLYPHLAB_APPS for model in apps.get_app_config(app).get_models()]
    return {
        "project": project.slug,
        "token": token,
        "participant": {"study": outlines.token, "cookie": midway.token, "leases": in_hand},
        "rows": {model._meta.label: model.objects.count() for model in models},
        "judgments": hashlib.sha256(json.dumps(judgments, sort_keys=True).encode()).hexdigest(),
        "ks_p": rating_report(ratings, commented=[]).findings.comparisons[0].ks_p,
        "run": run.pk,
        "guesses": classifier_of(run).predict([samples_of(run.dataset).crops[0]])[0],
    }


def coarse_jpeg(image, file, name):
    """The one departure from the product, which keeps these files small."""
    image.encoderinfo = {"quality": 20, "optimize": True}
    JpegImagePlugin._save(image, file, name)


def without_owner(entry):
    return entry.replace(uid=0, gid=0, uname="", gname="", mtime=0, deep=False)


if __name__ == "__main__":
    (out := Path(sys.argv[1])).mkdir()
    Image.register_save("JPEG", coarse_jpeg)
    with tempfile.TemporaryDirectory() as home:
        os.environ.update(GLYPHLAB_HOME=home, DJANGO_SETTINGS_MODULE="glyphlab.settings")
        django.setup()
        from django.core.management import call_command
        from django.db import connection

        call_command("migrate", verbosity=0)
        (out / "facts.json").write_text(json.dumps(facts_of(*study(), out), indent=1) + "\n")
        connection.cursor().execute("VACUUM")
        connection.close()
        with tarfile.open(out / "home.tar.xz", "w:xz") as archive:
            for name in ("glyphlab.sqlite3", "media"):  # not the secret key: a home without one makes its own
                archive.add(Path(home) / name, name, filter=without_owner)
