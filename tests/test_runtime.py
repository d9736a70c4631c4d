"""Threads and instruction sets as the environment sets them; pickling; the GIL."""

import os
import pickle
import sys
import threading
import time

import numpy as np
import pytest

import restride as rs
from restride._runtime import cgroup_quotas
from support import assert_same, linux_only, output_of, run_python

UNSET = dict.fromkeys(("RESTRIDE_NUM_THREADS", "OMP_NUM_THREADS", "RESTRIDE_ISA"))


def threads_with(**variables):
    return int(output_of("print(rs.get_num_threads())", UNSET | variables))


@pytest.fixture(scope="module")
def default_threads():
    return threads_with()


def test_the_default_is_within_the_cpus(default_threads):
    assert 1 <= default_threads <= os.cpu_count()


@linux_only
def test_the_default_follows_the_affinity():
    script = """
        import os, sys
        os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
        report = "import restride; print(restride.get_num_threads())"
        os.execv(sys.executable, [sys.executable, "-c", report])
    """
    assert output_of(script, UNSET) == "1"


def test_our_variable_overrides_openmp():
    assert threads_with(OMP_NUM_THREADS="5") == 5
    assert threads_with(OMP_NUM_THREADS="5,2") == 5
    assert threads_with(OMP_NUM_THREADS="5", RESTRIDE_NUM_THREADS="11") == 11
    assert threads_with(OMP_NUM_THREADS="5", RESTRIDE_NUM_THREADS="junk") == 5


@pytest.mark.parametrize("junk", ["", "many", "0", "-3", "2.5"])
def test_junk_in_omp_num_threads_is_ignored(default_threads, junk):
    assert threads_with(OMP_NUM_THREADS=junk) == default_threads


def test_an_absurd_thread_count_is_capped():
    assert threads_with(RESTRIDE_NUM_THREADS="9" * 30) == 256


@pytest.mark.parametrize(
    ("n", "error"), [(0, ValueError), (-1, ValueError), (2**70, ValueError), (2.0, TypeError)]
)
def test_a_bad_thread_count_changes_nothing(n, error):
    before = rs.get_num_threads()
    with pytest.raises(error, match="n must"):
        rs.set_num_threads(n)
    assert rs.get_num_threads() == before


def test_the_best_instruction_set_is_the_default():
    assert output_of("print(rs.isa())", UNSET) == rs.available_isas()[0]


@pytest.mark.parametrize("name", rs.available_isas())
def test_restride_isa_chooses_the_instruction_set(name):
    assert output_of("print(rs.isa())", {"RESTRIDE_ISA": name}) == name


@pytest.mark.parametrize("name", ["mmx", "avx2" if "neon" in rs.available_isas() else "neon"])
def test_an_instruction_set_that_cannot_run_fails_the_import(name):
    message = run_python("", {"RESTRIDE_ISA": name}).stderr.splitlines()[-1]
    assert message.startswith("ImportError: RESTRIDE_ISA")
    assert all(word in message for word in (name, *rs.available_isas()))


V1 = "cpu,cpuacct/job/cpu.cfs_"


@pytest.mark.parametrize(
    ("membership", "files", "quotas"),
    [
        ("0::/", {"cpu.max": "150000 100000\n"}, [1.5]),
        ("0::/", {"cpu.max": "max 100000\n"}, []),
        ("0::/a/b", {"a/cpu.max": "200000 100000", "a/b/cpu.max": "400000 100000"}, [2, 4]),
        ("0::/hidden:by/a/container", {"cpu.max": "50000 100000"}, [0.5]),
        ("0::/", {"cpu.max": "junk"}, []),
        ("3:cpu,cpuacct:/job", {V1 + "quota_us": "300000\n", V1 + "period_us": "100000\n"}, [3]),
        ("3:cpu,cpuacct:/job", {V1 + "quota_us": "-1\n", V1 + "period_us": "100000\n"}, []),
        ("4:cpuset:/", {"cpuset/cpu.cfs_quota_us": "1", "cpuset/cpu.cfs_period_us": "1"}, []),
        (None, {"cpu.max": "100000 100000"}, []),
    ],
)
def test_cgroup_quotas(tmp_path, membership, files, quotas):
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    if membership:
        (tmp_path / "membership").write_text(membership + "\n")
    assert cgroup_quotas(str(tmp_path / "membership"), str(tmp_path)) == quotas


@pytest.mark.parametrize("name", rs.__all__)
def test_every_public_name_pickles(name):
    assert pickle.loads(pickle.dumps(getattr(rs, name))) is getattr(rs, name)


def test_results_pickle():
    result = pickle.loads(pickle.dumps(rs.cond_take([7, 8], [0, 1])))
    assert (result.values.tolist(), result.indices.tolist()) == ([8], [1])
    buffer = rs.empty(3, np.uint8)
    assert_same(pickle.loads(pickle.dumps(buffer)), buffer)


def lets_another_thread_run(call):
    """Whether a thread that waits for the GIL gets it while only `call` can give it up."""
    ticks, stopped = [0], threading.Event()

    def tick():
        while not stopped.is_set():
            ticks[0] += 1
            time.sleep(1e-5)

    call()  # the first call may import or cache something
    interval, thread = sys.getswitchinterval(), threading.Thread(target=tick)
    sys.setswitchinterval(1000)
    try:
        thread.start()
        before = ticks[0]
        for _ in range(500):
            call()
            if ticks[0] != before:
                return True
        return False
    finally:
        stopped.set()
        thread.join()
        sys.setswitchinterval(interval)


LARGE_CALLS = {
    "transpose": rs.transpose,
    "cast": lambda x: rs.copy(x, dtype="f4"),
    "pixel_shuffle": lambda x: rs.pixel_shuffle(x, 2),
    "unstack": rs.unstack,
    "stack": lambda x: rs.stack([x, x], 3),
    "stack of mixed strides": lambda x: rs.stack([x[0, :99, :99], x[0, :198:2, :99]] * 200),
    "cond_take": lambda x: rs.cond_take(x, x),
    "flatnonzero": lambda x: rs.flatnonzero(x, "gt", 1),
    "normalize": rs.normalize,
    "quantize": rs.quantize,
    "lookup": lambda x: rs.lookup(x, bytearray(256)),
    "linspace": lambda x: rs.linspace(0, 1, x.size),
}


@pytest.mark.parametrize("name", LARGE_CALLS)
def test_large_calls_release_the_gil(name):
    x = np.ones((4, 1024, 1024), np.uint8)
    assert lets_another_thread_run(lambda: LARGE_CALLS[name](x))


@pytest.mark.skipif(not getattr(sys, "_is_gil_enabled", lambda: True)(), reason="there is no GIL")
def test_the_probe_sees_a_call_that_keeps_the_gil():
    assert not lets_another_thread_run(lambda: sum(range(5000)))
