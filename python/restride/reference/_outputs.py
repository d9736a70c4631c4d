"""Where a result goes."""

from typing import Any, TypeAlias

import numpy as np
import numpy.typing as npt

Array: TypeAlias = npt.NDArray[Any]


def deliver(result: Any, out: Array | None) -> Array:
    """A new C-contiguous copy of `result`, or `out` filled with it."""
    fresh = np.array(result, order="C")
    if out is None:
        return fresh
    if out.shape != fresh.shape:
        raise ValueError(f"out must have shape {fresh.shape}, got {out.shape}")
    if out.dtype != fresh.dtype:
        raise TypeError(f"out must have dtype {fresh.dtype}, got {out.dtype}")
    np.copyto(out, fresh)
    return out
