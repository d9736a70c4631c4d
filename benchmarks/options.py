"""The command-line options that the benchmarks share."""

import argparse
from pathlib import Path

import restride as rs
from restride import _core

from . import machine, tables


def parser(module: str, description: str | None) -> argparse.ArgumentParser:
    result = argparse.ArgumentParser(f"python -m {module}", description=description)
    result.add_argument(
        "--threads",
        type=lambda text: rs.get_num_threads() if text == "all" else positive(text),
        default=1,
        metavar="N",
        help="threads and CPUs for every library, or 'all' for restride's default (default: 1)",
    )
    result.add_argument(
        "--isa", choices=rs.available_isas(), help="restride's instruction set; peers keep theirs"
    )
    result.add_argument(
        "--rounds",
        type=positive,
        default=5,
        metavar="N",
        help="turns for each (default: %(default)s)",
    )
    result.add_argument("--json", type=Path, metavar="FILE", help="also save the results here")
    return result


def apply(options: argparse.Namespace) -> None:
    machine.use_threads(options.threads)
    if options.isa:
        _core.set_isa(options.isa)
    print(f"restride {rs.__version__}, {rs.isa()}, {tables.threads(options.threads)}\n", flush=True)


def positive(text: str) -> int:
    if not text.isdigit() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"must be a positive integer, got {text!r}")
    return int(text)
