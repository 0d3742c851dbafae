"""Starting the web server and workers, keeping them up, and stopping them together."""

import os
import signal
import socket
import sys
import time
from subprocess import Popen

from django.conf import settings
from django.core.management import CommandParser
from django.db import connection

from glyphlab import variables
from glyphlab.accounts import administrator, sign_in_path
from glyphlab.errors import Refusal
from glyphlab.models import Job
from glyphlab.processes import end_group, spawn


def add_address_arguments(parser: CommandParser) -> None:
    parser.add_argument("--host", default="127.0.0.1", help="address to listen on (default: this computer only)")
    parser.add_argument("--port", type=int, default=8000, help="port to listen on (default: 8000)")


def free_address(host: str, port: int) -> str:
    """The IP address for `host`, once we know that the port is ours to take."""
    if not 0 < port < 65536:
        raise Refusal(f"A port is a number from 1 to 65535, not {port}.")
    try:
        # Granian shares its port among its processes, so it would share it with a second Glyphlab too.
        with socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET) as probe:
            return probe.getsockname()[0]
    except OSError as error:
        raise Refusal(f"Cannot listen on {host}:{port}: {error.strerror}. Choose another --host or --port.") from error


def serve(host: str, port: int, *, workers: bool = True, announce_on_stderr: bool = False) -> None:
    address = free_address(host, port)
    everywhere = address in ("0.0.0.0", "::")
    local_host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(address, host)
    url_host = f"[{local_host}]" if ":" in local_host else local_host
    named = variables.listed("GLYPHLAB_ALLOWED_HOSTS")
    any_name = everywhere and not (settings.PUBLIC_URL or named)
    os.environ["GLYPHLAB_ALLOWED_HOSTS"] = "*" if any_name else ",".join([*named, url_host])
    commands: list[tuple[str, ...]] = [("glyphlab.web", address, str(port))]
    if workers:
        commands += [("glyphlab", "worker", "--queue", queue) for queue in Job.Queue.values]
    welcome = _welcome(settings.PUBLIC_URL or f"http://{url_host}:{port}")
    connection.close()

    for stop_signal in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop_signal, signal.default_int_handler)
    children = {command: spawn(*command) for command in commands}
    try:
        _wait_until_listening(children[commands[0]], local_host, port)
        print(welcome, file=sys.stderr if announce_on_stderr else sys.stdout, flush=True)
        while True:
            time.sleep(2)
            for command, child in children.items():
                if child.poll() is not None:
                    end_group(child)
                    children[command] = spawn(*command)
    except KeyboardInterrupt:
        pass
    finally:
        # No gentle stop is needed: unacknowledged answers are sent again, and the sweep requeues jobs.
        for child in children.values():
            child.communicate()


def _welcome(url: str) -> str:
    admin = administrator()
    if admin.has_usable_password():
        way_in = f"Sign in as {admin.username}. If the password is lost, run `glyphlab signin`."
    else:
        way_in = f"Sign in with this link, which works once: {url}{sign_in_path(admin)}"
    return f"\nGlyphlab is running at {url}/\n{way_in}\nPress Ctrl-C to stop."


def _wait_until_listening(server: Popen[bytes], host: str, port: int) -> None:
    while server.poll() is None:
        try:
            return socket.create_connection((host, port), timeout=1).close()
        except OSError:
            time.sleep(0.05)
    raise Refusal("The web server stopped as it started.")
