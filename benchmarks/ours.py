"""restride's forms of a problem: the public call, with `out=`, and on tensors."""

import importlib
from functools import partial
from typing import Any

import numpy as np

import restride as rs

from .inputs import empty_like
from .problems import Array, Form, Problem, Select, Unstack


def allocating(problem: Problem) -> partial[Any]:
    operator, args, kwargs = problem.call
    return partial(getattr(rs, operator), *args, **kwargs)


def into_out(problem: Problem, expected: list[Array], offset: int) -> Form | None:
    if isinstance(problem, Select):
        return None
    outs = [empty_like(array, offset) for array in expected]
    return partial(allocating(problem), out=outs if isinstance(problem, Unstack) else outs[0])


def on_tensors(problem: Problem) -> Form | None:
    """None if PyTorch cannot hold the input, such as a view with a negative stride."""
    from .peers.torch_forms import can_hold, to_torch

    operator, args, kwargs = problem.call
    sources: list[Any] = args[0] if isinstance(args[0], list) else [args[0]]
    if not all(can_hold(source) for source in sources if isinstance(source, np.ndarray)):
        return None
    function = getattr(importlib.import_module("restride.torch"), operator)
    return partial(function, *map(to_torch, args), **{k: to_torch(v) for k, v in kwargs.items()})
