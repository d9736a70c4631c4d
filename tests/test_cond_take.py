"""What cond_take, masked_select and flatnonzero keep, given which entries pass."""

import itertools

import ml_dtypes
import numpy as np
import pytest

import restride as rs
from support import SIZED_DTYPES, assert_fresh, assert_same, laid_out, random_array, views_of

MODES = ("eq", "neq", "lt", "leq", "gt", "geq")


def check(data, mask, keep, *test, axis=0, index_dtype=np.int64, **options):
    values = data[(slice(None),) * axis + (keep,)]
    indices = np.flatnonzero(keep).astype(index_dtype)
    result = rs.cond_take(data, mask, *test, axis=axis, index_dtype=index_dtype, **options)
    assert_same(result.values, values)
    assert_same(result.indices, indices)
    assert_fresh(result.values, data, mask)
    assert_same(rs.masked_select(data, mask, *test, axis=axis, **options), values)
    assert_same(rs.flatnonzero(mask, *test, index_dtype=index_dtype, **options), indices)


def megengine_keep(mask, mode, val, eps):
    near = np.abs(mask - val) < eps if mask.dtype.kind == "f" else mask == val
    relations = (near, ~near, mask < val, mask <= val, mask > val, mask >= val)
    return relations[MODES.index(mode)]


def patterns(rng, size):
    """Masks for each way of compressing: none, sparse, mixed, dense, all, and long runs."""
    yield from (rng.random(size) < share for share in (0, 0.01, 0.1, 0.5, 0.99, 1))
    yield np.cumsum(rng.random(size) < 0.003) % 2 == 1
    yield np.arange(size) == size - 1


@pytest.mark.parametrize("shape", [(1,), (2, 3)])
def test_megengine_int8_data_with_a_misaligned_float_mask(engine, rng, shape):
    size = int(np.prod(shape))
    for mode in MODES * 4:
        memory = random_array(rng, 5 * size, np.int8)
        data, mask = memory[:size].reshape(shape), memory[size:].view(np.float32).reshape(shape)
        mask[...] = rng.normal(0.1, 0.15, shape)
        keep = megengine_keep(mask, mode, 0.1, 0.1)
        check(data, mask, keep, mode, 0.1, eps=0.1, index_dtype=np.int32)


def test_megengine_float_data_with_an_integer_mask(engine, rng):
    data, mask = random_array(rng, 1024, "f4"), rng.integers(90, 111, 1024, np.int32)
    for mode in MODES:
        keep = megengine_keep(mask, mode, 100, 1e-6)
        check(data, mask, keep, mode, 100, eps=1e-6, index_dtype=np.int32)


@pytest.mark.parametrize("dtype", SIZED_DTYPES, ids=str)
def test_every_density_across_chunks(engine, rng, dtype):
    for size, index_dtype in ((777, np.int32), (16384, np.int32), (50_001, np.int64)):
        data = random_array(rng, size, dtype)
        for keep in patterns(rng, size):
            check(data, keep, keep, index_dtype=index_dtype)


@pytest.mark.parametrize("dtype", ["u1", "u2", "u4", "u8"])
def test_every_short_length(engine, rng, dtype):
    for size in range(131):
        data, keep = random_array(rng, size, dtype), rng.random(size) < rng.choice([0.1, 0.6, 1])
        check(data, keep.astype(dtype), keep)


@pytest.mark.parametrize("width", [1, 2, 3, 4, 6, 16, 17, 85, 1000])
def test_rows(engine, rng, width):
    for dtype in ("u1", "f4"):
        data = random_array(rng, (min(20_000, 100_000 // width), width), dtype)
        for keep in patterns(rng, len(data)):
            check(data, keep, keep)


def test_rows_by_one_of_their_columns(engine, rng):
    boxes = rng.random((25_200, 6), np.float32)
    check(boxes, boxes[:, 4], boxes[:, 4] >= 0.25, "geq", 0.25)


def test_the_mask_may_cover_any_run_of_axes(engine, rng):
    base = random_array(rng, (3, 70, 5, 4), "u2")
    for first, last in itertools.combinations_with_replacement(range(5), 2):
        for data in views_of(base):
            keep = np.asarray(rng.random(base.shape[first:last]) < 0.6)
            check(data, keep, keep, axis=first)


def test_a_long_mask_on_an_inner_axis(engine, rng):
    data = random_array(rng, (3, 40_000, 2), "u2")
    for keep in patterns(rng, 40_000):
        check(data, keep, keep, axis=1)
        check(data[..., 0], keep, keep, axis=1)


def test_a_negative_axis_counts_from_the_end(rng):
    data, keep = random_array(rng, (3, 4, 5), "f4"), np.array([True, False, True, True])
    assert_same(rs.masked_select(data, keep, axis=-2), data[:, keep])


@pytest.mark.parametrize("shape", [(300,), (9, 67), (5, 3, 2), (190, 181)])
def test_order_is_logical_whatever_the_strides(engine, rng, shape):
    datas = list(views_of(random_array(rng, shape, "f4")))
    for mask_dtype in ("?", "f4"):
        masks = list(views_of((rng.random(shape) < 0.5).astype(mask_dtype)))
        shift = int(rng.integers(len(masks)))
        for data, mask in zip(datas, masks[shift:] + masks[:shift], strict=True):
            check(data, mask, mask != 0)


@pytest.mark.parametrize(
    "dtype", ["?", "M8[s]", "U3", ">f4", "i1,f8", "V0", "V100", ml_dtypes.bfloat16], ids=str
)
def test_data_of_any_dtype(engine, rng, dtype):
    keep = rng.random(500) < 0.5
    check(laid_out(random_array(rng, 500, dtype), "reversed"), keep, keep)


@pytest.mark.parametrize("dtype", [object, np.dtypes.StringDType()], ids=str)
def test_data_that_holds_references(rng, dtype):
    data, keep = rng.integers(99, size=(4, 5, 6)).astype(dtype).T, rng.random((5, 4)) < 0.5
    check(data, keep, keep, axis=1, index_dtype=np.int32)


def test_empty_and_zero_dimensional(engine):
    for shape, covered in (((0,), 1), ((0, 3), 1), ((3, 0), 1), ((3, 0), 2), ((), 0)):
        for passes in (True, False):
            keep = np.full(shape[:covered], passes)
            check(np.ones(shape, "f4"), keep, keep)
    check(np.ones((0, 3)), np.ones(3), np.ones(3, bool), axis=1)


def test_rank_64(engine, rng):
    flat, keep = random_array(rng, (6, 5), "u2"), rng.random((6, 5)) < 0.5
    shape = (5, *(1,) * 62, 6)
    values, indices = rs.cond_take(flat.T.reshape(shape).T, keep.reshape(shape[::-1]))
    assert_same(values, flat[keep])
    assert_same(indices, np.flatnonzero(keep))


@pytest.mark.parametrize("axis", [-3, 2, 2**64, -(2**64)])
def test_an_axis_out_of_range(axis):
    with pytest.raises(np.exceptions.AxisError):
        rs.cond_take(np.ones((3, 3)), np.ones(3), axis=axis)
