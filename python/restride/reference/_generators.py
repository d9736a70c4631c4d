"""linspace, eye and empty."""

from typing import Any

import numpy as np
import numpy.typing as npt

from ._outputs import Array, deliver


def linspace(
    start: Any,
    stop: Any,
    num: Any = 50,
    *,
    endpoint: bool = True,
    dtype: npt.DTypeLike | None = None,
    out: Array | None = None,
) -> Array:
    """``np.linspace`` in double precision, refusing values that an integer `dtype` cannot hold."""
    if dtype is None and out is not None:
        dtype = out.dtype
    start, stop = (
        complex(_single(bound)) if np.iscomplexobj(bound) else float(_single(bound))
        for bound in (start, stop)
    )
    with np.errstate(all="ignore"):
        if dtype is not None and np.dtype(dtype).kind in "iu":
            limits = np.iinfo(np.dtype(dtype).name)
            values = np.linspace(start, stop, _single(num), endpoint)
            if len(values) and not (
                limits.min <= float(values.min()) and float(values.max()) < limits.max + 1
            ):
                raise ValueError(f"start {start} and stop {stop} must fit {limits.dtype}")
        return deliver(np.linspace(start, stop, _single(num), endpoint, dtype=dtype), out)


def eye(
    n_rows: Any,
    n_cols: Any = None,
    *,
    k: Any = 0,
    dtype: npt.DTypeLike | None = None,
    out: Array | None = None,
) -> Array:
    """Ones on diagonal `k` and zeros elsewhere."""
    if dtype is None:
        dtype = np.float64 if out is None else out.dtype
    return deliver(np.eye(_single(n_rows), _single(n_cols), _single(k), dtype), out)


def empty(shape: Any, dtype: npt.DTypeLike | None = None) -> Array:
    """An uninitialised array that starts on a 64-byte boundary."""
    plain = np.empty(shape, dtype)
    if plain.dtype.hasobject:
        return plain
    memory = np.empty(plain.nbytes + 64, np.uint8)
    return np.ndarray(plain.shape, plain.dtype, memory.data, -memory.ctypes.data % 64)


def _single(value: Any) -> Any:
    return np.asarray(value).item()
