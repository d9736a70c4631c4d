"""cond_take, masked_select and flatnonzero on tensors."""

import math
from typing import Any, NamedTuple, SupportsIndex

import numpy as np
import torch
from torch import Tensor
from torch.types import Number

from .. import _select
from .._arguments import Array, as_int
from ._dispatch import operand, unobserved
from ._views import as_array, as_dtype, as_numbers, as_readable, as_tensor, check_tensor, from_bits


class CondTakeResult(NamedTuple):
    """What `cond_take` returns.

    >>> rt.cond_take(torch.tensor([7, 8, 9]), torch.tensor([True, False, True])).indices
    tensor([0, 2])
    """

    values: Tensor
    indices: Tensor


def cond_take(
    data: Tensor,
    mask: Tensor,
    mode: str = "neq",
    val: Any = 0,
    *,
    eps: float = 0,
    axis: SupportsIndex = 0,
    index_dtype: torch.dtype = torch.int64,
) -> CondTakeResult:
    """The entries of `data` where ``mask <mode> val`` holds, and their flat indices in `mask`.

    The arguments are those of `restride.cond_take`. The gradient of the values is scattered
    into zeros; `mask` and `val` only choose, so they get none.

    >>> boxes = torch.tensor([[10, 0.9], [30, 0.1], [50, 0.5]], requires_grad=True)
    >>> values, indices = rt.cond_take(boxes, boxes[:, 1], ">=", 0.25)
    >>> values.sum().backward()
    >>> indices, boxes.grad[:, 0]
    (tensor([0, 2]), tensor([1., 0., 1.]))
    """
    if unobserved(data, mask, val, eps):
        pair = _take_now(data, mask, mode, val, eps, axis, index_dtype)
        return tuple.__new__(CondTakeResult, pair)  # skips a Python-level constructor
    check_tensor(mask, "mask")
    as_dtype(index_dtype, "index_dtype")
    test = _test_arguments(mode, val, eps)
    values, indices = _take_op(
        operand(data, "data"), mask.detach(), *test, as_int(axis, "axis"), index_dtype
    )
    return CondTakeResult(values, indices)


def masked_select(
    data: Tensor,
    mask: Tensor,
    mode: str = "neq",
    val: Any = 0,
    *,
    eps: float = 0,
    axis: SupportsIndex = 0,
) -> Tensor:
    """The values of `cond_take`. Unlike ``torch.masked_select``, it never broadcasts `mask`.

    >>> rt.masked_select(torch.tensor([7, 8, 9]), torch.tensor([0.5, 2.0, 3.0]), "gt", 1)
    tensor([8, 9])
    """
    if not unobserved(data, mask, val, eps):  # the gradient needs the indices
        return cond_take(data, mask, mode, val, eps=eps, axis=axis).values
    array, (tested, val) = as_array(data, "data", True), _comparable(mask, val)
    return from_bits(
        _select.masked_select(array, tested, mode, val, eps=eps, axis=axis), data.dtype
    )


def flatnonzero(
    mask: Tensor,
    mode: str = "neq",
    val: Any = 0,
    *,
    eps: float = 0,
    index_dtype: torch.dtype = torch.int64,
) -> Tensor:
    """The indices of `cond_take`.

    >>> rt.flatnonzero(torch.tensor([[0, 5], [7, 0]]))
    tensor([1, 2])
    """
    if unobserved(mask, val, eps):
        return _indices_now(mask, mode, val, eps, index_dtype)
    as_dtype(index_dtype, "index_dtype")
    check_tensor(mask, "mask")
    test = _test_arguments(mode, val, eps)
    indices: Tensor = _indices_op(mask.detach(), *test, index_dtype)
    return indices


def _take_now(
    data: Tensor,
    mask: Tensor,
    mode: str,
    val: Any,
    eps: float,
    axis: SupportsIndex,
    index_dtype: torch.dtype,
) -> tuple[Tensor, Tensor]:
    array, (tested, val) = as_array(data, "data", True), _comparable(mask, val)
    values, indices = _select.cond_take(
        array, tested, mode, val, eps=eps, axis=axis, index_dtype=_index_dtype(index_dtype)
    )
    return from_bits(values, data.dtype), as_tensor(indices)


