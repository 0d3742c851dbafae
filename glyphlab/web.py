"""The web server's process."""

import sys

from django.conf import settings
from django.utils.module_loading import import_string
from granian import Granian
from granian.constants import HTTPModes, Interfaces
from granian.log import LogLevels

from glyphlab.processes import hold_lifeline

if __name__ == "__main__":
    hold_lifeline()
    Granian(
        "glyphlab.wsgi.application",
        address=sys.argv[1],
        port=int(sys.argv[2]),
        interface=Interfaces.WSGI,
        http=HTTPModes.http1,
        websockets=False,
        workers=settings.WEB_PROCESSES,
        blocking_threads=4,
        backlog=4096,
        backpressure=2048,  # counts open connections, and each participant's browser keeps one
        respawn_failed_workers=True,
        log_level=LogLevels.error,
        log_dictconfig=settings.LOGGING,
    ).serve(target_loader=import_string)  # Granian's own loader would put the working directory on the path
