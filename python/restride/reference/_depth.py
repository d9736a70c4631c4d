"""depth_to_space, space_to_depth and PyTorch's spellings: one position in the block at a time."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from ._outputs import Array, deliver, read

_Index = tuple[slice, ...]


def depth_to_space(
    x: Any,
    block_size: Any,
    *,
    layout: str,
    mode: str = "DCR",
    out_layout: str | None = None,
    out: Array | None = None,
) -> Array:
    """Spread channels over blocks of pixels."""
    wide = _spread(read(x), _blocks(block_size, layout), layout.upper().index("C"), mode)
    return deliver(_reorder(wide, layout, out_layout), out)


def space_to_depth(
    x: Any,
    block_size: Any,
    *,
    layout: str,
    mode: str = "DCR",
    out_layout: str | None = None,
    out: Array | None = None,
) -> Array:
    """Gather blocks of pixels into channels."""
    deep = _gather(read(x), _blocks(block_size, layout), layout.upper().index("C"), mode)
    return deliver(_reorder(deep, layout, out_layout), out)


def pixel_shuffle(x: Any, upscale_factor: int, *, out: Array | None = None) -> Array:
    """`depth_to_space` in mode "CRD" on ``(..., C, H, W)``."""
    x = read(x)
    blocks = [1] * (x.ndim - 2) + [int(upscale_factor)] * 2
    return deliver(_spread(x, blocks, -3, "CRD"), out)


def pixel_unshuffle(x: Any, downscale_factor: int, *, out: Array | None = None) -> Array:
    """`space_to_depth` in mode "CRD" on ``(..., C, H, W)``."""
    x = read(x)
    blocks = [1] * (x.ndim - 2) + [int(downscale_factor)] * 2
    return deliver(_gather(x, blocks, -3, "CRD"), out)


def _spread(deep: Array, blocks: list[int], channel: int, mode: str) -> Array:
    shape = [length * block for length, block in zip(deep.shape, blocks, strict=True)]
    shape[channel] = _divide(shape[channel], math.prod(blocks))
    wide = np.zeros(shape, deep.dtype)
    for pixels, channels in _positions(blocks, channel, shape[channel], mode):
        wide[pixels] = deep[channels]
    return wide


def _gather(wide: Array, blocks: list[int], channel: int, mode: str) -> Array:
    shape = [_divide(length, block) for length, block in zip(wide.shape, blocks, strict=True)]
    shape[channel] *= math.prod(blocks)
    deep = np.zeros(shape, wide.dtype)
    for pixels, channels in _positions(blocks, channel, wide.shape[channel], mode):
        deep[channels] = wide[pixels]
    return deep


def _positions(
    blocks: list[int], channel: int, count: int, mode: str
) -> Iterator[tuple[_Index, _Index]]:
    """For each position in the block, its pixels in the wide array and channels in the deep one."""
    for rank, position in enumerate(np.ndindex(*blocks)):
        pixels = [slice(first, None, block) for first, block in zip(position, blocks, strict=True)]
        channels = [slice(None)] * len(blocks)
        channels[channel] = {
            "DCR": slice(rank * count, (rank + 1) * count),
            "CRD": slice(rank, None, math.prod(blocks)),
        }[mode.upper()]
        yield tuple(pixels), tuple(channels)


def _blocks(block_size: Any, layout: str) -> list[int]:
    """The block's length on every axis, which is 1 on N and C."""
    spatial = [letter for letter in layout.upper() if letter not in "NC"]
    lengths = dict(zip(spatial, np.broadcast_to(block_size, len(spatial)), strict=True))
    return [int(lengths.get(letter, 1)) for letter in layout.upper()]


def _reorder(array: Array, layout: str, out_layout: str | None) -> Array:
    return array.transpose([layout.upper().index(axis) for axis in (out_layout or layout).upper()])


def _divide(length: int, divisor: int) -> int:
    if length % divisor:
        raise ValueError(f"x has an axis of length {length}, not a multiple of {divisor}")
    return length // divisor
