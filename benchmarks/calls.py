"""The cost of a call: each operator on a tiny array, in microseconds."""

from functools import partial

import numpy as np

import restride as rs

from . import cases, options, peers, tables, timing
from .measure import Settings, measure
from .results import OURS, OURS_OUT, OURS_TORCH, Row, Run

CASES = [
    cases.copy((4, 4, 3), "u1", np.s_[..., ::-1]),
    cases.copy((4, 4), "u1", axes=(1, 0), to="f4"),
    cases.transpose((4, 4), "f4"),
    cases.depth("depth_to_space", (1, 8, 2, 2), "f4", 2, "NCHW", "DCR", "NHWC"),
    cases.depth("space_to_depth", (1, 4, 4, 2), "f4", 2, "NHWC", "DCR", "NHWC"),
    cases.pixels("pixel_shuffle", (1, 8, 2, 2), "f4", 2),
    cases.pixels("pixel_unshuffle", (1, 2, 4, 4), "f4", 2),
    cases.select((16,), "f4", "f4", 0.5),
    cases.select((16,), "f4", "bool", 0.5, operator="masked_select"),
    cases.select((16,), "f4", "bool", 0.5, operator="flatnonzero"),
    cases.unstack((8, 3), "f4", 1),
    cases.stack(3, (8,), "f4", 1),
    cases.to_blocks((1, 8, 2, 2), "f4", 4),
    cases.to_blocks((1, 7, 2, 2), "f4", 4),
    cases.normalize(1, (4, 4, 3), "f4", flip=True, planar=True),
    cases.quantize((1, 3, 4, 4), "f4", "u1", "NHWC"),
    cases.lookup((4, 4), "f4"),
    cases.linspace(16, "f4"),
    cases.eye(4, "f4"),
]


def table(rows: list[Row]) -> list[tables.Cells]:
    names = (OURS, OURS_OUT, "numpy", OURS_TORCH, "torch")
    columns = [name for name in names if any(row.time(name) for row in rows)]
    body = ([row.name, *(tables.time_text(row.time(name)) for name in columns)] for row in rows)
    return [["Call", *columns], *body]


def _measure_empty(rounds: int) -> Row:
    """Apart from the rest, because its result has no values to check."""
    ours, theirs = (
        timing.warmed_up(partial(function, (4, 4), np.float32), rounds, 0)
        for function in (rs.empty, np.empty)
    )
    timing.run_rounds([ours, theirs])
    times = {OURS: ours.microseconds}, {"numpy": theirs.microseconds}
    return Row("empty (4, 4) f4", "generate", "", 0, *times)


def main() -> None:
    chosen = options.parser("benchmarks.calls", __doc__).parse_args()
    options.apply(chosen)
    names = [name for name in ("numpy", "torch") if name in peers.installed()]
    settings = Settings(peers.load(names, chosen.threads), chosen.rounds)
    rows = [*(measure(case, settings) for case in CASES), _measure_empty(chosen.rounds)]
    print(tables.plain(table(rows)))
    if chosen.json:
        Run.of(rows).save(chosen.json)


if __name__ == "__main__":
    main()
