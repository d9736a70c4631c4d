"""unstack and stack."""

import itertools

import ml_dtypes
import numpy as np
import pytest

import restride as rs
from support import (
    LAYOUTS,
    SIZED_DTYPES,
    Poisoned,
    assert_fresh,
    assert_same,
    laid_out,
    peak_bytes,
    random_array,
    views_of,
)


def check_slices(slices, x, axis, count=None):
    assert type(slices) is tuple
    assert len(slices) == (x.shape[axis] if count is None else count)
    assert all(part.flags.owndata and part.flags.c_contiguous for part in slices)
    assert_same(np.array(slices, x.dtype), np.moveaxis(x, axis, 0)[:count])


@pytest.mark.parametrize("dtype", ["f4", "f2", "u1"])
def test_arm_grid(engine, rng, dtype):
    for shape in ((5, 7, 7), (37, 13, 27), (21, 64, 128), (7, 7, 1), (4, 5, 2)):
        x = random_array(rng, shape, dtype)
        for axis, num in itertools.product(range(-3, 3), (1, 2, 200)):
            check_slices(rs.unstack(x, axis=axis, num=num), x, axis, min(num, shape[axis]))


@pytest.mark.parametrize("dtype", SIZED_DTYPES, ids=str)
def test_any_number_of_arrays_along_any_axis(engine, rng, dtype):
    for count in (1, 2, 3, 4, 5, 7, 8, 9, 16, 17, 65, 300):
        for axis in range(3):
            shape = [3, int(rng.integers(30, 100))]
            shape.insert(axis, count)
            x = random_array(rng, shape, dtype)
            slices = rs.unstack(x, axis=axis)
            check_slices(slices, x, axis)
            assert_same(rs.stack(slices, axis), x)


@pytest.mark.parametrize(
    ("shape", "axis"), [((10_000, 35), 0), ((35, 10_000), 1), ((301, 403, 3), 2), ((3, 99_999), 0)]
)
def test_large_round_trips(engine, rng, shape, axis):
    x = random_array(rng, shape, "f4")
    slices = rs.unstack(x, axis=axis)
    check_slices(slices, x, axis)
    assert_same(rs.stack(slices, axis), x)


def test_100_000_outputs(rng):
    x = random_array(rng, (3, 100_000), "f4")
    check_slices(rs.unstack(x, axis=1), x, 1)
    columns = np.empty_like(x)
    rs.unstack(x, axis=1, out=list(columns.T))
    assert_same(columns, x)


def test_many_unevenly_spaced_columns_as_outputs(rng):
    x = random_array(rng, (3, 20_000), ml_dtypes.bfloat16)
    buffer = np.zeros((3, 50_000), x.dtype)
    chosen = rng.permutation(50_000)[:20_000]
    rs.unstack(x, axis=1, out=[buffer[:, column] for column in chosen])
    assert_same(buffer[:, chosen], x)


@pytest.mark.parametrize("axis", range(3))
def test_unstack_any_view_into_outputs_of_mixed_strides(engine, rng, axis):
    for dtype in ("u1", "f4", "V12"):
        for x in views_of(random_array(rng, (7, 40, 9), dtype)):
            expected = np.moveaxis(x, axis, 0)
            for layouts in (itertools.cycle(LAYOUTS), itertools.repeat(rng.choice(LAYOUTS))):
                outs = [Poisoned(part.shape, dtype, next(layouts)) for part in expected]
                slices = rs.unstack(x, axis=axis, out=[out.array for out in outs])
                for out, part, returned in zip(outs, expected, slices, strict=True):
                    assert returned is out.array
                    out.assert_holds(part)


@pytest.mark.parametrize("axis", [0, 1, -1])
def test_stack_views_of_mixed_strides_into_any_output(engine, rng, axis):
    for dtype, layout in itertools.product(("u1", "f4", "V12"), LAYOUTS):
        parts = random_array(rng, (len(LAYOUTS), 9, 70), dtype)
        mixed = [*map(laid_out, parts, LAYOUTS), np.broadcast_to(parts[0, 0], (9, 70))]
        for arrays in (mixed, [laid_out(part, layout) for part in parts[:3]]):
            expected = np.stack(arrays, axis)
            out = Poisoned(expected.shape, dtype, rng.choice(LAYOUTS))
            assert rs.stack(arrays, axis, out=out.array) is out.array
            out.assert_holds(expected)


