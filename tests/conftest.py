"""The `engine` fixture, and the Hypothesis profiles (`--hypothesis-profile thorough`)."""

import numpy as np
import pytest
from hypothesis import HealthCheck, settings

import restride as rs
from restride import _core

pytest.register_assert_rewrite("support")

settings.register_profile(
    "quick",
    max_examples=50,
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.register_profile(
    "thorough", settings.get_profile("quick"), max_examples=3000, derandomize=False, print_blob=True
)
settings.load_profile("quick")


@pytest.fixture(
    params=[(isa, mode) for isa in rs.available_isas() for mode in ("normal", "eager")],
    ids="-".join,
)
def engine(request):
    """Run a test on every instruction set, once on one thread and once eagerly on three.

    Eager mode turns on threads, streaming stores, small tiles and full planning at any size, so
    that small arrays take the routes that otherwise only large ones do.
    """
    isa, mode = request.param
    previous_isa, previous_threads = rs.isa(), rs.get_num_threads()
    _core.set_isa(isa)
    _core.set_eager(mode == "eager")
    rs.set_num_threads(3 if mode == "eager" else 1)
    yield request.param
    _core.set_isa(previous_isa)
    _core.set_eager(False)
    rs.set_num_threads(previous_threads)


@pytest.fixture
def rng():
    return np.random.default_rng(0)
