from typing import Any

from django.db import migrations
from django.db.models import Q


def join_broken_lines(apps: Any, schema_editor: Any) -> None:
    """A line break in a line's text would be taken for the end of the line."""
    lines = apps.get_model("annotation", "TextLine").objects
    for line in lines.filter(Q(text__contains="\n") | Q(text__contains="\r")):
        line.text = " ".join(filter(None, map(str.strip, line.text.splitlines())))
        line.save(update_fields=["text"])


class Migration(migrations.Migration):
    dependencies = [("annotation", "0001_initial")]
    operations = [migrations.RunPython(join_broken_lines, migrations.RunPython.noop)]
