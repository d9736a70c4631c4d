"""Tensors as NumPy arrays and back, over the same memory."""

from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from torch import Tensor

from .. import _arguments
from .._arguments import Array, DType

_SHARED_NAMES = (
    *("bool", "uint8", "uint16", "uint32", "uint64", "int8", "int16", "int32", "int64"),
    *("float16", "float32", "float64", "complex64", "complex128"),
)
_SHARED: dict[torch.dtype, DType] = {getattr(torch, n): np.dtype(n) for n in _SHARED_NAMES}

# The floats that NumPy lacks, each as an opaque record that moves copy like any other. Of these
# the engines compute on bfloat16 alone, and NumPy must never be left to convert one.
STAND_INS: dict[torch.dtype, DType] = {
    dtype: np.dtype([(str(dtype), f"V{dtype.itemsize}")])
    for dtype in vars(torch).values()
    if isinstance(dtype, torch.dtype)
    and (dtype.is_floating_point or dtype.is_complex)
    and dtype not in _SHARED
} | {torch.bfloat16: _arguments.TORCH_BFLOAT16}

_NUMPY_DTYPES = _SHARED | STAND_INS
_TORCH_DTYPES = {theirs: dtype for dtype, theirs in _NUMPY_DTYPES.items()}
# Both libraries have these, so the bytes of a stand-in cross over as one of them.
_CARRIERS = {1: torch.int8, 2: torch.int16, 4: torch.int32}


def as_array(tensor: Tensor, name: str, bits: bool = False) -> Array:
    """View an input. Only a lazy conjugate or negation is copied, to apply it.

    With `bits`, a stand-in stays in its carrier. That is cheaper, and enough for a plain move.
    """
    try:
        if (stand_in := STAND_INS.get(tensor.dtype)) is None:
            return tensor.numpy()
        array = tensor.view(_CARRIERS[stand_in.itemsize]).numpy()
        return array if bits else array.view(stand_in)
    except (AttributeError, TypeError, RuntimeError) as error:
        check_tensor(tensor, name)
        if tensor.is_conj() or tensor.is_neg():
            return as_array(tensor.resolve_conj().resolve_neg(), name, bits)
        raise TypeError(
            f"{name} must be a dense, unquantized tensor, got {tensor.dtype} "
            f"in {tensor.layout}: {error}"
        ) from error


def as_target(out: Tensor, name: str = "out") -> Array:
    check_tensor(out, name)
    if out.is_conj() or out.is_neg():
        raise ValueError(
            f"{name} must hold its own values, got a lazily conjugated or negated view"
        )
    return as_array(out, name)


def as_tensor(array: Array) -> Tensor:
    if not array.size:  # NumPy gives these strides of 0, unlike PyTorch and the fake kernels
        return torch.empty(array.shape, dtype=_TORCH_DTYPES[array.dtype], device="cpu")
    if array.dtype.kind != "V":
        return torch.from_numpy(array)
    carrier = _SHARED[_CARRIERS[array.itemsize]]
    return torch.from_numpy(array.view(carrier)).view(_TORCH_DTYPES[array.dtype])


def from_bits(array: Array, dtype: torch.dtype) -> Tensor:
    """What a move made of an input of `dtype` that `as_array` viewed with `bits`."""
    if not array.size:
        return torch.empty(array.shape, dtype=dtype, device="cpu")
    return torch.from_numpy(array).view(dtype) if dtype in STAND_INS else torch.from_numpy(array)


def as_numbers(value: Any, name: str) -> Any:
    """A parameter as NumPy can read it: a tensor in a dtype that it has, anything else as it is."""
    if not isinstance(value, Tensor):
        return value
    return as_array(value.to(wider(value.dtype)) if value.dtype in STAND_INS else value, name)


def as_readable(tensor: Tensor, name: str) -> Array:
    """View an input to compute on, widening the floats that neither NumPy nor the engines read."""
    array = as_array(tensor, name)
    if array.dtype.kind == "V" and tensor.dtype is not torch.bfloat16:
        return as_array(tensor.to(wider(tensor.dtype)), name)
    return array


def wider(dtype: torch.dtype) -> torch.dtype:
    """The dtype of NumPy's that holds every value of a stand-in."""
    return torch.complex64 if dtype.is_complex else torch.float32


def as_dtype(dtype: torch.dtype, name: str = "dtype") -> DType:
    try:
        return _NUMPY_DTYPES[dtype]
    except (KeyError, TypeError):
        raise TypeError(f"{name} must be an unquantized torch.dtype, got {dtype!r}") from None


def check_tensor(value: object, name: str) -> None:
    if not isinstance(value, Tensor):
        raise TypeError(f"{name} must be a tensor, got {type(value).__name__}")
    if value.device.type != "cpu":
        raise TypeError(f"{name} must be on the CPU, got a tensor on {value.device}")


def run(function: Callable[..., Array], out: Tensor | None, /, *args: Any, **kwargs: Any) -> Tensor:
    """The result of a NumPy operator: as a new tensor, or written into `out`."""
    if out is None:
        return as_tensor(function(*args, **kwargs))
    function(*args, out=as_target(out), **kwargs)
    torch.autograd.graph.increment_version(out)  # or autograd would miss the write
    return out
