"""Keeping Python's search for cyclic garbage from slowing every start and every exit."""

import atexit
import gc


def collect_less_often() -> None:
    """Loading Django and torch makes a million objects that live to the end. Python searches them over and over."""
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)  # and a last time as the process ends, when all its memory goes anyway
