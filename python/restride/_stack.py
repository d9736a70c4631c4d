"""unstack and stack: one array to or from many, in one pass."""

from collections.abc import Sequence
from typing import SupportsIndex

import numpy as np
import numpy.typing as npt

from . import _core
from ._arguments import Array, ArrayLike, as_array, as_arrays, as_axis, as_count, as_dtype
from ._copy import copy, is_number
from ._engine import cast, move
from ._outputs import apart_from, overlap, target_for, targets_for


def unstack(
    x: ArrayLike,
    *,
    axis: SupportsIndex = 0,
    num: SupportsIndex | None = None,
    out: Sequence[Array] | None = None,
) -> tuple[Array, ...]:
    """Split `x` along `axis` into contiguous arrays, each in memory of its own.

    `num` keeps only the first slices; None and 0 keep all. `out` holds one array for each slice.

    >>> xs, ys = rs.unstack(np.array([[1, 2], [3, 4], [5, 6]]), axis=1)
    >>> xs, ys
    (array([1, 3, 5]), array([2, 4, 6]))
    """
    source = as_array(x, "x")
    source = _axis_first(source, as_axis(axis, source.ndim))
    if num is not None and (kept := as_count(num, "num")):
        source = source[:kept]
    count, shape, dtype = len(source), source.shape[1:], source.dtype
    if out is None:
        if count > _FEW_SLICES or source.nbytes > _FEW_BYTES:
            _refuse_oversized(count, source.nbytes)
        targets = [np.empty(shape, dtype) for _ in range(count)]
    else:
        targets = targets_for(out, count, shape, dtype)
        if any(overlap(source, target) for target in targets):
            source = source.copy("K")
    if dtype.hasobject:
        for position, target in enumerate(targets):
            move(source[position, ...], target)
    else:
        _core.copy(source, targets)
    return tuple(targets if out is None else out)


def stack(
    arrays: Sequence[ArrayLike] | Array,
    axis: SupportsIndex = 0,
    *,
    dtype: npt.DTypeLike | None = None,
    out: Array | None = None,
) -> Array:
    """Join equal-shaped arrays along a new `axis`, with ``np.stack``'s rules for dtypes.

    >>> rs.stack([np.array([1, 3, 5]), np.array([2, 4, 6])], axis=1)
    array([[1, 2],
           [3, 4],
           [5, 6]])
    """
    sources = as_arrays(arrays, "arrays")
    shape = sources[0].shape
    axis = as_axis(axis, len(shape) + 1)
    dtypes = {source.dtype for source in sources}
    wanted = None if dtype is None else as_dtype(dtype)
    if not all(map(is_number, dtypes)) or not (wanted is None or is_number(wanted)):
        # Strings, dates and records: NumPy finds the length, the unit or the fields.
        found = np.concatenate([np.empty(0, kind) for kind in dtypes], dtype=wanted).dtype
        if dtypes != {found}:
            joined = np.stack(sources, axis, dtype=wanted)
            return joined if out is None and joined.flags.c_contiguous else copy(joined, out=out)
        wanted = found
    elif wanted is None:
        wanted = np.result_type(*(dtypes if len(dtypes) == 1 else sources))
    else:
        for kind in dtypes:
            if not np.can_cast(kind, wanted, "same_kind"):
                raise TypeError(
                    f"dtype must be one that arrays of {kind} cast to under NumPy's "
                    f"'same_kind' rule, got {wanted}"
                )
    target = target_for(out, (*shape[:axis], len(sources), *shape[axis:]), wanted)
    if out is not None:
        sources = [apart_from(source, target) for source in sources]
    slots = _axis_first(target, axis)
    if len(dtypes) == 1:
        cast(sources, sources[0].dtype, slots)
    else:
        for position, source in enumerate(sources):
            cast(source, source.dtype, slots[position, ...])
    return target if out is None else out


def _axis_first(array: Array, axis: int) -> Array:
    """np.moveaxis(array, axis, 0), which alone takes longer than a small call may."""
    if axis < 2:
        return array.swapaxes(0, 1) if axis else array
    return array.transpose(axis, *range(axis), *range(axis + 1, array.ndim))


_FEW_SLICES = 1 << 20
_FEW_BYTES = 1 << 30
_BYTES_PER_ARRAY_OBJECT = 128


def _refuse_oversized(count: int, nbytes: int) -> None:
    """Ask for all the memory at once: the system grants small pieces until it kills us."""
    total = nbytes + count * _BYTES_PER_ARRAY_OBJECT
    try:
        np.empty(total, np.uint8)
    except (MemoryError, ValueError):
        raise MemoryError(f"x has {count} slices, which need {total} bytes in all") from None
