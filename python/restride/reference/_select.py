"""cond_take, masked_select and flatnonzero."""

from typing import Any, NamedTuple

import numpy as np
import numpy.typing as npt

from ._outputs import Array, deliver, read

_COMPARISONS = {
    **dict.fromkeys(("eq", "=="), np.equal),
    **dict.fromkeys(("neq", "!="), np.not_equal),
    **dict.fromkeys(("lt", "<"), np.less),
    **dict.fromkeys(("leq", "<="), np.less_equal),
    **dict.fromkeys(("gt", ">"), np.greater),
    **dict.fromkeys(("geq", ">="), np.greater_equal),
}


class CondTakeResult(NamedTuple):
    """What `cond_take` returns."""

    values: Array
    indices: Array


def cond_take(
    data: Any,
    mask: Any,
    mode: str = "neq",
    val: Any = 0,
    *,
    eps: float = 0,
    axis: int = 0,
    index_dtype: npt.DTypeLike = np.int64,
) -> CondTakeResult:
    """The entries of `data` where ``mask <mode> val`` holds, and their flat indices."""
    return CondTakeResult(
        masked_select(data, mask, mode, val, eps=eps, axis=axis),
        flatnonzero(mask, mode, val, eps=eps, index_dtype=index_dtype),
    )


def masked_select(
    data: Any, mask: Any, mode: str = "neq", val: Any = 0, *, eps: float = 0, axis: int = 0
) -> Array:
    """The values of `cond_take`."""
    data = read(data)
    index: Any = (slice(None),) * (axis + data.ndim if axis < 0 else axis)
    return deliver(data[(*index, _keep(mask, mode, val, eps))], None)


def flatnonzero(
    mask: Any,
    mode: str = "neq",
    val: Any = 0,
    *,
    eps: float = 0,
    index_dtype: npt.DTypeLike = np.int64,
) -> Array:
    """The indices of `cond_take`."""
    return np.flatnonzero(_keep(mask, mode, val, eps)).astype(index_dtype)


def _keep(mask: Any, mode: str, val: Any, eps: float) -> Array:
    mask, compare = read(mask), _COMPARISONS[mode.lower()]
    if np.ndim(val):
        val = np.reshape(val, ())
    if isinstance(val, np.void) and compare in (np.equal, np.not_equal):  # they take no records
        return np.asarray(mask == val if compare is np.equal else mask != val)
    if mask.dtype == bool:
        mask = mask.view(np.uint8) != 0  # any byte but zero is true
    floating = mask.dtype.name.startswith(("float", "bfloat"))
    with np.errstate(all="ignore"):
        if not (floating and eps > 0 and compare in (np.equal, np.not_equal)):
            return np.asarray(compare(mask, val), bool)
        work = mask.dtype.type if mask.itemsize > 4 else np.float32
        equal = np.equal(mask, val) | (abs(mask.astype(work) - work(val)) < work(eps))
    return np.asarray(equal if compare is np.equal else ~equal)
