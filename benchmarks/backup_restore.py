"""Time and memory of `backup` and `restore` for a large campaign, on SQLite and through a move to PostgreSQL."""

import argparse
import multiprocessing
import os
import resource
import shutil
import tempfile
from pathlib import Path

from services import production_services
from training_support import glyphlab


def stage(home: Path, judgments: int) -> None:
    os.environ.update(GLYPHLAB_HOME=str(home), DJANGO_SETTINGS_MODULE="glyphlab.settings")
    import django

    django.setup()
    from crowd_staging import stage_campaign

    from glyphlab.migrating import migrate

    migrate()
    stage_campaign(judgments // 2, 40, done=1)


def measure(title: str, home: Path, *arguments: object) -> None:
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    report = glyphlab(home, *arguments)
    processor = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before
    size = f", {report['bytes'] / 1e6:,.0f} MB written" if "bytes" in report else ""
    print(
        f"{title:<28}{report['seconds']:6.0f} s, {processor:4.0f} s of processor, "
        f"{report['megabytes']:4.0f} MB of memory; {report['judgments']:,} judgments in {report['rows']:,} rows{size}",
        flush=True,
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--judgments", type=int, default=1_000_000)
    judgments = parser.parse_args().judgments
    with tempfile.TemporaryDirectory() as scratch:
        home, backup = Path(scratch) / "home", Path(scratch) / "backup.zip"
        # Apart, since a command's peak memory counts from that of the process which starts it.
        staging = multiprocessing.get_context("spawn").Process(target=stage, args=(home, judgments))
        staging.start()
        staging.join()
        if staging.exitcode:
            raise SystemExit("Staging failed.")
        measure("backup from SQLite", home, "backup", backup)
        shutil.rmtree(home)
        measure("restore --check", home, "restore", "--check", backup)
        measure("restore into SQLite", home, "restore", backup)
        shutil.rmtree(home)
        with production_services(Path(scratch)):
            measure("restore into PostgreSQL", home, "restore", backup)
            measure("backup from PostgreSQL", home, "backup", backup.with_stem("second"))
