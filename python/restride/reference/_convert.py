"""normalize, quantize and lookup."""

from typing import Any

import numpy as np
import numpy.typing as npt

from ._outputs import Array, deliver, read


def normalize(
    x: Any,
    *,
    divisor: Any = 1,
    mean: Any = 0,
    std: Any = 1,
    axis: int | None = None,
    dtype: npt.DTypeLike = np.float32,
    out: Array | None = None,
) -> Array:
    """``(x / divisor - mean) / std`` in float32, or in float64 if that is `dtype`."""
    work = np.float64 if np.dtype(dtype).itemsize == 8 else np.float32
    with np.errstate(all="ignore"):
        x = read(x, work)
        divisor, mean, std = (_along(axis, x, read(p, work)) for p in (divisor, mean, std))
        if not (divisor.all() and std.all()):
            raise ValueError(f"divisor and std must not be zero, got {divisor} and {std}")
        return deliver(np.asarray((x / divisor - mean) / std).astype(dtype), out)


def quantize(
    x: Any,
    *,
    scale: Any = 1,
    offset: Any = 0,
    axis: int | None = None,
    dtype: npt.DTypeLike = np.uint8,
    rounding: str = "nearest",
    out: Array | None = None,
) -> Array:
    """``x * scale + offset`` in float32, rounded and saturated. NaN gives 0."""
    to_integer = {"nearest": np.rint, "trunc": np.trunc}[rounding.lower()]
    limits = np.iinfo(np.dtype(dtype).name)
    with np.errstate(all="ignore"):
        x = read(x, np.float32)
        scale, offset = (_along(axis, x, read(p, np.float32)) for p in (scale, offset))
        levels = np.clip(to_integer(x * scale + offset), limits.min, limits.max)
    return deliver(np.where(np.isnan(levels), 0, levels).astype(dtype), out)


def lookup(x: Any, table: Any, *, axis: int | None = None, out: Array | None = None) -> Array:
    """``table[x]``, or ``table[channel, x]`` with `channel` the index on `axis`."""
    x, table = read(x), read(table)
    if table.ndim == 1:
        return deliver(table[x, ...], out)
    return deliver(table[_along(axis, x, np.arange(len(table))), x], out)


def _along(axis: int | None, x: Array, values: Array) -> Array:
    """A scalar as it is, or one value a channel shaped to broadcast along `axis` of `x`."""
    if values.ndim == 0:
        return values
    if values.ndim > 1:  # already shaped to broadcast
        return np.broadcast_to(values, x.shape)
    if axis is None:
        raise ValueError(f"axis must say where {len(values)} values belong, got None")
    shape = [1] * x.ndim
    shape[axis] = x.shape[axis]
    return values.reshape(shape)
