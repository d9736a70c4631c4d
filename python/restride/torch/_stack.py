"""unstack and stack on tensors. Each is the other's gradient."""

import functools
import sys
from collections.abc import Sequence
from typing import Any, SupportsIndex

import numpy as np
import torch
from torch import Tensor

from .. import _stack
from .._arguments import as_axis, as_count
from ._copy import copy_now
from ._dispatch import (
    as_sequence,
    check_out,
    deliver,
    gradient_as,
    operand,
    operand_for,
    unobserved,
)
from ._views import STAND_INS, as_array, as_dtype, as_target, from_bits, run


def unstack(
    x: Tensor,
    *,
    axis: SupportsIndex = 0,
    num: SupportsIndex | None = None,
    out: Sequence[Tensor] | None = None,
) -> tuple[Tensor, ...]:
    """Split `x` along `axis` into contiguous tensors, each in memory of its own.

    `num` keeps only the first slices; None and 0 keep all. `out` holds one tensor for each slice.

    >>> rt.unstack(torch.tensor([[1, 2], [3, 4], [5, 6]]), axis=1)
    (tensor([1, 3, 5]), tensor([2, 4, 6]))
    """
    outs = () if out is None else as_sequence(out, "out")
    if unobserved(x, *outs):
        if out is None:
            return tuple(_unstack_now(x, axis, num))
        targets = [as_target(tensor, f"out[{position}]") for position, tensor in enumerate(outs)]
        _stack.unstack(as_array(x, "x"), axis=axis, num=num, out=targets)
        torch.autograd.graph.increment_version(outs)
        return tuple(outs)
    axis = as_axis(axis, operand(x, "x").ndim)
    slices = _unstack_op(x, axis, 0 if num is None else min(as_count(num, "num"), sys.maxsize))
    if out is None:
        return tuple(slices)
    if len(outs) != len(slices):
        raise ValueError(
            f"out must hold {len(slices)} tensors, one for each slice, got {len(outs)}"
        )
    for position, tensor in enumerate(outs):
        check_out(slices[position], tensor, f"out[{position}]")
    return tuple(tensor.copy_(slices[position]) for position, tensor in enumerate(outs))


def stack(
    arrays: Sequence[Tensor] | Tensor,
    axis: SupportsIndex = 0,
    *,
    dtype: torch.dtype | None = None,
    out: Tensor | None = None,
) -> Tensor:
    """Join equal-shaped tensors along a new `axis`, with ``np.stack``'s rules for dtypes.

    >>> rt.stack([torch.tensor([1, 3]), torch.tensor([2, 4])], axis=1)
    tensor([[1, 2],
            [3, 4]])
    """
    tensors = as_sequence(arrays, "arrays")
    if not tensors:
        raise ValueError("arrays must hold at least one tensor, got none")
    if unobserved(out, *tensors):
        return _stack_now(tensors, axis, dtype, out)
    for tensor in tensors:
        operand(tensor, "arrays") if dtype is None else operand_for(dtype, tensor, "arrays")
    return deliver(_stack_op(list(tensors), as_axis(axis, tensors[0].ndim + 1), dtype), out)


def _unstack_now(x: Tensor, axis: SupportsIndex, num: SupportsIndex | None) -> list[Tensor]:
    slices, dtype = _stack.unstack(as_array(x, "x", True), axis=axis, num=num), x.dtype
    if not (slices and slices[0].size):
        return [from_bits(array, dtype) for array in slices]
    # The slices may be thousands, so what they have in common is asked once.
    tensors = map(torch.from_numpy, slices)
    return [tensor.view(dtype) for tensor in tensors] if dtype in STAND_INS else list(tensors)


def _stack_now(
    tensors: Sequence[Tensor], axis: SupportsIndex, dtype: torch.dtype | None, out: Tensor | None
) -> Tensor:
    arrays = [as_array(tensor, "arrays", True) for tensor in tensors]
    dtypes = {tensor.dtype for tensor in tensors}
    if dtype is not None:
        as_dtype(dtype)
        dtypes.add(dtype)
    if len(dtypes) == 1 and out is None:
        return from_bits(_stack.stack(arrays, axis), dtypes.pop())
    if not dtypes.isdisjoint(STAND_INS):
        arrays = [as_array(tensor, "arrays") for tensor in tensors]
    if len(dtypes) == 1:
        return run(_stack.stack, out, arrays, axis)
    wanted = _stacked_dtype(tensors) if dtype is None else dtype
    if not dtypes.isdisjoint(STAND_INS):
        for position, tensor in enumerate(tensors):
            if not torch.can_cast(tensor.dtype, wanted):
                raise TypeError(f"dtype must be one that {tensor.dtype} casts to, got {wanted}")
            if tensor.dtype is not wanted:
                arrays[position] = as_array(copy_now(tensor, wanted), "arrays")
    return run(_stack.stack, out, arrays, axis, dtype=as_dtype(wanted))


def _stacked_dtype(tensors: Sequence[Tensor]) -> torch.dtype:
    """NumPy's common dtype, or PyTorch's where NumPy lacks one of them."""
    dtypes = [tensor.dtype for tensor in tensors]
    if any(dtype in STAND_INS for dtype in dtypes):
        return functools.reduce(torch.promote_types, dtypes)
    common: torch.dtype = getattr(torch, np.result_type(*map(as_dtype, dtypes)).name)
    return common


@torch.library.custom_op("restride::unstack", mutates_args=())
def _unstack_op(x: Tensor, axis: int, num: int) -> list[Tensor]:
    return _unstack_now(x, axis, num)


@_unstack_op.register_fake
def _unstack_fake(x: Tensor, axis: int, num: int) -> list[Tensor]:
    shape = list(x.shape)
    length = shape.pop(axis)
    return [x.new_empty(shape) for _ in range(min(num, length) if num else length)]


def _save_length(ctx: Any, inputs: tuple[Any, ...], output: list[Tensor]) -> None:
    x, ctx.axis, _ = inputs
    ctx.length = x.shape[ctx.axis]


def _unstack_backward(ctx: Any, gradients: list[Tensor]) -> tuple[Tensor, None, None]:
    zeros = gradients[0].new_zeros(()).expand_as(gradients[0])
    slices = [*gradients, *[zeros] * int(ctx.length - len(gradients))]
    return _stack_op(slices, ctx.axis, None), None, None


_unstack_op.register_autograd(_unstack_backward, setup_context=_save_length)


@torch.library.custom_op("restride::stack", mutates_args=())
def _stack_op(tensors: Sequence[Tensor], axis: int, dtype: torch.dtype | None) -> Tensor:
    return _stack_now(tensors, axis, dtype, None)


@_stack_op.register_fake
def _stack_fake(tensors: Sequence[Tensor], axis: int, dtype: torch.dtype | None) -> Tensor:
    shape = list(tensors[0].shape)
    shape.insert(axis % (len(shape) + 1), len(tensors))
    return tensors[0].new_empty(shape, dtype=_stacked_dtype(tensors) if dtype is None else dtype)


def _save_dtypes(ctx: Any, inputs: tuple[Any, ...], output: Tensor) -> None:
    tensors, ctx.axis, _ = inputs
    ctx.dtypes = [tensor.dtype if tensor.requires_grad else None for tensor in tensors]


def _stack_backward(ctx: Any, gradient: Tensor) -> tuple[list[Tensor | None], None, None]:
    pairs = zip(_unstack_op(gradient, ctx.axis, 0), ctx.dtypes, strict=True)
    return [dtype and gradient_as(piece, dtype) for piece, dtype in pairs], None, None


_stack_op.register_autograd(_stack_backward, setup_context=_save_dtypes)
