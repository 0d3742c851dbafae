from typing import Any

from django.db import migrations


def follow_the_function(apps: Any, schema_editor: Any) -> None:
    """A job names its function by its path, and earlier exports must stay on the list."""
    jobs = apps.get_model("glyphlab", "Job").objects.filter(function="annotation.exporting.export_for_download")
    jobs.update(function="annotation.exporting.jobs.export_for_download")


class Migration(migrations.Migration):
    dependencies = [("annotation", "0002_one_line_each")]

    operations = [migrations.RunPython(follow_the_function)]
