"""relayout: convert between any two named layouts, padding or trimming ragged blocks."""

import math
from collections.abc import Mapping
from typing import Any, SupportsIndex

import numpy as np

from ._arguments import Array, ArrayLike, DType, Shape, as_array, as_count, is_number, remembered
from ._derivation import Derivation, Sizes, derivation
from ._named_shape import Layout, text_of
from ._regroup import regroup


def relayout(
    x: ArrayLike,
    src: Layout,
    dst: Layout,
    *,
    sizes: Mapping[str, SupportsIndex] | None = None,
    pad_value: Any = 0,
    out: Array | None = None,
) -> Array:
    """Convert `x` from layout `src` to layout `dst`, each anything that `NamedShape` accepts.

    An axis that `dst` blocks is rounded up to whole blocks and filled with `pad_value`, which
    must fit the dtype of `x`. `sizes` gives the true length of axes that `src` padded, so that
    their padding is dropped. Blocks that do not nest, such as 4 and 6, cost a temporary.

    >>> rgb = np.array([1, 2, 3], np.int8).reshape(1, 3, 1, 1)
    >>> packed = rs.relayout(rgb, "NCHW", "NCHW4", pad_value=-1)
    >>> packed
    array([[[[[ 1,  2,  3, -1]]]]], dtype=int8)
    >>> rs.relayout(packed, "NCHW4", "NHWC", sizes={"C": 3})
    array([[[[1, 2, 3]]]], dtype=int8)
    """
    source = as_array(x, "x")
    derived = derive(source.shape, src, dst, sizes)
    pad = _padding(pad_value, source.dtype)
    if first := derived.first:
        source = regroup(source, first.shape, first.moves, None, pad)
    return regroup(source, derived.shape, derived.moves, out, pad)


def derive(
    shape: Shape, src: Layout, dst: Layout, sizes: Mapping[str, SupportsIndex] | None = None
) -> Derivation:
    """The cached conversion of an array of `shape`: its result's `.shape` and logical `.sizes`.

    >>> derived = derive((1, 3, 8, 8), "NCHW", "NCHW4")
    >>> derived.shape, derived.sizes["C"]
    ((1, 1, 8, 8, 4), 3)
    """
    return derivation(
        shape,
        src if type(src) is str else text_of(src, "src"),
        dst if type(dst) is str else text_of(dst, "dst"),
        () if sizes is None else _checked(sizes),
    )


def _checked(sizes: Mapping[str, SupportsIndex]) -> Sizes:
    if type(sizes) is not dict and not isinstance(sizes, Mapping):
        raise TypeError(f"sizes must map names to lengths, such as {{'C': 3}}, got {sizes!r}")
    pairs = []
    for name, size in sizes.items():
        if not isinstance(name, str):
            raise TypeError(f"sizes must have letters for keys, such as 'C', got {name!r}")
        if type(size) is not int or size < 0:
            size = as_count(size, f"sizes[{name!r}]")
        pairs.append((name, size))
    return tuple(pairs)


@remembered(128)
def _padding(value: Any, dtype: DType) -> Array:
    """`value` as a 0-d array of `dtype`. It may be rounded, but not wrapped or cut short."""
    pad = np.zeros((), dtype)
    if type(value) is int and value == 0:
        return pad  # the default suits text and records too
    try:
        fits = _store_number(value, pad) if is_number(dtype) else _store_other(value, pad)
    except TypeError:
        raise TypeError(
            f"pad_value must be one value of x's dtype {dtype}, got {value!r}"
        ) from None
    except (ValueError, OverflowError):
        fits = False
    if not fits:
        raise ValueError(f"pad_value must fit x's dtype {dtype}, got {value!r}")
    return pad


def _store_number(value: Any, pad: Array) -> bool:
    given = np.asarray(value)
    if given.ndim or not (type(value) is int or is_number(given.dtype)):
        raise TypeError
    if given.dtype.kind == "c" and pad.dtype.kind != "c":
        raise TypeError
    with np.errstate(all="ignore"):
        pad[...] = given.astype(pad.dtype)
    stored, asked = pad.item(), given.item()
    if isinstance(stored, int):
        return bool(stored == asked)
    return _specials(stored) == _specials(asked)


def _specials(number: Any) -> tuple[bool, bool]:
    """Whether `number` is NaN and whether it is infinite, for integers of any size too."""
    return number != number, abs(number) == math.inf


def _store_other(value: Any, pad: Array) -> bool:
    pad[()] = value
    return pad.dtype.kind not in "SU" or bool(pad == np.asarray(value, pad.dtype.kind))
