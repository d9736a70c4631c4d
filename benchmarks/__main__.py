"""The scoreboard: restride, each installed peer and a plain copy, in microseconds a call."""

import argparse
import re
import sys
from collections.abc import Callable

import restride as rs

from . import options, peers, results, tables, varied, workloads
from .measure import Settings, WrongResult, measure
from .results import OURS, OURS_OUT, OURS_TORCH, Row, Run

_SUITES = {"workloads": workloads.CASES, "varied": varied.CASES}
_WORST_FIRST: dict[str, Callable[[Row], float]] = {
    "copy": lambda row: -(row.against_copy() or 0),
    "out": lambda row: -(row.against_copy(OURS_OUT) or 0),
    "peer": lambda row: row.speedup() or 0,
}


def main() -> None:
    parser = _parser()
    chosen = parser.parse_args()
    cases = [
        (suite, case)
        for suite, listed in _SUITES.items()
        for case in listed
        if chosen.suite in (suite, "both") and chosen.filter.search(f"{case.name} {case.family}")
    ]
    if not cases:
        parser.error(f"no case matches {chosen.filter.pattern!r}")
    options.apply(chosen)
    loaded = peers.load(chosen.peers, chosen.threads)
    settings = Settings(loaded, chosen.rounds, second_isa=chosen.also_isa)

    own = [OURS, OURS_OUT] + [OURS_TORCH] * ("torch" in loaded)
    own += [chosen.also_isa] if chosen.also_isa else []
    columns = tables.score_columns(own, list(loaded))
    widths = [max(len(case.name) for _, case in cases)]
    widths += [max(len(title), 7) for title in list(columns)[1:]]
    print(tables.line(list(columns), widths))

    def show(row: Row) -> None:
        print(tables.line([cell(row) for cell in columns.values()], widths), flush=True)

    rows = []
    for suite, case in cases:
        try:
            rows.append(measure(case, settings, suite))
        except WrongResult as error:
            sys.exit(str(error))
        if not chosen.sort:
            show(rows[-1])
    if chosen.sort:
        for row in sorted(rows, key=_WORST_FIRST[chosen.sort]):
            show(row)
    _print_summary(rows, chosen.also_isa)
    if chosen.json:
        Run.of(rows).save(chosen.json)


def _print_summary(rows: list[Row], second_isa: str | None) -> None:
    print(f"\n{tables.plain(tables.summary_table(rows, second_isa))}\n")
    for rival, summary in (
        ("a copy", results.against_copy(rows)),
        ("a peer", results.speedup(rows)),
    ):
        if summary:
            print(f"Worst against {rival}: {summary.worst_case}")
    for row in rows:
        for note in row.notes:
            print(f"Left out of {row.name}: {note}")


def _parser() -> argparse.ArgumentParser:
    parser = options.parser("benchmarks", __doc__)
    parser.add_argument("--suite", choices=[*_SUITES, "both"], default="both")
    parser.add_argument(
        "--filter", type=_pattern, default="", metavar="REGEX", help="of a case's name and family"
    )
    parser.add_argument(
        "--peers",
        type=_peer_list,
        default=peers.installed(),
        metavar="A,B",
        help=f"some of {', '.join(peers.NAMES)}, or 'none' (default: all that are installed)",
    )
    parser.add_argument(
        "--sort",
        nargs="?",
        const="copy",
        choices=_WORST_FIRST,
        help="worst first: against a copy (the default), with out=, or against the best peer",
    )
    parser.add_argument(
        "--also-isa", choices=rs.available_isas(), help="add a column for this instruction set"
    )
    return parser


def _pattern(text: str) -> re.Pattern[str]:
    try:
        return re.compile(text)
    except re.error as error:
        raise argparse.ArgumentTypeError(str(error)) from None


def _peer_list(text: str) -> list[str]:
    names = [] if text == "none" else text.split(",")
    if missing := set(names) - set(peers.installed()):
        raise argparse.ArgumentTypeError(
            f"the installed peers are {', '.join(peers.installed())}; got {', '.join(missing)}"
        )
    return names


if __name__ == "__main__":
    main()
