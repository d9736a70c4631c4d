"""relayout on tensors. Its gradient converts back, with zeros wherever `x` held padding."""

from collections.abc import Mapping, Sequence
from typing import Any, SupportsIndex

import numpy as np
import torch
from torch import Tensor
from torch.types import Number

from .. import _relayout
from .._arguments import Array
from .._named_shape import Layout, NamedShape, dimensions_of, text_of
from .._outputs import target_for
from ._dispatch import constant, deliver, operand, unobserved
from ._views import as_array, as_dtype, as_numbers, run, wider


def relayout(
    x: Tensor,
    src: Layout,
    dst: Layout,
    *,
    sizes: Mapping[str, SupportsIndex] | None = None,
    pad_value: Any = 0,
    out: Tensor | None = None,
) -> Tensor:
    """Convert `x` from layout `src` to layout `dst`, as `restride.relayout`.

    >>> rt.relayout(torch.tensor([1, 2, 3]).reshape(1, 3, 1, 1), "NCHW", "NCHW4", pad_value=-1)
    tensor([[[[[ 1,  2,  3, -1]]]]])
    """
    if unobserved(x, pad_value, out):
        return _relayout_now(x, src, dst, sizes, pad_value, out)
    if isinstance(pad_value, Tensor):
        pad_value = constant(pad_value, "pad_value", "the padding").item()
    elif isinstance(pad_value, (np.generic, np.ndarray)):
        pad_value = pad_value.item()
    if not isinstance(pad_value, (int, float, complex, torch.SymInt, torch.SymFloat)):
        raise TypeError(f"pad_value must be one value of x's dtype, got {pad_value!r}")
    given = {} if sizes is None else dict(_relayout._checked(sizes))
    layouts = _text(src, "src"), _text(dst, "dst")
    result = _relayout_op(operand(x, "x"), *layouts, ",".join(given), [*given.values()], pad_value)
    return deliver(result, out)


def _relayout_now(
    x: Tensor, src: Layout, dst: Layout, sizes: Any, pad_value: Any, out: Tensor | None
) -> Tensor:
    source, pad_value = as_array(x, "x"), as_numbers(pad_value, "pad_value")
    if source.dtype.kind == "V" and not (type(pad_value) is int and pad_value == 0):
        return run(_relayout_bits, out, source, src, dst, sizes, _pad(pad_value, x.dtype))
    return run(_relayout.relayout, out, source, src, dst, sizes=sizes, pad_value=pad_value)


def _pad(value: Any, dtype: torch.dtype) -> Array:
    given = torch.from_numpy(_relayout._padding(value, as_dtype(wider(dtype))).copy())
    pad = given.to(dtype)
    if pad.to(given.dtype).isfinite() != given.isfinite():
        raise ValueError(f"pad_value must fit x's dtype {dtype}, got {value!r}")
    return as_array(pad, "pad_value")


def _relayout_bits(
    source: Array, src: Layout, dst: Layout, sizes: Any, pad: Array, *, out: Array | None = None
) -> Array:
    """Convert a stand-in as integers, since NumPy cannot make or check a padding of its dtype."""
    target = target_for(out, _relayout.derive(source.shape, src, dst, sizes).shape, source.dtype)
    bits = f"i{source.itemsize}"
    pad_bits = int(pad.view(bits))
    _relayout.relayout(
        source.view(bits), src, dst, sizes=sizes, pad_value=pad_bits, out=target.view(bits)
    )
    return target


def _text(layout: Layout, name: str) -> str:
    """`layout` unparsed, in steps that the compiler can follow."""
    if isinstance(layout, (str, NamedShape)):
        return str(layout)
    if not isinstance(layout, (list, tuple)):
        return text_of(layout, name)
    return "{" + ",".join([str(axis) for axis in layout]) + "}"


def _sizes(names: str, lengths: Sequence[int]) -> dict[str, int]:
    return dict(zip(names.split(","), lengths, strict=True)) if lengths else {}


def _logical_sizes(x: Tensor, src: str, names: str, lengths: Sequence[int]) -> dict[str, int]:
    """As `derive` finds them, but for lengths that may be symbolic."""
    stored: dict[str, int] = {}
    for axis, length in zip(dimensions_of(src, "src"), x.shape, strict=True):
        stored[axis.name] = stored.get(axis.name, 1) * length
    return stored | _sizes(names.upper(), lengths)


@torch.library.custom_op("restride::relayout", mutates_args=())
def _relayout_op(
    x: Tensor, src: str, dst: str, names: str, lengths: Sequence[int], pad_value: Number
) -> Tensor:
    return _relayout_now(x, src, dst, _sizes(names, lengths), pad_value, None)


@_relayout_op.register_fake
def _relayout_fake(
    x: Tensor, src: str, dst: str, names: str, lengths: Sequence[int], pad_value: Number
) -> Tensor:
    blocks = [axis.extent or 0 for axis in dimensions_of(src, "src")] + [0] * x.ndim
    known = tuple(n if isinstance(n, int) else blocks[i] for i, n in enumerate(x.shape))
    _relayout.derive(known, src, dst)  # for its errors
    sizes = _logical_sizes(x, src, names, lengths)
    axes = dimensions_of(dst, "dst")
    return x.new_empty([a.extent or (sizes[a.name] + a.stride - 1) // a.stride for a in axes])


def _save_layouts(ctx: Any, inputs: tuple[Any, ...], output: Tensor) -> None:
    x, ctx.src, ctx.dst, names, lengths, _ = inputs
    ctx.shape, ctx.sizes = x.shape, _logical_sizes(x, ctx.src, names, lengths)


def _relayout_backward(ctx: Any, gradient: Tensor) -> tuple[Tensor | None, ...]:
    names, lengths = ",".join(ctx.sizes), list(ctx.sizes.values())
    result = _relayout_op(gradient, ctx.dst, ctx.src, names, lengths, 0)
    if result.shape != ctx.shape:  # sizes dropped whole blocks
        missing = [whole - kept for whole, kept in zip(ctx.shape, result.shape, strict=True)]
        result = torch.constant_pad_nd(result, [n for end in missing[::-1] for n in (0, end)])
    return result, *[None] * 5


_relayout_op.register_autograd(_relayout_backward, setup_context=_save_layouts)
