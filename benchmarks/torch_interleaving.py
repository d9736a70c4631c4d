"""restride.torch against PyTorch's own operators: `python -m benchmarks.torch_interleaving`.

Each call is timed alone, and right after a threaded PyTorch operator, whose workers then still
spin on the cores that ours want. Times are medians, in microseconds.
"""

import argparse
import statistics
import time
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import torch
from torch import Tensor

import restride as rs
import restride.torch as rt

Call = Callable[[], object]

SHAPES = {"small": (1, 12, 8, 8), "large": (1, 12, 540, 960)}


class Case(NamedTuple):
    ours: Callable[[Any, Any], Any]  # takes restride or restride.torch, and its kind of array
    theirs: Callable[[Tensor], Any]


CASES = {
    "pixel_shuffle": Case(lambda m, x: m.pixel_shuffle(x, 2), lambda x: torch.pixel_shuffle(x, 2)),
    "NCHW to NHWC": Case(
        lambda m, x: m.transpose(x, (0, 2, 3, 1)), lambda x: x.permute(0, 2, 3, 1).contiguous()
    ),
    "masked_select": Case(
        lambda m, x: m.masked_select(x, x, ">", 0), lambda x: torch.masked_select(x, x > 0)
    ),
    "unstack": Case(
        lambda m, x: m.unstack(x, axis=1), lambda x: [plane.clone() for plane in x.unbind(1)]
    ),
}


def median_us(call: Call, seconds: float, before: Call | None = None) -> float:
    call()
    samples: list[int] = []
    deadline = time.perf_counter() + seconds
    while len(samples) < 5 or time.perf_counter() < deadline:
        if before is not None:
            before()
        start = time.perf_counter_ns()
        call()
        samples.append(time.perf_counter_ns() - start)
    return statistics.median(samples) / 1000


def with_backward(function: Callable[[Tensor], Any], x: Tensor) -> Call:
    leaf = x.detach().requires_grad_()
    result = function(x)
    seeds = torch.ones_like(result) if isinstance(result, Tensor) else [r.clone() for r in result]
    return lambda: torch.autograd.grad(function(leaf), leaf, seeds)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=0.3, help="time spent on each figure")
    parser.add_argument("--threads", type=int, default=rs.get_num_threads(), help="for both sides")
    parser.add_argument("--size", choices=SHAPES, help="only this size")
    options = parser.parse_args()
    rs.set_num_threads(options.threads)
    torch.set_num_threads(options.threads)
    torch.manual_seed(0)
    # Large enough for PyTorch to use every thread, small enough to leave the caches warm.
    threaded = torch.zeros(options.threads << 16).tanh_

    print(f"torch {torch.__version__}, {rs.isa()}, {options.threads} threads, float32\n")
    print("| Case | Gradient | On arrays | Ours | Torch | Ours, alternating | Torch, alternating |")
    print("|---|---|--:|--:|--:|--:|--:|")
    for size in [options.size] if options.size else SHAPES:
        x = torch.randn(SHAPES[size])
        for name, case in CASES.items():
            pair = partial(case.ours, rt), case.theirs
            torch.testing.assert_close(pair[0](x), pair[1](x), rtol=0, atol=0)
            on_arrays = median_us(partial(case.ours, rs, x.numpy()), options.seconds)
            for gradient in (False, True):
                calls = [with_backward(f, x) if gradient else partial(f, x) for f in pair]
                times = [median_us(c, options.seconds, b) for b in (None, threaded) for c in calls]
                cells = ["yes", ""] if gradient else ["no", f"{on_arrays:.1f}"]
                cells += [f"{us:.1f}" for us in times]
                print(f"| {name}, {size} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
