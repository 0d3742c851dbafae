"""Every explanation method on the networks that are too slow to build for the usual tests."""

import pytest

from tests.visual.explain.test_methods import LARGER, check_every_method


@pytest.mark.parametrize("model", LARGER)
def test_every_method_works(model):
    check_every_method(model)
