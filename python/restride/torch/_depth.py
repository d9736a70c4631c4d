"""depth_to_space, space_to_depth and PyTorch's spellings of them, on tensors.

Each pair is one custom operator, whose `spread` gives the direction and whose gradient is itself
in the other direction.
"""

import math
import sys
from collections.abc import Sequence
from typing import Any, SupportsIndex

import torch
from torch import Tensor

from .. import _depth
from .._arguments import Shape, as_count
from .._depth import BlockSize
from ._dispatch import deliver, operand, unobserved
from ._views import as_array, as_tensor, run


def depth_to_space(
    x: Tensor,
    block_size: BlockSize,
    *,
    layout: str,
    mode: str = "DCR",
    out_layout: str | None = None,
    out: Tensor | None = None,
) -> Tensor:
    """Spread channels over blocks of pixels, as `restride.depth_to_space`.

    >>> rt.depth_to_space(torch.zeros(1, 12, 4, 5), 2, layout="NCHW", out_layout="NHWC").shape
    torch.Size([1, 8, 10, 3])
    """
    return _move(x, block_size, layout, mode, out_layout, out, True)


def space_to_depth(
    x: Tensor,
    block_size: BlockSize,
    *,
    layout: str,
    mode: str = "DCR",
    out_layout: str | None = None,
    out: Tensor | None = None,
) -> Tensor:
    """Gather blocks of pixels into channels: the exact inverse of `depth_to_space`.

    >>> rt.space_to_depth(torch.zeros(480, 640, 3), 2, layout="HWC", out_layout="CHW").shape
    torch.Size([12, 240, 320])
    """
    return _move(x, block_size, layout, mode, out_layout, out, False)


def pixel_shuffle(x: Tensor, upscale_factor: SupportsIndex, *, out: Tensor | None = None) -> Tensor:
    """``torch.pixel_shuffle``, with a contiguous result whatever the memory format of `x`.

    >>> rt.pixel_shuffle(torch.arange(4).reshape(4, 1, 1), 2)
    tensor([[[0, 1],
             [2, 3]]])
    """
    if unobserved(x, out):
        return run(_depth.pixel_shuffle, out, as_array(x, "x"), upscale_factor)
    factor = _block(upscale_factor, "upscale_factor")
    return deliver(_pixels_op(operand(x, "x"), factor, True), out)


def pixel_unshuffle(
    x: Tensor, downscale_factor: SupportsIndex, *, out: Tensor | None = None
) -> Tensor:
    """``torch.pixel_unshuffle``: the exact inverse of `pixel_shuffle`.

    >>> rt.pixel_unshuffle(torch.zeros(8, 3, 64, 64), 2).shape
    torch.Size([8, 12, 32, 32])
    """
    if unobserved(x, out):
        return run(_depth.pixel_unshuffle, out, as_array(x, "x"), downscale_factor)
    factor = _block(downscale_factor, "downscale_factor")
    return deliver(_pixels_op(operand(x, "x"), factor, False), out)


def _move(
    x: Tensor,
    block_size: BlockSize,
    layout: str,
    mode: str,
    out_layout: str | None,
    out: Tensor | None,
    spread: bool,
) -> Tensor:
    if unobserved(x, out):
        move = _depth.depth_to_space if spread else _depth.space_to_depth
        array = as_array(x, "x")
        return run(move, out, array, block_size, layout=layout, mode=mode, out_layout=out_layout)
    blocks = _depth.checked(block_size, layout, mode, out_layout)
    if not isinstance(blocks, tuple):
        blocks = (blocks,) * len(_spatial(layout))
    blocks = tuple([_block(block, "block_size") for block in blocks])
    out_layout = layout if out_layout is None else out_layout
    return deliver(_depth_op(operand(x, "x"), blocks, layout, mode, out_layout, spread), out)


def _block(value: SupportsIndex, name: str) -> int:
    block = as_count(value, name, 1)
    if block > sys.maxsize:  # the dispatcher would refuse it with a RuntimeError
        raise ValueError(f"{name} {block} is too large: the result overflows")
    return block


def _spatial(layout: str) -> list[str]:
    return [letter for letter in layout.upper() if letter not in "NC"]


def _known(x: Tensor) -> Shape:
    """The shape of `x` with 0, which passes every check, for lengths that only a run will tell."""
    return tuple(length if isinstance(length, int) else 0 for length in x.shape)


@torch.library.custom_op("restride::depth_move", mutates_args=())
def _depth_op(
    x: Tensor, blocks: Sequence[int], layout: str, mode: str, out_layout: str, spread: bool
) -> Tensor:
    move = _depth.depth_to_space if spread else _depth.space_to_depth
    array = as_array(x, "x")
    return as_tensor(move(array, blocks, layout=layout, mode=mode, out_layout=out_layout))


@_depth_op.register_fake
def _depth_fake(
    x: Tensor, blocks: Sequence[int], layout: str, mode: str, out_layout: str, spread: bool
) -> Tensor:
    blocks = tuple(map(int, blocks))
    _depth.lower(_known(x), blocks, layout, mode, out_layout, spread)  # for its errors
    lengths = dict(zip(layout.upper(), x.shape, strict=True))
    for letter, block in zip(_spatial(layout), blocks, strict=True):
        lengths[letter] = lengths[letter] * block if spread else lengths[letter] // block
    area = math.prod(blocks)
    lengths["C"] = lengths["C"] // area if spread else lengths["C"] * area
    return x.new_empty([lengths[letter] for letter in out_layout.upper()])


def _save_arguments(ctx: Any, inputs: tuple[Any, ...], output: Tensor) -> None:
    ctx.arguments = inputs[1:]


def _depth_backward(ctx: Any, gradient: Tensor) -> tuple[Tensor | None, ...]:
    blocks, layout, mode, out_layout, spread = ctx.arguments
    # The order of a block's axes within the channels follows `layout`. Where `out_layout` has
    # them in another, only reading the gradient in `layout` again gives the inverse.
    order = [out_layout.upper().index(letter) for letter in layout.upper()]
    return _depth_op(gradient.permute(order), blocks, layout, mode, layout, not spread), *[None] * 5


_depth_op.register_autograd(_depth_backward, setup_context=_save_arguments)


@torch.library.custom_op("restride::pixel_move", mutates_args=())
def _pixels_op(x: Tensor, factor: int, spread: bool) -> Tensor:
    move = _depth.pixel_shuffle if spread else _depth.pixel_unshuffle
    return as_tensor(move(as_array(x, "x"), factor))


@_pixels_op.register_fake
def _pixels_fake(x: Tensor, factor: int, spread: bool) -> Tensor:
    factor = int(factor)
    _depth.lower_pixels(_known(x), factor, spread)  # for its errors
    *batch, channels, height, width = x.shape
    if spread:
        return x.new_empty([*batch, channels // factor**2, height * factor, width * factor])
    return x.new_empty([*batch, channels * factor**2, height // factor, width // factor])


def _pixels_backward(ctx: Any, gradient: Tensor) -> tuple[Tensor, None, None]:
    factor, spread = ctx.arguments
    return _pixels_op(gradient, factor, not spread), None, None


_pixels_op.register_autograd(_pixels_backward, setup_context=_save_arguments)
