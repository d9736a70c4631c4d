"""Layout changes as data: split the axes of two arrays into the same pieces, and copy."""

from typing import NamedTuple

import numpy as np

from . import _core
from ._arguments import Array, Shape
from ._casts import window
from ._outputs import apart_from, target_for

Box = tuple[slice, ...]


class Move(NamedTuple):
    """``target[target_box].reshape(target_split)`` gets the source's like view, transposed.

    A split only splits axes and drops unit ones, so it never copies. No box is empty. Where the
    target's pieces are the longer, the rest of them is padding.
    """

    source_box: Box | None  # None for the whole array
    source_split: Shape
    order: tuple[int, ...]  # takes the source's pieces to the target's
    target_box: Box | None
    target_split: Shape


def regroup(
    source: Array,
    shape: Shape,
    moves: tuple[Move, ...],
    out: Array | None,
    pad: Array | None = None,
) -> Array:
    """Make the `moves`, in order, into `out` or a new array of `shape`. `pad` is 0-d."""
    if out is None and not source.dtype.hasobject:
        return _core.regroup(source, shape, moves, pad)
    target = target_for(out, shape, source.dtype)
    source = apart_from(source, target)
    if source.dtype.hasobject:
        for move in moves:
            _move_references(source, target, move, pad)
    else:
        _core.regroup(source, target, moves, pad)
    return target if out is None else out


def _move_references(source: Array, target: Array, move: Move, pad: Array | None) -> None:
    read = window(source, move.source_box or ()).reshape(move.source_split).transpose(move.order)
    written = window(target, move.target_box or ()).reshape(move.target_split)
    if pad is not None and read.shape != written.shape:
        np.copyto(written, pad)
    np.copyto(window(written, tuple(map(slice, read.shape))), read)
