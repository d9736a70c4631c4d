"""linspace, eye and empty on tensors. As in NumPy, their default dtype is float64."""

from collections.abc import Sequence
from typing import Any, SupportsIndex

import numpy as np
import torch
from torch import Tensor

from .. import _generators
from .._arguments import as_count, as_int
from ._copy import copy_now
from ._dispatch import deliver, gradient_as, operand, operand_for, unobserved
from ._views import STAND_INS, as_dtype, as_numbers, as_tensor, run, wider


def linspace(
    start: Any,
    stop: Any,
    num: SupportsIndex = 50,
    *,
    endpoint: bool = True,
    dtype: torch.dtype | None = None,
    out: Tensor | None = None,
) -> Tensor:
    """`num` evenly spaced values, as `restride.linspace`, differentiable in both bounds.

    `dtype` defaults to that of `out`, or else to float64 (complex128 for complex bounds).

    >>> stop = torch.tensor(1.0, requires_grad=True)
    >>> rt.linspace(0, stop, 5).sum().backward()
    >>> stop.grad
    tensor(2.5000)
    """
    if dtype is None and isinstance(out, Tensor):
        dtype = out.dtype
    if unobserved(start, stop, num, out):
        return _linspace_now(start, stop, num, endpoint, dtype, out)
    first, last = _bound(start, "start", dtype), _bound(stop, "stop", dtype)
    if dtype is None:
        dtype = torch.complex128 if first.is_complex() or last.is_complex() else torch.float64
    return deliver(_linspace_op(first, last, _length(num, "num"), bool(endpoint), dtype), out)


def eye(
    n_rows: SupportsIndex,
    n_cols: SupportsIndex | None = None,
    *,
    k: SupportsIndex = 0,
    dtype: torch.dtype | None = None,
    out: Tensor | None = None,
) -> Tensor:
    """Ones on diagonal `k` and zeros elsewhere. `dtype` defaults to that of `out`, or float64.

    >>> rt.eye(2, 3, k=1, dtype=torch.int64)
    tensor([[0, 1, 0],
            [0, 0, 1]])
    """
    if dtype is None:
        dtype = out.dtype if isinstance(out, Tensor) else torch.float64
    if unobserved(out):
        return _eye_now(n_rows, n_cols, k, dtype, out)
    as_dtype(dtype)
    rows = _length(n_rows, "n_rows")
    cols = rows if n_cols is None else _length(n_cols, "n_cols")
    return deliver(_eye_op(rows, cols, as_int(k, "k"), dtype), out)


def empty(
    shape: SupportsIndex | Sequence[SupportsIndex] | Tensor, dtype: torch.dtype | None = None
) -> Tensor:
    """An uninitialised tensor that starts on a 64-byte boundary, for use as `out`.

    >>> buffer = rt.empty((2, 3), torch.bfloat16)
    >>> buffer.shape, buffer.data_ptr() % 64
    (torch.Size([2, 3]), 0)
    """
    dtype = torch.float64 if dtype is None else dtype
    wanted = as_dtype(dtype)
    if unobserved(shape):
        return as_tensor(_generators.empty(as_numbers(shape, "shape"), wanted))
    given: Any = shape
    several = isinstance(shape, (list, tuple)) or getattr(shape, "ndim", 0) > 0
    extents = [_length(n, "shape") for n in (given if several else [given])]
    return torch.empty(extents, dtype=dtype, device="cpu")  # aligned alike, and known to tracers


def _linspace_now(
    start: Any,
    stop: Any,
    num: SupportsIndex,
    endpoint: bool,
    dtype: torch.dtype | None,
    out: Tensor | None = None,
) -> Tensor:
    wanted = None if dtype is None else as_dtype(dtype)
    if dtype in STAND_INS:
        return copy_now(_linspace_now(start, stop, num, endpoint, wider(dtype)), dtype, out)
    bounds = as_numbers(start, "start"), as_numbers(stop, "stop")
    return run(_generators.linspace, out, *bounds, num, endpoint=endpoint, dtype=wanted)


def _eye_now(
    n_rows: SupportsIndex,
    n_cols: SupportsIndex | None,
    k: SupportsIndex,
    dtype: torch.dtype,
    out: Tensor | None = None,
) -> Tensor:
    wanted = as_dtype(dtype)
    if dtype in STAND_INS:
        return copy_now(_eye_now(n_rows, n_cols, k, torch.uint8), dtype, out)
    return run(_generators.eye, out, n_rows, n_cols, k=k, dtype=wanted)


def _length(value: Any, name: str) -> Any:
    """A count, left symbolic if a tracer made it so."""
    if isinstance(value, np.ndarray) and value.ndim and value.size == 1:
        value = value.reshape(())
    return value if isinstance(value, torch.SymInt) else as_count(value, name)


def _bound(value: Any, name: str, dtype: torch.dtype | None) -> Tensor:
    if type(value) in (bool, int, float):
        value = torch.full((), float(value), dtype=torch.float64, device="cpu")
    elif value is None or isinstance(value, (str, bytes)):
        raise TypeError(f"{name} must be a number, got {value!r}")
    elif not isinstance(value, Tensor):
        exact = torch.complex128 if isinstance(value, complex) else None
        value = torch.as_tensor(value, dtype=exact, device="cpu")
    return operand(value, name) if dtype is None else operand_for(dtype, value, name)


@torch.library.custom_op("restride::linspace", mutates_args=())
def _linspace_op(
    start: Tensor, stop: Tensor, num: int, endpoint: bool, dtype: torch.dtype
) -> Tensor:
    return _linspace_now(start, stop, num, endpoint, dtype)


@_linspace_op.register_fake
def _linspace_fake(
    start: Tensor, stop: Tensor, num: int, endpoint: bool, dtype: torch.dtype
) -> Tensor:
    return start.new_empty(num, dtype=dtype)


def _save_bounds(ctx: Any, inputs: tuple[Any, ...], output: Tensor) -> None:
    *bounds, _, ctx.endpoint, _ = inputs
    ctx.bounds = [(bound.shape, bound.dtype) for bound in bounds]


def _linspace_backward(ctx: Any, gradient: Tensor) -> tuple[Tensor | None, ...]:
    # Value i is start + (stop - start) * fraction[i].
    zero = torch.zeros((), dtype=torch.float64, device="cpu")
    fraction = _linspace_op(zero, zero + 1, gradient.shape[0], ctx.endpoint, torch.float64)
    gradients: list[Tensor | None] = [None] * 5
    for position, weights in enumerate((1 - fraction, fraction)):
        if ctx.needs_input_grad[position]:
            shape, dtype = ctx.bounds[position]
            gradients[position] = gradient_as((gradient * weights).sum(), dtype).reshape(shape)
    return tuple(gradients)


_linspace_op.register_autograd(_linspace_backward, setup_context=_save_bounds)


@torch.library.custom_op("restride::eye", mutates_args=())
def _eye_op(n_rows: int, n_cols: int, k: int, dtype: torch.dtype) -> Tensor:
    return _eye_now(n_rows, n_cols, k, dtype)


@_eye_op.register_fake
def _eye_fake(n_rows: int, n_cols: int, k: int, dtype: torch.dtype) -> Tensor:
    return torch.empty(n_rows, n_cols, dtype=dtype, device="cpu")
