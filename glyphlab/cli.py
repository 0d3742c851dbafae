"""The `glyphlab` command: Django's command runner, with our own commands first in its help."""

import os
import sys
from importlib.metadata import version

import django
from django.conf import settings
from django.core.exceptions import ImproperlyConfigured
from django.core.management import execute_from_command_line, get_commands, load_command_class
from django.db import DatabaseError

from glyphlab.errors import Refusal
from glyphlab.migrating import migrate


def main() -> None:
    os.environ["DJANGO_SETTINGS_MODULE"] = "glyphlab.settings"
    try:
        django.setup()
        if sys.argv[1:2] == ["createsuperuser"]:  # the one command of Django's that people begin with
            migrate()
    except (DatabaseError, ImproperlyConfigured, OSError, Refusal, ValueError) as error:
        sys.exit(f"Glyphlab cannot start: {error}")
    if sys.argv[1:] in ([], ["help"], ["--help"], ["-h"]):
        print(overview())
    elif sys.argv[1:] == ["--version"]:
        print(version("glyphlab"))
    else:
        execute_from_command_line(["glyphlab", *sys.argv[1:]])


def overview() -> str:
    lines = [
        f"  {name:<11}{load_command_class(app, name).help}"
        for name, app in sorted(get_commands().items())
        if app in settings.GLYPHLAB_APPS
    ]
    closing = f"`glyphlab COMMAND --help` gives the options. Data is kept in {settings.HOME}"
    return "\n".join(["usage: glyphlab COMMAND [options]", "", *lines, "", closing])
