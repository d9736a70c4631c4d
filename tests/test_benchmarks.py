"""The benchmarks run, check results and report. Nothing here depends on how fast anything is."""

import json
from functools import partial
from pathlib import Path

import pytest

from support import run_command

ROOT = Path(__file__).resolve().parent.parent
TINY = ("--filter", r"transpose \(16, 16\)", "--peers", "numpy", "--rounds", "1")


# In a process of its own, because a benchmark pins its CPUs and tunes the allocator.
run = partial(run_command, cwd=ROOT)


@pytest.mark.parametrize("threads", [1, 2])
def test_scoreboard_times_ours_a_peer_and_a_copy(tmp_path, threads):
    path = tmp_path / "run.json"
    options = "--threads", threads, "--isa", "portable", "--sort", "--json", path
    output = run("-m", "benchmarks", *TINY, *options)
    saved = json.loads(path.read_text())
    (row,) = saved["rows"]
    assert (saved["threads"], saved["isa"]) == (threads, "portable")
    assert row["name"] in output
    assert row["traffic"] == 2 * 16 * 16 * 4
    assert set(row["times"]) == {"restride", "out=", "copy", "copy out="}
    assert set(row["peers"]) == {"numpy"}


def test_scoreboard_stops_at_a_wrong_result():
    sabotage = (
        "import runpy, restride; restride.transpose = lambda x, axes: x.copy();"
        "runpy.run_module('benchmarks', run_name='__main__')"
    )
    assert "differs from NumPy's" in run("-c", sabotage, *TINY, status=1)


@pytest.mark.parametrize(
    ("option", "value", "message"),
    [
        ("--filter", "no such case", "no case matches"),
        ("--peers", "fortran", "the installed peers are numpy"),
        ("--threads", "0", "must be a positive integer"),
    ],
)
def test_scoreboard_refuses_a_bad_option(option, value, message):
    assert message in run("-m", "benchmarks", option, value, status=2)


def test_random_views_follow_their_seed(tmp_path):
    def names(seed):
        options = "--seed", seed, "--count", 2, "--rounds", 1, "--json", tmp_path / "run.json"
        assert "Time against a copy" in run("-m", "benchmarks.random_views", "--slices", *options)
        return [row["name"] for row in json.loads((tmp_path / "run.json").read_text())["rows"]]

    assert names(1) == names(1) != names(2)


def test_report_rewrites_only_the_marked_part(tmp_path):
    pytest.importorskip("matplotlib")
    run("-m", "benchmarks", *TINY, "--json", tmp_path / "run.json")
    saved = json.loads((tmp_path / "run.json").read_text())
    saved["sharing"] = {"a load": {"alone": 1.0}}
    saved["rows"][0] |= {"times": {"restride": 30.0, "copy": 8.0}, "peers": {"numpy": 15.0}}
    for name in ("one_thread", "all_threads", "random_views", "calls", "scaling"):
        (tmp_path / f"{name}.json").write_text(json.dumps(saved))
    page = tmp_path / "performance.md"
    page.write_text("before\n<!-- measured -->\nstale\n<!-- /measured -->\nafter\n")

    run("-m", "benchmarks.report", "--render-only", "--results", tmp_path, "--docs", tmp_path)

    text = page.read_text()
    assert text.startswith("before\n<!-- measured -->\n")
    assert text.endswith("<!-- /measured -->\nafter\n")
    assert "stale" not in text
    assert "time against a copy | 1 | 3.00x | 3.00x |" in text
    assert "| transpose (16, 16) f4 by (1, 0) | 30 | numpy | 15.0 | 0.50x |" in text
    assert (tmp_path / "images" / "speed.png").read_bytes().startswith(b"\x89PNG")
