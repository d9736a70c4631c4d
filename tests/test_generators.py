"""linspace, eye and empty."""

import itertools

import ml_dtypes
import numpy as np
import pytest

import restride as rs
from support import LAYOUTS, Poisoned, assert_fresh, assert_same

INTEGERS = ("i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8")


def check_linspace(start, stop, num, dtype=None):
    for endpoint in (True, False):
        expected = np.linspace(start, stop, num, endpoint, dtype=dtype)
        assert_same(rs.linspace(start, stop, num, endpoint=endpoint, dtype=dtype), expected)


@pytest.mark.parametrize("dtype", [None, "f4", "f2", ml_dtypes.bfloat16, ">f4", "c8"], ids=str)
def test_linspace_equals_numpy(engine, rng, dtype):
    for num in (*range(36), 1000, 40_001):
        start, stop = (rng.normal(size=2) * 10.0 ** rng.integers(-3, 4, 2)).tolist()
        check_linspace(start, stop, num, dtype)


@pytest.mark.parametrize("dtype", INTEGERS)
def test_linspace_floors_integers_over_their_whole_range(engine, dtype):
    limits = np.iinfo(dtype)
    low, high = float(limits.min), float(np.nextafter(float(limits.max + 1), 0)) * (1 - 2**-40)
    for num in (1, 2, 30, 1001):
        check_linspace(low, high, num, dtype)
        check_linspace(high, low + 0.5 - low * 2**-40, num, dtype)
        check_linspace(max(low, -7.5), 9.25, num, dtype)


@pytest.mark.parametrize(
    ("start", "stop"),
    [(0.0, 5e-324), (0.0, 1e-321), (-1e-310, 1e-310), (3.0, 3.0), (-0.0, 0.0), (-0.0, -0.0)],
)
def test_linspace_with_a_step_that_is_subnormal_or_zero(engine, start, stop):
    for num in (1, 2, 7, 1000):
        check_linspace(start, stop, num)


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize(("start", "stop"), [(0, np.inf), (np.nan, 1), (-1e308, 1e308), (0, 1e300)])
def test_linspace_beyond_the_finite(engine, start, stop):
    for dtype in ("f4", "f8"):
        expected = np.linspace(start, stop, 40, dtype=dtype)
        np.testing.assert_array_equal(rs.linspace(start, stop, 40, dtype=dtype), expected)


@pytest.fixture(scope="module")
def long_ramp():
    return np.linspace(-1.1, 3e7, 2**24 + 1001, dtype=np.float32)


def test_linspace_beyond_what_float32_can_count(engine, long_ramp):
    assert np.array_equal(rs.linspace(-1.1, 3e7, len(long_ramp), dtype=np.float32), long_ramp)


def test_linspace_of_other_dtypes():
    for dtype in ("?", "O", "m8[s]", "U5"):
        check_linspace(-3.0, 4.0, 12, dtype)


@pytest.mark.parametrize("dtype", [None, "c8"])
def test_linspace_with_complex_bounds(dtype):
    for num in (0, 1, 2, 30, 20_001):
        check_linspace(1.1 + 2.3j, -3.7 + 0.1j, num, dtype)
        check_linspace(0.3, 5j, num, dtype)


@pytest.mark.parametrize("dtype", ["f8", "f4", "f2", "i2"])
def test_linspace_into_any_output_takes_its_dtype(engine, dtype):
    for layout, num in itertools.product(LAYOUTS, (1, 67, 20_001)):
        out = Poisoned((num,), dtype, layout)
        assert rs.linspace(-5, 300.5, num, out=out.array) is out.array
        out.assert_holds(np.linspace(-5, 300.5, num, dtype=dtype))


def test_linspace_takes_one_element_arrays_and_computes_in_float64():
    start, stop = np.array([0.1], "f4"), np.float32(0.7)
    expected = np.linspace(float(start[0]), float(stop), 30)
    assert_same(rs.linspace(start, stop, np.array([30], "i4")), expected)


@pytest.mark.parametrize("dtype", [None, "i4", "?", "c8", ">f2", "O", ml_dtypes.bfloat16], ids=str)
def test_eye_equals_numpy_for_every_diagonal(dtype):
    for rows, cols, k in itertools.product(range(6), (None, *range(6)), range(-7, 8)):
        expected = np.eye(rows, cols, k, dtype or float)
        result = rs.eye(rows, cols, k=k, dtype=dtype)
        assert_same(result, expected)
        assert_fresh(result)
        assert_same(rs.eye(rows, cols, k=k, out=np.full_like(expected, 7)), expected)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_eye_into_a_dirty_strided_output(engine, layout):
    for shape, k, dtype in itertools.product(((5, 5), (190, 301)), (0, -1, 4), ("u1", "i4", "c16")):
        out = Poisoned(shape, dtype, layout)
        assert rs.eye(*shape, k=k, out=out.array) is out.array
        out.assert_holds(np.eye(*shape, k, dtype))


def test_eye_into_a_writeable_view_of_a_frozen_array():
    owner = np.ones((3, 3))
    out = owner[:]
    owner.flags.writeable = False
    assert_same(rs.eye(3, out=out), np.eye(3))


@pytest.mark.parametrize("k", [2**63 - 1, -(2**63), 10**30, -(10**30), np.int8(-128)])
def test_eye_with_a_diagonal_far_outside(k):
    assert_same(rs.eye(3, k=k), np.zeros((3, 3)))
    assert_same(rs.eye(3, k=k, out=np.ones((3, 3))), np.zeros((3, 3)))


@pytest.mark.parametrize(
    "shape", [7, np.int8(7), (), (2, 3), [4, 0], np.array([2, 3, 5], np.int32), (300, 301)], ids=str
)
def test_empty_is_aligned_and_shaped_like_numpy(shape):
    for dtype in (None, "u1", "V3", "M8[s]", "(2,)f4", ml_dtypes.bfloat16):
        result, expected = rs.empty(shape, dtype), np.empty(shape, dtype)
        assert (result.shape, result.dtype) == (expected.shape, expected.dtype)
        assert_fresh(result)
        assert result.ctypes.data % 64 == 0


def test_empty_references_start_as_none():
    assert rs.empty(2, object).tolist() == [None, None]
