"""Whether a contender's result is the one that NumPy gives."""

from typing import Any

import numpy as np

from .problems import Array, Linspace, Normalize, Problem, Quantize, Select


def as_arrays(result: Any) -> list[Array]:
    return [np.asarray(part) for part in (result if isinstance(result, list | tuple) else [result])]


def is_exact(result: Any, expected: list[Array]) -> bool:
    """The same shapes, dtypes and bytes, in C order."""
    arrays = as_arrays(result)
    return len(arrays) == len(expected) and all(
        array.shape == wanted.shape and array.flags.c_contiguous and _same_bytes(array, wanted)
        for array, wanted in zip(arrays, expected, strict=True)
    )


def is_acceptable(result: Any, expected: list[Array], problem: Problem) -> bool:
    """A peer may skip a free reshape, round in another way, or use its own type for indices."""
    arrays = as_arrays(result)
    if len(arrays) != len(expected):
        return False
    first = problem.call.args[0]
    for array, wanted in zip(arrays, expected, strict=True):
        if array.size != wanted.size or not array.flags.c_contiguous:
            return False
        if isinstance(first, np.ndarray) and np.may_share_memory(array, first):
            # A filter that keeps everything may return its input; a move may not.
            if not (isinstance(problem, Select) and _same_bytes(array, wanted)):
                return False
        elif not (_same_bytes(array, wanted) or _close(array.ravel(), wanted.ravel(), problem)):
            return False
    return True


def _same_bytes(array: Array, wanted: Array) -> bool:
    if array.dtype != wanted.dtype:
        return False
    word = np.uint8 if array.nbytes % 8 else np.uint64
    first, second = (x.reshape(-1).view(np.uint8).view(word) for x in (array, wanted))
    return np.array_equal(first, second)


def _close(array: Array, wanted: Array, problem: Problem) -> bool:
    if isinstance(problem, Select):
        return wanted.dtype == np.int64 and np.array_equal(array, wanted)
    if array.dtype != wanted.dtype or not isinstance(problem, Normalize | Quantize | Linspace):
        return False
    error = np.abs(np.subtract(array, wanted, dtype=np.result_type(wanted, np.float32))).max()
    if isinstance(problem, Quantize):
        return bool(error <= 1)
    return bool(error <= 8 * np.finfo(wanted.dtype).eps * np.abs(wanted).max())
