"""normalize, quantize and lookup on tensors. They prepare data, and have no gradients."""

from collections.abc import Sequence
from typing import Any, SupportsIndex, TypeAlias

import torch
from torch import Tensor

from .. import _convert
from .._arguments import Array, as_int
from ._dispatch import constant, deliver, unobserved
from ._views import as_array, as_dtype, as_numbers, as_readable, run

Batch: TypeAlias = Tensor | Sequence[Tensor]
Parameter: TypeAlias = float | Sequence[float] | Tensor | Array


def normalize(
    x: Batch,
    *,
    divisor: Parameter = 1,
    mean: Parameter = 0,
    std: Parameter = 1,
    axis: SupportsIndex | None = None,
    dtype: torch.dtype = torch.float32,
    out: Tensor | None = None,
) -> Tensor:
    """``((x.float() / divisor - mean) / std).to(dtype)`` in one pass, as `restride.normalize`.

    >>> image = torch.tensor([[[0, 255], [51, 102]]], dtype=torch.uint8)
    >>> rt.normalize([image.permute(2, 0, 1)], divisor=255, mean=[0, 1], axis=1)[0, :, 0]
    tensor([[ 0.0000,  0.2000],
            [ 0.0000, -0.6000]])
    """
    if unobserved(*_members(x), divisor, mean, std, out):
        return _normalize_now(x, divisor, mean, std, axis, dtype, out)
    as_dtype(dtype)
    named = {"divisor": divisor, "mean": mean, "std": std}
    return deliver(_normalize_op(*_operands("normalize", x, named, axis), dtype), out)


def quantize(
    x: Batch,
    *,
    scale: Parameter = 1,
    offset: Parameter = 0,
    axis: SupportsIndex | None = None,
    dtype: torch.dtype = torch.uint8,
    rounding: str = "nearest",
    out: Tensor | None = None,
) -> Tensor:
    """``x.float() * scale + offset``, rounded and saturated, as `restride.quantize`.

    >>> rt.quantize(torch.tensor([-0.1, 0.5, 2.0, torch.nan]), scale=255)
    tensor([  0, 128, 255,   0], dtype=torch.uint8)
    """
    if unobserved(*_members(x), scale, offset, out):
        return _quantize_now(x, scale, offset, axis, dtype, rounding, out)
    as_dtype(dtype)
    named = {"scale": scale, "offset": offset}
    return deliver(_quantize_op(*_operands("quantize", x, named, axis), dtype, rounding), out)


def lookup(
    x: Batch, table: Tensor, *, axis: SupportsIndex | None = None, out: Tensor | None = None
) -> Tensor:
    """Map uint8 values through `table`, of shape ``(256,)`` or ``(channels, 256)``.

    >>> rt.lookup(torch.tensor([0, 3, 255], dtype=torch.uint8), torch.arange(256) ** 2)
    tensor([    0,     9, 65025])
    """
    if unobserved(*_members(x), table, out):
        return _lookup_now(x, table, axis, out)
    named = {"table": constant(table, "table", "lookup")}
    return deliver(_lookup_op(*_operands("lookup", x, named, axis)), out)


def _normalize_now(
    x: Batch, divisor: Any, mean: Any, std: Any, axis: Any, dtype: torch.dtype, out: Tensor | None
) -> Tensor:
    return run(
        _convert.normalize,
        out,
        _readable(x),
        divisor=as_numbers(divisor, "divisor"),
        mean=as_numbers(mean, "mean"),
        std=as_numbers(std, "std"),
        axis=axis,
        dtype=as_dtype(dtype),
    )


def _quantize_now(
    x: Batch,
    scale: Any,
    offset: Any,
    axis: Any,
    dtype: torch.dtype,
    rounding: str,
    out: Tensor | None,
) -> Tensor:
    return run(
        _convert.quantize,
        out,
        _readable(x),
        scale=as_numbers(scale, "scale"),
        offset=as_numbers(offset, "offset"),
        axis=axis,
        dtype=as_dtype(dtype),
        rounding=rounding,
    )


def _lookup_now(x: Batch, table: Tensor, axis: Any, out: Tensor | None) -> Tensor:
    return run(_convert.lookup, out, _readable(x), as_array(table, "table"), axis=axis)


def _members(x: Any) -> Sequence[Tensor]:
    if not isinstance(x, (list, tuple)):
        return (x,)
    if not x:
        raise ValueError("x must hold at least one tensor, got none")
    return x


def _readable(x: Batch) -> Array | list[Array]:
    if not isinstance(x, (list, tuple)):
        return as_readable(x, "x")  # type: ignore[arg-type]
    arrays = [as_readable(tensor, "x") for tensor in x]
    if len({array.dtype for array in arrays}) > 1:  # NumPy widens a mixed batch, if it knows how
        return [as_numbers(tensor, "x") for tensor in x]
    return arrays


def _operands(user: str, x: Batch, named: dict[str, Any], axis: Any) -> tuple[Any, ...]:
    """The arguments that the three operators share: tensors, stacked, parameters and axis."""
    tensors = [constant(tensor, "x", user) for tensor in _members(x)]
    parameters = [
        constant(value, name, user)
        if isinstance(value, Tensor)
        else torch.as_tensor(value, dtype=torch.float64, device="cpu")
        for name, value in named.items()
    ]
    stacked = isinstance(x, (list, tuple))
    return tensors, stacked, *parameters, None if axis is None else as_int(axis, "axis")


def _result(tensors: Sequence[Tensor], stacked: bool, dtype: torch.dtype) -> Tensor:
    shape = tensors[0].shape
    return tensors[0].new_empty([len(tensors), *shape] if stacked else shape, dtype=dtype)


@torch.library.custom_op("restride::normalize", mutates_args=())
def _normalize_op(
    tensors: Sequence[Tensor],
    stacked: bool,
    divisor: Tensor,
    mean: Tensor,
    std: Tensor,
    axis: int | None,
    dtype: torch.dtype,
) -> Tensor:
    return _normalize_now(tensors if stacked else tensors[0], divisor, mean, std, axis, dtype, None)


@_normalize_op.register_fake
def _normalize_fake(tensors: Sequence[Tensor], stacked: bool, *options: Any) -> Tensor:
    return _result(tensors, stacked, options[-1])


@torch.library.custom_op("restride::quantize", mutates_args=())
def _quantize_op(
    tensors: Sequence[Tensor],
    stacked: bool,
    scale: Tensor,
    offset: Tensor,
    axis: int | None,
    dtype: torch.dtype,
    rounding: str,
) -> Tensor:
    x = tensors if stacked else tensors[0]
    return _quantize_now(x, scale, offset, axis, dtype, rounding, None)


@_quantize_op.register_fake
def _quantize_fake(tensors: Sequence[Tensor], stacked: bool, *options: Any) -> Tensor:
    return _result(tensors, stacked, options[-2])


@torch.library.custom_op("restride::lookup", mutates_args=())
def _lookup_op(tensors: Sequence[Tensor], stacked: bool, table: Tensor, axis: int | None) -> Tensor:
    return _lookup_now(tensors if stacked else tensors[0], table, axis, None)


@_lookup_op.register_fake
def _lookup_fake(
    tensors: Sequence[Tensor], stacked: bool, table: Tensor, axis: int | None
) -> Tensor:
    return _result(tensors, stacked, table.dtype)