def _indices_now(mask: Tensor, mode: str, val: Any, eps: float, index_dtype: torch.dtype) -> Tensor:
    (tested, val), wanted = _comparable(mask, val), _index_dtype(index_dtype)
    return as_tensor(_select.flatnonzero(tested, mode, val, eps=eps, index_dtype=wanted))


def _comparable(mask: Tensor, val: Any) -> tuple[Array, Any]:
    array = as_readable(mask, "mask")
    if type(val) is float and array.itemsize != mask.itemsize:
        # The mask was widened, but a Python float is rounded to its own dtype.
        val = torch.tensor(val, device="cpu").to(mask.dtype)
    return array, as_numbers(val, "val")


def _index_dtype(dtype: torch.dtype) -> Any:
    return np.int64 if dtype is torch.int64 else as_dtype(dtype, "index_dtype")


def _test_arguments(mode: str, val: Any, eps: float) -> tuple[str, Any, Tensor | None, float]:
    """A Python number compares otherwise than a typed one, so each has a slot in the operators."""
    if not isinstance(mode, str):
        raise TypeError(f"mode must be a string, such as 'gt' or '>', got {mode!r}")
    if not isinstance(eps, (int, float, Tensor)) and not hasattr(eps, "__float__"):
        raise TypeError(f"eps must be a real number, got {eps!r}")
    if type(val) in (bool, int, float, complex):
        return mode, val, None, float(eps)
    typed = val if isinstance(val, Tensor) else torch.as_tensor(val, device="cpu")
    check_tensor(typed, "val")
    return mode, 0, typed.detach(), float(eps)


@torch.library.custom_op("restride::cond_take", mutates_args=())
def _take_op(
    data: Tensor,
    mask: Tensor,
    mode: str,
    val: Number,
    typed_val: Tensor | None,
    eps: float,
    axis: int,
    index_dtype: torch.dtype,
) -> tuple[Tensor, Tensor]:
    bound = val if typed_val is None else typed_val
    return _take_now(data, mask, mode, bound, eps, axis, index_dtype)


@_take_op.register_fake
def _take_fake(data: Tensor, mask: Tensor, *options: Any) -> tuple[Tensor, Tensor]:
    *_, axis, index_dtype = options
    count = torch.library.get_ctx().new_dynamic_size()
    before, _, after = _split(data, mask, axis)
    return data.new_empty([*before, count, *after]), data.new_empty(count, dtype=index_dtype)


def _split(data: Tensor, mask: Tensor, axis: int) -> tuple[torch.Size, torch.Size, torch.Size]:
    """The lengths of the axes of `data` before, under and after `mask`."""
    first = axis + data.ndim if axis < 0 else axis
    last = first + mask.ndim
    return data.shape[:first], data.shape[first:last], data.shape[last:]


def _save_indices(ctx: Any, inputs: tuple[Any, ...], output: tuple[Tensor, Tensor]) -> None:
    data, mask, *_, axis, _ = inputs
    ctx.shapes = _split(data, mask, axis)
    ctx.save_for_backward(output[1])


def _take_backward(ctx: Any, gradient: Tensor, _: Tensor) -> tuple[Tensor | None, ...]:
    before, covered, after = ctx.shapes
    rows = gradient.new_zeros([*before, math.prod(covered), *after])
    rows.index_copy_(len(before), ctx.saved_tensors[0].long(), gradient)
    return rows.view([*before, *covered, *after]), *[None] * 7


_take_op.register_autograd(_take_backward, setup_context=_save_indices)


@torch.library.custom_op("restride::flatnonzero", mutates_args=())
def _indices_op(
    mask: Tensor,
    mode: str,
    val: Number,
    typed_val: Tensor | None,
    eps: float,
    index_dtype: torch.dtype,
) -> Tensor:
    return _indices_now(mask, mode, val if typed_val is None else typed_val, eps, index_dtype)


@_indices_op.register_fake
def _indices_fake(mask: Tensor, *options: Any) -> Tensor:
    return mask.new_empty(torch.library.get_ctx().new_dynamic_size(), dtype=options[-1])
