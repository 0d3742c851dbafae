"""Loading what few pages need, once a web process is serving: neither its start nor a visitor should wait for that."""

import threading

from django.conf import settings
from django.utils.module_loading import import_string

DELAY_SECONDS = 10


def warm_up() -> None:
    for name in settings.IMPORTED_AHEAD:
        import_string(name)


def warm_up_soon() -> None:
    timer = threading.Timer(DELAY_SECONDS, warm_up)
    timer.daemon = True
    timer.start()
