"""Arguments as users hold them, turned into arrays, integers, axes and dtypes."""

import operator
import sys
from collections.abc import Callable, Iterable
from functools import lru_cache
from typing import Any, Protocol, SupportsIndex, TypeAlias, TypeVar

import numpy as np
import numpy.typing as npt

from . import _core


class SupportsDLPack(Protocol):
    def __dlpack__(self) -> object: ...


Array: TypeAlias = npt.NDArray[Any]
ArrayLike: TypeAlias = npt.ArrayLike | SupportsDLPack
DType: TypeAlias = np.dtype[Any]
Shape: TypeAlias = tuple[int, ...]
_Function = TypeVar("_Function", bound=Callable[..., Any])

# How restride.torch shows bfloat16 to the engines, since NumPy alone has no such dtype.
TORCH_BFLOAT16: DType = np.dtype([("torch.bfloat16", "V2")])

# What NumPy raises for a value that it cannot convert.
CONVERSION_ERRORS = (TypeError, ValueError, OverflowError)


def remembered(capacity: int) -> Callable[[_Function], _Function]:
    """Like lru_cache, but by the exact types and bytes of positional arguments.

    Those may be numbers, text, dtypes, and small lists and arrays; a call with anything else is
    not remembered. Later calls share the result, so nothing may change it.
    """
    return lambda function: _core.remembering(function, capacity)


def reworded(error: Exception, expectation: str) -> Exception:
    """NumPy's `error` as a TypeError or ValueError that begins with what we expected."""
    kind = TypeError if isinstance(error, TypeError) else ValueError
    return kind(f"{expectation}: {error}")


def as_array(value: Any, name: str) -> Array:
    """View `value` as a plain ndarray, converting only what exposes no memory."""
    if type(value) is np.ndarray:
        return value
    refuse_masked(value if isinstance(value, list | tuple) else (value,), name)
    torch = sys.modules.get("torch")
    if torch is not None and isinstance(value, torch.Tensor):
        return _view_tensor(value, name)
    if hasattr(value, "__dlpack__") and not hasattr(value, "__array__"):
        try:
            return np.from_dlpack(value)
        except (BufferError, RuntimeError) as error:
            raise TypeError(f"{name} must be a CPU array that NumPy can view: {error}") from error
    try:
        array = np.asanyarray(value)
    except CONVERSION_ERRORS as error:
        raise reworded(error, f"{name} must be convertible to an array") from error
    if type(array) is not np.ndarray:
        refuse_masked((array,), name)  # __array__ may return one, as a netCDF variable's does
    return np.asarray(array)


def as_arrays(values: Any, name: str) -> tuple[list[Array], tuple[DType, ...]]:
    """View `values` as at least one array, all of one shape, and list their distinct dtypes."""
    if type(values) is not list and type(values) is not tuple:
        if not (hasattr(values, "__getitem__") and np.iterable(values)):
            raise TypeError(f"{name} must be a sequence of arrays, got {type(values).__name__}")
        refuse_masked((values,), name)
    arrays = list(values)
    if not arrays:
        raise ValueError(f"{name} must hold at least one array, got none")
    if _core.are_alike(arrays):
        return arrays, (arrays[0].dtype,)
    arrays = [as_array(value, name) for value in arrays]
    shape = arrays[0].shape
    for array in arrays:
        if array.shape != shape:
            position = [other.shape for other in arrays].index(array.shape)
            raise ValueError(
                f"{name} must all have the same shape, but {name}[0] has {shape} "
                f"and {name}[{position}] has {array.shape}"
            )
    return arrays, tuple({array.dtype: None for array in arrays})


def as_scalar(value: Any, name: str) -> Any:
    """`value`, or the element of a one-element array."""
    if isinstance(value, int | float | complex | str | bytes | np.generic):
        return value
    array = as_array(value, name)
    if array.size != 1:
        raise ValueError(f"{name} must be a single value, got an array of shape {array.shape}")
    return array.reshape(())[()]


def refuse_masked(values: Iterable[object], name: str) -> None:
    masked = sys.modules.get("numpy.ma")  # nobody holds a masked array before it is imported
    if masked and any(issubclass(kind, masked.MaskedArray) for kind in set(map(type, values))):
        raise TypeError(
            f"{name} is a masked array, whose mask would be lost; pass its .filled() or .data"
        )


def _view_tensor(tensor: Any, name: str) -> Array:
    if tensor.device.type != "cpu":
        raise TypeError(f"{name} must be on the CPU, got a tensor on {tensor.device}")
    if tensor.requires_grad:
        raise TypeError(
            f"{name} requires a gradient, which a NumPy result would lose; "
            f"use restride.torch, or pass {name}.detach()"
        )
    try:
        array: Array = tensor.resolve_conj().resolve_neg().numpy()
    except (TypeError, RuntimeError) as error:
        raise TypeError(
            f"{name} is a {tensor.dtype} tensor that NumPy cannot view ({error}); "
            "restride.torch takes dense tensors of every dtype"
        ) from error
    return array


def as_int(value: SupportsIndex, name: str) -> int:
    try:
        return operator.index(value)
    except TypeError:
        raise TypeError(f"{name} must be an integer, got {value!r}") from None


def as_count(value: SupportsIndex, name: str, least: int = 0) -> int:
    count = value if type(value) is int else as_int(value, name)
    if count < least:
        raise ValueError(f"{name} must be at least {least}, got {count}")
    return count


def as_axis(value: SupportsIndex, ndim: int, name: str = "axis") -> int:
    axis = value if type(value) is int else as_int(value, name)
    if not -ndim <= axis < ndim:
        raise np.exceptions.AxisError(axis, ndim, None if name == "axis" else name)
    return axis + ndim if axis < 0 else axis


def as_dtype(value: npt.DTypeLike | None, name: str = "dtype") -> DType:
    try:
        return np.dtype(value)
    except (*CONVERSION_ERRORS, SyntaxError):  # NumPy evaluates the shape in "(2,3)f4"
        raise TypeError(f"{name} must be a NumPy data type, got {value!r}") from None


def is_number(dtype: DType) -> bool:
    """Whether `dtype` is one of NumPy's numbers, or one that a library such as ml_dtypes adds."""
    return dtype.kind in "biufc" or dtype.isbuiltin == 2 or dtype == TORCH_BFLOAT16


def is_real(value: object) -> bool:
    """Whether float() reads the scalar `value` as a number and drops no part of it."""
    if isinstance(value, np.generic):
        return value.dtype.kind != "c" and is_number(value.dtype)
    return hasattr(value, "__float__")


def shown(dtype: DType) -> str:
    """`dtype` for a message. A record that stands in for one of PyTorch's goes by that name."""
    names = dtype.names or ()
    return names[0] if len(names) == 1 and names[0].startswith("torch.") else str(dtype)


@lru_cache(256)  # dtype.name takes microseconds
def scalar_name(dtype: DType) -> str:
    """The name that the engines know `dtype` by, whatever its byte order."""
    if dtype == TORCH_BFLOAT16:
        return "bfloat16"
    # A long double is called float64 where it is one, and a record can be given any name.
    return dtype.name if dtype.fields is None else "void"
