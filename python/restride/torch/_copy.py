"""copy and transpose on tensors."""

from collections.abc import Sequence
from typing import Any, SupportsIndex

import torch
from torch import Tensor

from .. import _copy
from .._arguments import Array, DType, as_axis
from .._casts import native_cast
from .._outputs import apart_from, target_for
from ._dispatch import deliver, gradient_as, operand, operand_for, unobserved
from ._views import as_array, as_dtype, as_tensor, run


def copy(x: Tensor, *, dtype: torch.dtype | None = None, out: Tensor | None = None) -> Tensor:
    """Copy any view into a new contiguous tensor, or into `out`, converting it to `dtype`.

    >>> rt.copy(torch.tensor([[1.0, 2.0], [3.0, 4.0]]).T, dtype=torch.bfloat16)
    tensor([[1., 3.],
            [2., 4.]], dtype=torch.bfloat16)
    """
    if unobserved(x, out):
        return copy_now(x, dtype, out)
    x = operand(x, "x") if dtype is None else operand_for(dtype, x, "x")
    return deliver(_copy_op(x, x.dtype if dtype is None else dtype), out)


def transpose(
    x: Tensor, axes: Sequence[SupportsIndex] | None = None, *, out: Tensor | None = None
) -> Tensor:
    """A contiguous copy of ``x.permute(axes)``. Without `axes`, their order is reversed.

    >>> rt.transpose(torch.zeros(480, 640, 3), (2, 0, 1)).shape
    torch.Size([3, 480, 640])
    """
    if unobserved(x, out):
        return run(_copy.transpose, out, as_array(x, "x"), axes)
    ndim = operand(x, "x").ndim
    order = [as_axis(a, ndim, "axes") for a in (range(ndim)[::-1] if axes is None else axes)]
    return deliver(_transpose_op(x, order), out)


def copy_now(x: Tensor, dtype: torch.dtype | None, out: Tensor | None = None) -> Tensor:
    source = as_array(x, "x")
    if dtype is None or dtype is x.dtype:
        return run(_copy.copy, out, source)
    wanted = as_dtype(dtype)
    if "V" in (source.dtype.kind, wanted.kind) and not native_cast(source.dtype, wanted):
        return run(_cast_by_torch, out, source, wanted)
    return run(_copy.copy, out, source, dtype=wanted)


def _cast_by_torch(source: Array, dtype: DType, *, out: Array | None = None) -> Array:
    """The conversions of a stand-in that the engine lacks, which NumPy cannot fall back on."""
    target = target_for(out, source.shape, dtype)
    as_tensor(target).copy_(as_tensor(apart_from(source, target)))
    return target


@torch.library.custom_op("restride::copy", mutates_args=())
def _copy_op(x: Tensor, dtype: torch.dtype) -> Tensor:
    return copy_now(x, dtype)


@_copy_op.register_fake
def _copy_fake(x: Tensor, dtype: torch.dtype) -> Tensor:
    return x.new_empty(x.shape, dtype=dtype)


def _save_dtype(ctx: Any, inputs: tuple[Any, ...], output: Tensor) -> None:
    ctx.dtype = inputs[0].dtype


def _copy_backward(ctx: Any, gradient: Tensor) -> tuple[Tensor, None]:
    return gradient_as(gradient, ctx.dtype), None


_copy_op.register_autograd(_copy_backward, setup_context=_save_dtype)


@torch.library.custom_op("restride::transpose", mutates_args=())
def _transpose_op(x: Tensor, axes: Sequence[int]) -> Tensor:
    return as_tensor(_copy.transpose(as_array(x, "x"), axes))


@_transpose_op.register_fake
def _transpose_fake(x: Tensor, axes: Sequence[int]) -> Tensor:
    return x.new_empty(x.permute(list(axes)).shape)


def _save_axes(ctx: Any, inputs: tuple[Any, ...], output: Tensor) -> None:
    ctx.axes = [int(axis) % output.ndim for axis in inputs[1]]


def _transpose_backward(ctx: Any, gradient: Tensor) -> tuple[Tensor, None]:
    return _transpose_op(gradient, [ctx.axes.index(axis) for axis in range(gradient.ndim)]), None


_transpose_op.register_autograd(_transpose_backward, setup_context=_save_axes)
