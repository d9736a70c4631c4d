"""Move tensor data on the CPU at the speed of a plain memory copy."""

from . import _runtime
from ._convert import lookup, normalize, quantize
from ._copy import copy, explain, transpose
from ._depth import depth_to_space, pixel_shuffle, pixel_unshuffle, space_to_depth
from ._dimension import Dimension
from ._generators import empty, eye, linspace
from ._named_shape import NamedShape
from ._relayout import relayout
from ._runtime import available_isas, get_num_threads, isa, set_num_threads
from ._select import CondTakeResult, cond_take, flatnonzero, masked_select
from ._stack import stack, unstack

__version__ = "0.1.0"

__all__ = [
    "CondTakeResult",
    "Dimension",
    "NamedShape",
    "available_isas",
    "cond_take",
    "copy",
    "depth_to_space",
    "empty",
    "explain",
    "eye",
    "flatnonzero",
    "get_num_threads",
    "isa",
    "linspace",
    "lookup",
    "masked_select",
    "normalize",
    "pixel_shuffle",
    "pixel_unshuffle",
    "quantize",
    "relayout",
    "set_num_threads",
    "space_to_depth",
    "stack",
    "transpose",
    "unstack",
]

_runtime.configure()