@pytest.mark.parametrize(
    ("dtypes", "dtype"),
    [
        (("u1", "u1"), "f4"),
        (("f4", "f4"), "f2"),
        (("i8", "i8"), "i1"),
        (("u1", "f4", "i2"), None),
        (("i1", "u1", "f2"), None),
        (("u8", "i8"), None),
        ((">f4", ">f4"), None),
        ((">i2", "<i2"), ">f8"),
        (("?", "c8"), None),
        ((ml_dtypes.bfloat16, "f4"), None),
        (("S2", "U3"), None),
        (("i4", "i4"), "U"),
        (("M8[s]", "M8[ms]"), None),
        ((">m8[s]", ">m8[s]"), None),
        ((np.dtype("i1,f8", align=True),) * 2, None),
        (("O", "f4"), None),
        ((np.dtypes.StringDType(),) * 2, None),
    ],
    ids=str,
)
def test_dtypes_follow_np_stack(engine, rng, dtypes, dtype):
    arrays = [rng.integers(100, size=(45, 6)).astype(kind).T for kind in dtypes]
    for axis in (0, 2):
        result, expected = (f(arrays, axis, dtype=dtype) for f in (rs.stack, np.stack))
        assert_fresh(result, *arrays)
        assert (result.dtype, result.tolist()) == (expected.dtype, expected.tolist())


def test_an_array_is_a_sequence_of_its_slices(engine, rng):
    x = random_array(rng, (3, 50, 4), "u1")
    for axis in range(3):
        assert_same(rs.stack(x, axis), np.stack(x, axis))
        assert_same(rs.stack(x, axis, dtype="f4"), np.stack(x, axis, dtype="f4"))
    assert_same(rs.stack(x[0, 0]), x[0, 0])
    buffer = np.zeros((4, 3, 50), "u1")
    rs.unstack(x, axis=2, out=buffer)
    assert_same(buffer, np.moveaxis(x, 2, 0))


@pytest.mark.parametrize("num", [None, 0, np.uint8(3), 2**70])
def test_num_that_keeps_every_slice(num):
    x = np.arange(6).reshape(3, 2)
    check_slices(rs.unstack(x, num=num), x, 0)


@pytest.mark.parametrize("dtype", ["f4", object])
def test_a_vector_gives_zero_dimensional_arrays(engine, dtype):
    x = np.arange(5).astype(dtype)
    slices = rs.unstack(x)
    assert [(type(part), part.shape) for part in slices] == [(np.ndarray, ())] * 5
    assert_same(rs.stack(slices), x)


def test_empty_arrays(engine):
    assert rs.unstack(np.zeros((0, 3))) == ()
    assert rs.unstack(np.zeros((0, 3)), out=[]) == ()
    assert [part.shape for part in rs.unstack(np.zeros((0, 2)), axis=1)] == [(0,), (0,)]
    assert rs.stack([np.zeros((0, 3))] * 2, 1).shape == (0, 2, 3)


def test_rank_64(engine, rng):
    x = random_array(rng, (2, *(1,) * 61, 5, 3), "u2")
    assert_same(rs.stack(rs.unstack(x, axis=-1), -1), x)


def test_outputs_that_overlap_the_input(engine, rng):
    x = random_array(rng, (70, 70), "f4")
    original = x.copy()
    rs.unstack(x, axis=1, out=list(x))
    assert_same(x, original.T)
    rs.stack(list(x), 1, out=x)
    assert_same(x, original)


@pytest.mark.parametrize("shape", [(50_000,), (50_000, 2)])
@pytest.mark.parametrize("kind", [np.ndarray, np.memmap])
def test_an_array_is_stacked_without_a_list_of_its_slices(rng, shape, kind):
    x = rng.random(shape)
    out = np.empty(shape[::-1])
    peak = peak_bytes(lambda: rs.stack(x.view(kind), -1, out=out))
    assert peak < 100_000
    assert_same(out, x.T.copy())


@pytest.mark.parametrize("dtype", ["?", ">f4", "m8[s]", "i1,>f4", "U9", "O"])
def test_the_scalars_of_an_array_are_stacked_as_in_numpy(dtype):
    x = np.arange(3).astype(dtype)
    assert_same(rs.stack(x), np.stack(x))
