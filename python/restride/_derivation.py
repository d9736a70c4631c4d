"""The strided copies that take an array from one named layout to another.

Both layouts are refined to common pieces, which are the digits of each logical index in a mixed
radix. Every axis of either array is a run of those digits, so splitting axes gives two views with
the same axes in a different order, and one copy converts.

A length that is not a whole number of blocks is not a box in those digits, but it is a few: 37
channels in digits (C//32, C//4%8, C%4) are 32 + 4 + 1. Each box gets a copy of its own, and the
first one in the target's last block pads all of that block.
"""

import math
import sys
from collections.abc import Mapping
from functools import lru_cache
from itertools import pairwise, product
from types import MappingProxyType
from typing import NamedTuple

from ._arguments import Shape
from ._dimension import Dimension, end_of, spanning
from ._named_shape import NamedShape, dimensions_of
from ._regroup import Box, Move

Sizes = tuple[tuple[str, int], ...]
_Axes = tuple[Dimension, ...]
_MAX_RANK = 64


class Derivation(NamedTuple):
    shape: Shape  # of the result
    sizes: Mapping[str, int]  # the logical length of each name
    moves: tuple[Move, ...]  # in order: a later one may overwrite an earlier one's padding
    first: "Derivation | None"  # gives the moves their source, where the blocks do not nest


class _Run(NamedTuple):
    """A run of one name's logical indices."""

    start: int
    source_counts: dict[Dimension, int]  # for each common piece
    target_counts: dict[Dimension, int]


@lru_cache(1024)
def derivation(shape: Shape, src: str, dst: str, given: Sizes) -> Derivation:
    """How to convert an array of `shape`, whose true lengths are `given` where it is padded."""
    source, target = dimensions_of(src, "src"), dimensions_of(dst, "dst")
    try:
        _check_tiling(source, "src")
        _check_tiling(target, "dst")
        _check_names(source, target)
        sizes = _logical_sizes(shape, source, given)
        result = _result_shape(target, sizes)
    except ValueError as error:
        raise ValueError(
            f"cannot convert x of shape {shape} from src {_shown(src)} "
            f"to dst {_shown(dst)}: {error}"
        ) from None

    first = None
    if clashing := {name for name in sizes if _refine(name, source + target) is None}:
        # An axis with no blocks nests with any other.
        joined = tuple(
            Dimension(axis.name) if axis.name in clashing else axis
            for axis in target
            if axis.name not in clashing or axis.extent is None
        )
        first = derivation(shape, src, str(NamedShape(joined)), given)
        shape, source = first.shape, joined
    moves = _moves(shape, source, result, target, sizes) if all(result) else ()
    return Derivation(result, MappingProxyType(sizes), moves, first)


def _shown(text: str) -> str:
    spelled = str(NamedShape(text))
    return spelled if text in (spelled, spelled[1:-1]) else f"{text!r} = {spelled}"


def _check_tiling(axes: _Axes, role: str) -> None:
    """Each name's pieces must cover every place value, from 1 up, exactly once."""
    for name in sorted({axis.name for axis in axes}):
        covered = spanning(name, 1, 1)
        pieces = [axis for axis in axes if axis.name == name and axis.extent != 1]
        for piece in sorted(pieces, reverse=True):
            end = end_of(covered)
            if piece.stride != end:
                fault = "leaves a gap above" if end and piece.stride > end else "overlaps"
                raise ValueError(f"{piece} in {role} {fault} {covered}")
            covered = piece * covered
        if covered.extent is not None:
            raise ValueError(f"{role} leaves a gap: it lacks the axis {Dimension(name) / covered}")


def _check_names(source: _Axes, target: _Axes) -> None:
    source_names, target_names = ({axis.name for axis in axes} for axes in (source, target))
    if unmatched := source_names ^ target_names:
        name = min(unmatched)
        raise ValueError(
            f"they must have the same names, but only {'src' if name in source_names else 'dst'} "
            f"has {name}"
        )


def _logical_sizes(shape: Shape, source: _Axes, given: Sizes) -> dict[str, int]:
    if len(shape) != len(source):
        raise ValueError(f"src names {len(source)} axes, but x has {len(shape)}")
    stored: dict[str, int] = {}
    for position, (axis, length) in enumerate(zip(source, shape, strict=True)):
        if axis.extent not in (None, length):
            raise ValueError(
                f"axis {position} of x is {axis}, so it must have length {axis.extent}, "
                f"got {length}"
            )
        stored[axis.name] = stored.get(axis.name, 1) * length
    true: dict[str, int] = {}
    for letter, size in given:
        name = letter.upper()
        if name not in stored or name in true:
            raise ValueError(
                f"sizes must name some of the axes {', '.join(stored)} once each, got {letter!r}"
            )
        if size > stored[name]:
            raise ValueError(
                f"sizes[{letter!r}] must be at most the {stored[name]} that x holds, got {size}"
            )
        true[name] = size
    return stored | true


