"""Label Studio under the same crowd: gunicorn with two workers, SQLite, and two judgments a task."""

import math
import os
import socket
import subprocess
import tempfile
from collections import Counter
from functools import partial
from pathlib import Path
from typing import Any

from load_driver import Connection, drive

QUIET = {
    "COLLECT_ANALYTICS": "false",
    "LATEST_VERSION_CHECK": "false",
    "FEATURE_FLAGS_OFFLINE": "true",
    "SENTRY_DSN": "",
    "FRONTEND_SENTRY_DSN": "",
    "LOG_LEVEL": "ERROR",
}
MAKE_ACCOUNTS = """
import sys, django
django.setup()
django.core.management.call_command("migrate", verbosity=0)
from organizations.models import Organization
from users.models import User
organization = None
for number in range(int(sys.argv[1])):
    user = User.objects.create_user(f"client{number}@example.org")
    organization = organization or Organization.create_organization(created_by=user, title="Benchmark")
    organization.add_user(user)
    User.objects.filter(pk=user.pk).update(active_organization=organization)
    print("token", user.auth_token.key)
organization.jwt.legacy_api_tokens_enabled = True
organization.jwt.save()
"""
INTERFACE = """<View><Image name="block" value="$block"/>
<PolygonLabels name="outline" toName="block"><Label value="sign"/></PolygonLabels></View>"""


def measure(venv: Path, items: int, clients: int, seconds: float) -> dict[str, Any]:
    package = next(venv.resolve().glob("lib/*/site-packages/label_studio"))
    with tempfile.TemporaryDirectory() as data, socket.create_server(("127.0.0.1", 0), backlog=512) as listener:
        place = {"PYTHONPATH": str(package), "LABEL_STUDIO_BASE_DATA_DIR": data}
        environment = os.environ | QUIET | place | {"DJANGO_SETTINGS_MODULE": "core.settings.label_studio"}
        script = [venv / "bin/python", "-c", "import django.core.management" + MAKE_ACCOUNTS, str(clients)]
        printed = subprocess.check_output(script, env=environment, cwd=data, text=True, stderr=subprocess.STDOUT)
        tokens = [line.split()[1] for line in printed.splitlines() if line.startswith("token ")]
        command = [
            venv / "bin/gunicorn",
            "core.wsgi",
            "--workers=2",
            "--timeout=300",
            f"--bind=fd://{listener.fileno()}",
        ]
        silent: dict[str, Any] = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        with subprocess.Popen(command, env=environment, cwd=data, pass_fds=[listener.fileno()], **silent) as server:
            try:
                port = listener.getsockname()[1]
                return _load(
                    [Connection(port, {"Authorization": f"Token {token}"}) for token in tokens], items, seconds
                )
            finally:
                server.terminate()


def _load(connections: list[Connection], items: int, seconds: float) -> dict[str, Any]:
    settings = {"title": "Benchmark", "label_config": INTERFACE, "maximum_annotations": 2}
    project = connections[0].json("POST", "/api/projects/", settings)["id"]
    connections[0].json("POST", f"/api/projects/{project}/import", [{"block": f"/{n}.jpg"} for n in range(items)])
    points = [
        (50 + 25 * math.sin(step / 30 * math.tau), 50 + 25 * math.cos(step / 30 * math.tau)) for step in range(30)
    ]
    polygon = {"from_name": "outline", "to_name": "block", "type": "polygonlabels"}
    answer = {"result": [polygon | {"value": {"points": points, "polygonlabels": ["sign"]}}]}
    judged = []

    def judge(connection: Connection) -> bool:
        task = connection.json("GET", f"/api/projects/{project}/next/")["id"]
        connection.json("POST", f"/api/tasks/{task}/annotations/", answer)
        judged.append(task)
        return True

    report = drive([partial(judge, connection) for connection in connections], seconds)
    return report | {"over_assigned": sum(count > 2 for count in Counter(judged).values())}
