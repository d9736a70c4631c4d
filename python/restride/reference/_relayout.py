"""relayout, by the formula that defines a layout: a coordinate is ``(i // stride) % extent``."""

import math
import re
from collections.abc import Mapping
from typing import Any

import numpy as np

from ._outputs import Array, deliver, read

_Axis = tuple[str, int, int | None]  # name, stride and extent

_FORMATS = {
    **{f"NCHW{b}": f"N,C//{b},H,W,C%{b}" for b in (4, 8, 16, 32, 64)},
    "NHWCD4": "N,H,C//4,W,C%4",
    "CHWN4": "C//4,H,W,N,C%4",
    "NCHW44": "N//4,C//4,H,W,C%4,N%4",
    "NCHW88": "N//8,C//8,H,W,C%8,N%8",
    "NCHW44_DOT": "N//4,C//4,H,W,N%4,C%4",
}


def relayout(
    x: Any,
    src: Any,
    dst: Any,
    *,
    sizes: Mapping[str, int] | None = None,
    pad_value: Any = 0,
    out: Array | None = None,
) -> Array:
    """Carry each logical element from its place in layout `src` to its place in `dst`."""
    x, source, target = read(x), _axes(src), _axes(dst)
    lengths = {name: 1 for name, _, _ in source}
    for (name, _, _), length in zip(source, x.shape, strict=True):
        lengths[name] *= length
    lengths |= {name.upper(): int(length) for name, length in (sizes or {}).items()}
    logical = dict(zip(lengths, np.indices(list(lengths.values()), sparse=True), strict=True))

    def place(axes: list[_Axis]) -> Any:
        return tuple(
            logical[name] // stride % extent if extent else logical[name] // stride
            for name, stride, extent in axes
        )

    shape = [extent or -(-lengths[name] // stride) for name, stride, extent in target]
    result = np.zeros(shape, x.dtype)
    if not (type(pad_value) is int and pad_value == 0):  # the default suits text and records too
        result[...] = pad_value
    result[place(target)] = x[place(source)]
    return deliver(result, out)


def _axes(layout: Any) -> list[_Axis]:
    text = ",".join(map(str, layout)) if isinstance(layout, list | tuple) else str(layout)
    text = _FORMATS.get(text.strip().upper(), text)
    if re.search("[,/%]", text):
        words = re.findall(r"([A-Z])(?://(\d+))?(?:%(\d+))?", text)
        return [(name, int(stride or 1), int(n) if n else None) for name, stride, n in words]
    # Letters, then oneDNN's blocks if any. An axis steps over its name's later blocks.
    parts = re.findall(r"(\d*)([A-Z])", text.upper())
    return [
        (
            name,
            math.prod(int(later) for later, other in parts[position + 1 :] if other == name),
            int(block) if block else None,
        )
        for position, (block, name) in enumerate(parts)
    ]