def _result_shape(target: _Axes, sizes: dict[str, int]) -> Shape:
    shape = tuple(axis.extent or -(-sizes[axis.name] // axis.stride) for axis in target)
    if len(shape) > _MAX_RANK:
        raise ValueError(f"dst must have at most {_MAX_RANK} axes, got {len(shape)}")
    if math.prod(filter(None, shape)) > sys.maxsize:
        raise ValueError(f"the result's shape {shape} overflows")
    return shape


def _refine(name: str, axes: _Axes) -> list[Dimension] | None:
    """The pieces that all `axes` of `name` are made of, outermost first, if the blocks nest."""
    cuts = sorted({axis.stride for axis in axes if axis.name == name and axis.extent != 1})
    if any(outer % inner for inner, outer in pairwise(cuts)):
        return None
    rest, pieces = Dimension(name), []
    for cut in reversed(cuts):
        pieces.append(spanning(name, cut, end_of(rest)))
        rest /= pieces[-1]
    return pieces


def _moves(
    shape: Shape, source: _Axes, result: Shape, target: _Axes, sizes: dict[str, int]
) -> tuple[Move, ...]:
    pieces = {name: _refine(name, source + target) or [] for name in sizes}
    blocks = {axis.name: axis.stride for axis in target if axis.extent is None}
    source_parts, target_parts = (
        [[piece for piece in pieces[axis.name] if _holds(axis, piece)] for axis in axes]
        for axes in (source, target)
    )
    moves = []
    for runs in product(*(_runs(pieces[name], sizes[name], blocks[name]) for name in sizes)):
        starts = {name: run.start for name, run in zip(sizes, runs, strict=True)}
        read = {piece: n for run in runs for piece, n in run.source_counts.items()}
        written = {piece: n for run in runs for piece, n in run.target_counts.items()}
        # Without unit pieces, even a split array of rank 64 stays within NumPy's limit.
        source_order, target_order = (
            [piece for parts in side for piece in parts if written[piece] != 1]
            for side in (source_parts, target_parts)
        )
        moves.append(
            Move(
                _index(shape, source, source_parts, starts, read),
                tuple(read[piece] for piece in source_order),
                tuple(source_order.index(piece) for piece in target_order),
                _index(result, target, target_parts, starts, written),
                tuple(written[piece] for piece in target_order),
            )
        )
    return tuple(moves)


def _holds(axis: Dimension, piece: Dimension) -> bool:
    return axis.stride <= piece.stride < (end_of(axis) or math.inf)


def _runs(pieces: list[Dimension], size: int, block: int) -> list[_Run]:
    """Cut range(size) into one run for each digit of `size` that is not zero."""
    runs, start = [], 0
    for level, piece in enumerate(pieces):
        if digit := (size - start) // piece.stride:
            counts = dict.fromkeys(pieces[:level], 1) | {piece: digit}
            counts |= _extents(pieces, piece.stride)
            opens_last_block = piece.stride < block and start % block == 0
            padded = counts | _extents(pieces, block) if opens_last_block else counts
            runs.append(_Run(start, counts, padded))
            start += digit * piece.stride
    return runs


def _extents(pieces: list[Dimension], below: int) -> dict[Dimension, int]:
    return {piece: piece.extent for piece in pieces if piece.extent and piece.stride < below}


def _index(
    shape: Shape,
    axes: _Axes,
    parts: list[list[Dimension]],
    starts: dict[str, int],
    counts: dict[Dimension, int],
) -> Box | None:
    """The slices of an array that hold a box, or None if that is the whole array."""
    lengths = tuple(math.prod(counts[piece] for piece in pieces) for pieces in parts)
    if lengths == shape:
        return None
    firsts = (starts[axis.name] // axis.stride % n for axis, n in zip(axes, shape, strict=True))
    index = [slice(first, first + n) for first, n in zip(firsts, lengths, strict=True)]
    while index[-1] == slice(0, shape[len(index) - 1]):  # each slice adds to the cost of a call
        index.pop()
    return tuple(index)
