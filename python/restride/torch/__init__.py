"""restride's operators on PyTorch's CPU tensors, with gradients and under ``torch.compile``.

Each function means what its NumPy namesake does, and takes tensors and torch dtypes.

>>> import restride.torch as rt
>>> rt.pixel_shuffle(torch.zeros(1, 12, 4, 4, requires_grad=True), 2).shape
torch.Size([1, 3, 8, 8])
"""

from ._convert import lookup, normalize, quantize
from ._copy import copy, transpose
from ._depth import depth_to_space, pixel_shuffle, pixel_unshuffle, space_to_depth
from ._generators import empty, eye, linspace
from ._relayout import relayout
from ._select import CondTakeResult, cond_take, flatnonzero, masked_select
from ._stack import stack, unstack

__all__ = [
    "CondTakeResult",
    "cond_take",
    "copy",
    "depth_to_space",
    "empty",
    "eye",
    "flatnonzero",
    "linspace",
    "lookup",
    "masked_select",
    "normalize",
    "pixel_shuffle",
    "pixel_unshuffle",
    "quantize",
    "relayout",
    "space_to_depth",
    "stack",
    "transpose",
    "unstack",
]
