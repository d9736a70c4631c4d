"""Whether a call may run at once, and the checks on one that goes through PyTorch's dispatcher.

Every public function has both routes. Except for `empty`, they end in the same NumPy operator.
"""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor
from torch._C import (
    _are_functorch_transforms_active,
    _get_tracing_state,
    _is_torch_function_mode_enabled,
    _len_torch_dispatch_stack,
)
from torch.autograd import forward_ad

from ._views import as_dtype, check_tensor

_PLAIN_TYPES = (Tensor, torch.nn.Parameter)


def unobserved(*arguments: object) -> bool:
    """Whether nothing in PyTorch has to see a call on these arguments."""
    if (
        torch.compiler.is_compiling()  # first, so that the compiler never reads the rest
        or _len_torch_dispatch_stack()
        or _is_torch_function_mode_enabled()
        or _are_functorch_transforms_active()
        or _get_tracing_state()
        or forward_ad._current_level >= 0
    ):
        return False
    for argument in arguments:
        if isinstance(argument, Tensor) and (
            type(argument) not in _PLAIN_TYPES
            or (argument.requires_grad and torch.is_grad_enabled())
        ):
            return False
    return True


def operand(tensor: Tensor, name: str) -> Tensor:
    """An input that the result's values come from."""
    check_tensor(tensor, name)
    # A custom operator drops tangents without a word. One from an outer transform cannot be seen
    # on the wrapper of an inner one, so there any wrapper counts.
    if forward_ad._current_level >= 0 and (
        torch._C._functorch.is_functorch_wrapped_tensor(tensor)
        or forward_ad.unpack_dual(tensor).tangent is not None  # type: ignore[no-untyped-call]
    ):
        raise NotImplementedError(
            f"{name} may carry a tangent, but restride.torch has no forward-mode gradients"
        )
    return tensor


def constant(tensor: Tensor, name: str, user: str) -> Tensor:
    """An input that no gradient can reach, because of `user`."""
    if operand(tensor, name).requires_grad and torch.is_grad_enabled():
        raise TypeError(f"{name} requires a gradient, but {user} has none; pass {name}.detach()")
    return tensor


def operand_for(dtype: torch.dtype, tensor: Tensor, name: str) -> Tensor:
    """An input that is converted to `dtype`."""
    as_dtype(dtype)
    if dtype.is_floating_point or dtype.is_complex:
        return operand(tensor, name)
    return constant(tensor, name, f"a result of {dtype}")


def gradient_as(gradient: Tensor, dtype: torch.dtype) -> Tensor:
    """The gradient of a conversion from `dtype`."""
    return (gradient.real if gradient.is_complex() and not dtype.is_complex else gradient).to(dtype)


def deliver(result: Tensor, out: Tensor | None) -> Tensor:
    """`result`, or `out` holding it: the operators themselves never write to an argument."""
    if out is None:
        return result
    check_out(result, out, "out")
    return out.copy_(result)


def check_out(result: Tensor, out: Tensor, name: str) -> None:
    operand(out, name)
    if torch.is_grad_enabled() and (result.requires_grad or out.requires_grad):
        raise TypeError(
            f"{name} cannot be given when it or an input requires a gradient; "
            "leave it out, or call under torch.no_grad()"
        )
    if out.shape != result.shape:
        raise ValueError(f"{name} must have shape {tuple(result.shape)}, got {tuple(out.shape)}")
    if out.dtype != result.dtype:
        raise TypeError(f"{name} must have dtype {result.dtype}, got {out.dtype}")


def as_sequence(tensors: Any, name: str) -> Sequence[Tensor]:
    """A list or tuple of tensors as it is, and a tensor as its slices."""
    if isinstance(tensors, (list, tuple)):
        return tensors
    if isinstance(tensors, Tensor) and tensors.ndim:
        return [tensors[position] for position in range(len(tensors))]
    raise TypeError(f"{name} must be a sequence of tensors, got {type(tensors).__name__}")
