"""The compiled engines. Callers guarantee that a target overlaps neither a source nor itself."""

from collections.abc import Callable
from typing import Any, TypeVar, final, overload

from numpy import dtype
from numpy.typing import NDArray

_Array = NDArray[Any]
# A list stands for an array with one more leading axis.
_Operand = _Array | list[_Array]
_Function = TypeVar("_Function", bound=Callable[..., Any])
_Pair = TypeVar("_Pair", bound=tuple[Any, ...])

NO_DATA: object

@final
class Conversion:
    def __init__(
        self,
        operation: str,
        source: str,
        target: str,
        swap_source: bool,
        swap_target: bool,
        parameters: bytes,
        channels: int,
    ) -> None: ...

@final
class Test:
    @staticmethod
    def integer_range(width: int, swap: bool, low: int, high: int, invert: bool) -> Test: ...
    @staticmethod
    def real(
        scalar: str, swap: bool, relation: str, bound: float, centre: float, eps: float
    ) -> Test: ...

def remembering(function: _Function, capacity: int, /) -> _Function: ...
def allocate(shape: tuple[int, ...], dtype: dtype[Any], /) -> _Array: ...
def allocate_slices(whole: _Array, /) -> list[_Array]: ...
def keep_at_most(bytes: int, /) -> None: ...
@overload
def copy(source: _Array, target: None, /) -> _Array: ...
@overload
def copy(source: _Operand, target: _Operand, /) -> _Operand: ...
def regroup(
    source: _Array, into: _Array | tuple[int, ...], moves: tuple[Any, ...], pad: _Array | None, /
) -> _Array: ...
def convert(source: _Operand, target: _Array, conversion: Conversion, axis: int, /) -> None: ...
def explain(source: _Array, target: _Array | None, /) -> str: ...
def select(
    data: object,
    mask: _Array,
    test: Test | tuple[int, ...],
    axis: object,
    index_width: int,
    kind: type[_Pair],
    /,
) -> _Pair | None: ...
def ramp(
    target: _Array,
    scalar: str,
    first: int,
    divisor: float,
    step: float,
    start: float,
    last: float | None,
    /,
) -> None: ...
def are_alike(items: list[Any], /) -> bool: ...
def are_clear_of(arrays: list[_Array], other: _Array, /) -> bool: ...
def are_separate_buffers(arrays: list[_Array], /) -> bool: ...
def address(array: _Array, /) -> int: ...
def get_num_threads() -> int: ...
def set_num_threads(count: int, /) -> None: ...
def isa() -> str: ...
def available_isas() -> list[str]: ...
def set_isa(name: str, /) -> None: ...
def set_eager(eager: bool, /) -> None: ...
