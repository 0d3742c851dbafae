"""Outlasting a database that is restarting, or whose disk is full."""

import logging
import time
from collections.abc import Callable
from typing import TypeVar

from django.db import InterfaceError, OperationalError, connection

logger = logging.getLogger(__name__)

T = TypeVar("T")
OUTAGE = (OperationalError, InterfaceError)
PATIENCE_SECONDS = 300


def patiently(step: Callable[[], T]) -> T:
    """For a step that may be repeated. Inside a transaction it is not, as the earlier steps would be missing."""
    deadline, in_transaction = time.monotonic() + PATIENCE_SECONDS, connection.in_atomic_block
    while True:
        try:
            return step()
        except OUTAGE as error:
            if in_transaction or time.monotonic() > deadline:
                raise
            logger.warning("The database cannot be used, and will be tried again: %s", error)
            connection.close()
            time.sleep(1)
