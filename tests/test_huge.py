"""More than 2**31 elements and more than 4 GiB, where 32-bit counts and offsets would wrap."""

import numpy as np
import pytest

import restride as rs

pytestmark = pytest.mark.huge

SIZE = 2**32 + 2**20 + 3
STEP = 2**26


def pattern(*shape):
    """Random bytes whose period is odd, so that an offset that wraps reads other values."""
    period = np.random.default_rng(0).integers(256, size=1_000_003, dtype=np.uint8)
    flat = np.empty(np.prod(shape), np.uint8)
    for start in range(0, len(flat), len(period)):
        part = flat[start : start + len(period)]
        part[...] = period[: len(part)]
    return flat.reshape(shape)


def assert_equal_in_pieces(actual, expected):
    assert actual.shape == expected.shape
    step = max(1, STEP * len(actual) // actual.size)
    for start in range(0, len(actual), step):
        assert np.array_equal(actual[start : start + step], expected[start : start + step]), start


@pytest.mark.parametrize("step", [1, -1, 2])
def test_copy(step):
    x = pattern(SIZE)[::step]
    assert_equal_in_pieces(rs.copy(x), x)


def test_matrix_transpose():
    x = pattern(65_539, 65_601)
    result = rs.transpose(x)
    for start in range(0, len(x), 64):
        assert np.array_equal(result[:, start : start + 64], x[start : start + 64].T.copy()), start


def test_planes_to_pixels_and_back():
    x = pattern(3, SIZE // 3)
    pixels = rs.transpose(x)
    for channel in range(3):
        assert_equal_in_pieces(pixels[:, channel], x[channel])
    x[...] = 0
    rs.unstack(pixels, axis=1, out=list(x))
    for channel in range(3):
        assert_equal_in_pieces(x[channel], pixels[:, channel])


def test_cast():
    x = pattern(2**31 + 77)
    assert_equal_in_pieces(rs.copy(x, dtype=np.float32), x)


def test_cond_take_of_a_few_entries():
    data, mask = pattern(SIZE), np.zeros(SIZE, bool)
    chosen = [0, 2**31 - 1, 2**31, 2**32 - 1, 2**32, SIZE - 1]
    mask[chosen] = True
    values, indices = rs.cond_take(data, mask)
    assert indices.tolist() == chosen
    assert values.tolist() == data[chosen].tolist()


def test_masked_select_of_nearly_every_entry():
    data, done = pattern(SIZE + 2**25), 0
    values = rs.masked_select(data, data)
    for start in range(0, len(data), STEP):
        part = data[start : start + STEP]
        kept = part[part != 0]
        assert np.array_equal(values[done : done + len(kept)], kept), start
        done += len(kept)
    assert len(values) == done > 2**32


def test_the_largest_int32_index():
    mask = np.zeros(2**31, bool)
    mask[-1] = True
    assert rs.flatnonzero(mask, index_dtype=np.int32).tolist() == [2**31 - 1]


@pytest.mark.parametrize("dirty", [False, True])
def test_eye(dirty):
    side = 65_600
    out = np.full((side, side), 7, np.uint8) if dirty else None
    result = rs.eye(side, k=-1, dtype=np.uint8, out=out)
    assert np.count_nonzero(result) == side - 1
    assert (result.diagonal(-1) == 1).all()
