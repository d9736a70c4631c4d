"""Results are aligned, behave as NumPy's own, and reuse the memory that a loop frees."""

import pickle
import tracemalloc

import numpy as np
import pytest
from numpy._core.multiarray import get_handler_name

import restride as rs
from support import assert_same, linux_only, output_of, random_array, run_python

# `held()` is the large blocks, of 40 MB each, that the process has mapped since it began.
PRELUDE = """
import resource, time
x = np.arange(10 * 2**20, dtype="u4")

def mapped():
    with open("/proc/self/statm") as file:
        return int(file.read().split()[0]) * resource.getpagesize()

def held(start=mapped()):
    return round((mapped() - start) / x.nbytes)
"""


def run(script, **variables):
    return output_of(script, {"RESTRIDE_NUM_THREADS": "1", **variables}, PRELUDE).split()


def test_large_results_start_on_a_cache_line(rng):
    x = random_array(rng, (4, 256, 256), np.float32)
    results = [rs.copy(x), rs.pixel_shuffle(x, 2), *rs.unstack(x), *rs.cond_take(x, x, "gt", 0)]
    assert [result.ctypes.data % 64 for result in results] == [0] * 8
    assert all(result.flags.owndata and result.base is None for result in results)


def test_a_recycled_block_holds_any_size_that_it_is_given_for(rng):
    x = random_array(rng, 2**19, np.uint8)
    results = {}
    for step, size in enumerate(rng.integers(2**17, 2**19, 2000)):
        if held := results.get(step % 7):
            assert np.array_equal(held[0], x[-held[0].size :])
        results[step % 7] = [rs.copy(x[-size:])]


def test_numpy_keeps_its_handler_even_after_an_error():
    before = get_handler_name()
    assert get_handler_name(rs.copy(np.ones(2**18))) == "restride"
    with pytest.raises(MemoryError):
        rs.copy(np.broadcast_to(1.0, 2**57))
    assert get_handler_name() == get_handler_name(np.ones(2**18)) == before


@pytest.mark.parametrize("length", [0, 5, 2**18 + 1, 2**23])
def test_a_result_can_be_resized_in_place(length):
    result, expected = rs.copy(np.arange(2**18)), np.arange(2**18)
    for size in (length, 1000):
        result.resize(size, refcheck=False)
        expected.resize(size, refcheck=False)
        assert_same(result, expected)


def test_a_result_can_be_unpickled_into():
    result, other = rs.copy(np.arange(2**18)), np.arange(2**17, dtype=">i4")
    result.__setstate__(other.__reduce__()[2])
    assert result.tolist() == other.tolist() == pickle.loads(pickle.dumps(result)).tolist()


@pytest.mark.parametrize("dtype", [object, "T", "U3"])
def test_results_that_numpy_must_zero(dtype):
    x = np.arange(2**15).astype(dtype).reshape(4, 64, 128)
    assert rs.pixel_unshuffle(rs.pixel_shuffle(x, 2), 2).tolist() == x.tolist()


def test_tracemalloc_sees_a_result():
    x = np.ones(2**20, np.uint8)
    tracemalloc.start()
    try:
        result = rs.copy(x)
        while_alive = tracemalloc.get_traced_memory()[0]
        del result
        assert while_alive - tracemalloc.get_traced_memory()[0] > 0.9 * x.nbytes
    finally:
        tracemalloc.stop()


@linux_only
@pytest.mark.unsanitized
class TestKeptMemory:
    def test_one_call_keeps_none_and_a_loop_one_block(self):
        script = """
            for _ in range(4):
                rs.copy(x)
                print(held())
        """
        assert run(script) == ["0", "1", "1", "1"]

    @pytest.mark.parametrize(
        "call", ["rs.cond_take(y, y)", "rs.unstack(y.reshape(-1, 4), axis=1)", "rs.copy(x)"]
    )
    def test_a_loop_takes_no_page_faults(self, call):
        script = f"""
            y = np.ones(300_000)
            for _ in range(2):
                before = resource.getrusage(resource.RUSAGE_SELF).ru_minflt
                for _ in range(5):
                    results = [{call} for _ in range(2)]
                    del results
            print(resource.getrusage(resource.RUSAGE_SELF).ru_minflt - before)
        """
        assert int(*run(script)) < 20

    def test_a_live_result_is_never_handed_out_again(self):
        script = """
            results = [rs.copy(x) for _ in range(3)]
            for step in range(1, 9):
                results[step % 3] = None
                results[step % 3] = rs.copy(x[step * 1000 :])
            print([int(result[0]) for result in results] == [6000, 7000, 8000])
            print(all(np.array_equal(result, x[result[0] :]) for result in results))
        """
        assert run(script) == ["True", "True"]

    def test_the_next_call_after_a_pause_gives_it_back(self):
        script = """
            for _ in range(3):
                rs.copy(x)
            print(held())
            time.sleep(1.1)
            rs.copy(x[:3])
            print(held())
        """
        assert run(script) == ["1", "0"]

    @pytest.mark.parametrize(("limit", "blocks"), [("0", "0"), ("100", "2"), ("", "4")])
    def test_the_limit(self, limit, blocks):
        script = """
            for _ in range(3):
                [rs.copy(x) for _ in range(4)]
            print(held())
        """
        assert run(script, RESTRIDE_KEEP_MB=limit) == [blocks]

    def test_small_blocks_have_a_lower_limit(self):
        script = """
            for _ in range(3):
                [rs.copy(x[: 2**20]) for _ in range(100)]
            print(held())
        """
        assert run(script, MALLOC_MMAP_THRESHOLD_="65536") == ["2"]

    @pytest.mark.parametrize("call", ["stack([x, x])", "unstack(np.broadcast_to(x, (2, len(x))))"])
    def test_it_is_given_up_before_memory_runs_out(self, call):
        script = f"""
            for _ in range(3):
                rs.copy(x)
            resource.setrlimit(resource.RLIMIT_AS, (mapped() + x.nbytes * 3 // 2,) * 2)
            print(len(rs.{call}))
        """
        assert run(script) == ["2"]

    def test_none_is_kept_under_a_limit_on_address_space(self):
        script = """
            import importlib
            resource.setrlimit(resource.RLIMIT_AS, (2**40, 2**40))
            importlib.reload(rs)
            for _ in range(3):
                rs.copy(x)
            print(held())
        """
        assert run(script) == ["0"]


@pytest.mark.parametrize("text", ["-1", "1.5", "1G"])
def test_a_limit_that_is_no_count_fails_the_import(text):
    message = run_python("", {"RESTRIDE_KEEP_MB": text}).stderr.splitlines()[-1]
    assert message.startswith("ImportError: RESTRIDE_KEEP_MB")
