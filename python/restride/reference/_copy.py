"""copy, transpose, unstack and stack."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import numpy.typing as npt

from ._outputs import Array, deliver, read


def copy(x: Any, *, dtype: npt.DTypeLike | None = None, out: Array | None = None) -> Array:
    """A C-contiguous copy of `x`."""
    return deliver(read(x, dtype), out)


def transpose(x: Any, axes: Sequence[int] | None = None, *, out: Array | None = None) -> Array:
    """A C-contiguous copy of `x` with its axes permuted."""
    return deliver(read(x).transpose(axes), out)


def unstack(
    x: Any, *, axis: int = 0, num: int | None = None, out: Sequence[Array] | None = None
) -> tuple[Array, ...]:
    """Copies of the first `num` slices along `axis`; None and 0 mean all."""
    if num is not None and num < 0:
        raise ValueError(f"num must be at least 0, got {num}")
    kept = np.moveaxis(read(x).copy(), axis, 0)[: num or None]
    slices = [kept[position, ...] for position in range(len(kept))]
    targets = [None] * len(slices) if out is None else out
    return tuple(deliver(part, target) for part, target in zip(slices, targets, strict=True))


def stack(
    arrays: Any, axis: int = 0, *, dtype: npt.DTypeLike | None = None, out: Array | None = None
) -> Array:
    """`arrays` joined along a new axis."""
    return deliver(np.stack([read(array) for array in arrays], axis, dtype=dtype), out)
