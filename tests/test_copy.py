"""copy and transpose, without a cast."""

import math

import ml_dtypes
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import restride as rs
from support import (
    LAYOUTS,
    SIZED_DTYPES,
    Poisoned,
    assert_fresh,
    assert_same,
    byte_span,
    laid_out,
    random_array,
)

OTHER_DTYPES = ["V0", "?", ">i4", "M8[ns]", "U5", "g", np.dtype("i1,f8", align=True), "V67"]
OTHER_DTYPES += [ml_dtypes.bfloat16, ml_dtypes.float8_e5m2]
dtypes = st.sampled_from([*SIZED_DTYPES, *map(np.dtype, OTHER_DTYPES)])


@st.composite
def shapes(draw):
    shape, room = [], 20_000
    for _ in range(draw(st.integers(0, 6))):
        extent = draw(st.integers(1, min(room, 5)) | st.integers(0, min(room, 150)))
        shape.append(extent)
        room //= max(extent, 1)
    return tuple(draw(st.permutations(shape)))


@st.composite
def disjoint_strides(draw, shape, itemsize):
    """Strides in any order and direction, with gaps of any number of bytes."""
    strides, step = [0] * len(shape), itemsize
    for axis in draw(st.permutations(range(len(shape)))):
        step += draw(st.sampled_from([0, 0, 0, 0, 1, itemsize, 3 * itemsize]))
        strides[axis] = step * draw(st.sampled_from([1, 1, 1, -1]))
        step *= max(shape[axis], 1)
    return tuple(strides)


def random_view(rng, shape, dtype, strides, offset):
    below, span = byte_span(shape, strides, dtype.itemsize)
    memory = random_array(rng, span + offset + 1, np.uint8)
    return np.ndarray(shape, dtype, memory, below + offset, strides)


def check(view):
    result = rs.copy(view)
    assert_same(result, view)
    assert_fresh(result, view)


@given(st.data(), shapes(), dtypes)
def test_any_strides_to_any_strides(engine, data, shape, dtype):
    strides, offsets = disjoint_strides(shape, dtype.itemsize), st.integers(0, 63)
    rng = np.random.default_rng(math.prod(shape))
    x = random_view(rng, shape, dtype, data.draw(strides), data.draw(offsets))
    check(x)
    out = Poisoned(shape, dtype, strides=data.draw(strides), offset=data.draw(offsets))
    assert rs.copy(x, out=out.array) is out.array
    out.assert_holds(x)


@given(st.data(), shapes(), dtypes)
def test_sources_that_repeat_or_overlap_their_own_elements(engine, data, shape, dtype):
    stride = st.integers(-3, 3).map(lambda n: n * dtype.itemsize) | st.integers(-70, 70)
    strides = tuple(data.draw(stride) for _ in shape)
    check(random_view(np.random.default_rng(0), shape, dtype, strides, 0))


@pytest.mark.parametrize("dtype", SIZED_DTYPES, ids=str)
def test_matrix_transposes(engine, rng, dtype):
    edges = (1, 2, 3, 7, 8, 15, 16, 17, 33, 63, 64, 65)
    large = [(255, 257), (256, 256), (1024, 67), (67, 1025), (20_011, 3), (5, 20_011)]
    for shape in [(rows, cols) for rows in edges for cols in edges] + large:
        x = random_array(rng, shape, dtype)
        assert_same(rs.transpose(x), x.T)


@pytest.mark.parametrize("dtype", SIZED_DTYPES, ids=str)
def test_random_permutations_into_any_output(engine, rng, dtype):
    for rank in (*range(3, 11), *range(3, 7)):
        longest = round(60_000 ** (1 / rank))
        x = random_array(rng, rng.integers(2, longest + 2, rank), dtype)
        axes = rng.permutation(rank)
        expected = x.transpose(axes)
        assert_same(rs.transpose(x, axes), expected)
        out = Poisoned(expected.shape, dtype, rng.choice(LAYOUTS))
        rs.transpose(x, axes, out=out.array)
        out.assert_holds(expected)


IMAGE_VIEWS = {
    "whole": lambda image: image,
    "channel flip": lambda image: image[..., ::-1],
    "mirror": lambda image: image[:, ::-1],
    "reversal": lambda image: image[::-1, ::-1, ::-1],
    "alpha drop": lambda image: image[..., :-1],
    "alpha drop and flip": lambda image: image[..., -2::-1],
    "one channel": lambda image: image[..., 1],
    "one column": lambda image: image[:, 5],
    "crop": lambda image: image[3:-2, 5:-7],
    "steps": lambda image: image[::2, ::3],
    "planes": lambda image: image.transpose(2, 0, 1),
    "rotation": np.rot90,
    "patches of 14": lambda image: image.reshape(4, 14, 16, 14, -1).transpose(0, 2, 4, 1, 3),
    "patches of 16": lambda image: image[:48].reshape(3, 16, 14, 16, -1).swapaxes(1, 2),
}


@pytest.mark.parametrize("name", IMAGE_VIEWS)
def test_views_of_images_as_source_and_as_output(engine, rng, name):
    for dtype, channels in (("u1", 3), ("u1", 4), ("u2", 2), ("f4", 3), ("f8", 5), ("V3", 4)):
        view = IMAGE_VIEWS[name](random_array(rng, (56, 224, channels), dtype))
        result = rs.copy(view)
        assert_same(result, view)
        out = Poisoned(view.shape, dtype, strides=view.strides, offset=int(rng.integers(64)))
        rs.copy(result, out=out.array)
        out.assert_holds(view)


def test_every_misalignment(engine, rng):
    x = random_array(rng, (70, 67), "u2")
    for offset in range(64):
        for view in (laid_out(x, offset=63 - offset), x.T, x[:, ::-1]):
            out = Poisoned(view.shape, "u2", offset=offset)
            rs.copy(view, out=out.array)
            out.assert_holds(view)


def test_broadcasts(engine, rng):
    for dtype in SIZED_DTYPES:
        for shape in ((), (3,), (301, 1), (40, 1, 1), (40, 301, 1), (40, 1, 3)):
            check(np.broadcast_to(random_array(rng, shape, dtype), (40, 301, 3)))


def test_a_unit_axis_may_have_any_stride(engine, rng):
    x = random_array(rng, (40, 1, 50), "f4")
    for stride in (0, 1, -(2**62)):
        out = np.zeros_like(x)
        odd = np.lib.stride_tricks.as_strided
        rs.copy(odd(x, strides=(200, stride, 4)), out=odd(out, strides=(200, stride, 4)))
        assert_same(out, x)


def test_rank_64(engine, rng):
    x = random_array(rng, (2, 1, 1, 1) * 16, "u1")
    axes = rng.permutation(64)
    result = rs.transpose(x, axes)
    assert result.shape == x.transpose(axes).shape
    assert_same(result.squeeze(), x.transpose(axes).squeeze())


def test_an_output_whose_axes_interleave_without_touching(engine, rng):
    x = random_array(rng, (3, 2), "f4")
    out = Poisoned((3, 2), "f4", strides=(8, 12))
    rs.copy(x, out=out.array)
    out.assert_holds(x)


@pytest.mark.parametrize(
    "views",
    [
        lambda x: (x, x),
        lambda x: (x.T, x),
        lambda x: (x[::-1], x),
        lambda x: (x[:, 1:], x[:, :-1]),
        lambda x: (x[:-1], x[1:]),
        lambda x: (x[:, ::2], x[:, 1::2]),
        lambda x: (np.broadcast_to(x[:, 3], x.shape), x),
    ],
    ids=["same", "transpose", "flip", "left", "down", "interleaved", "broadcast"],
)
def test_an_output_that_overlaps_the_input(engine, rng, views):
    x = random_array(rng, (130, 130), "f4")
    expected = x.copy()
    source, target = views(expected)
    target[...] = source.copy()
    source, target = views(x)
    rs.copy(source, out=target)
    assert_same(x, expected)


@pytest.mark.parametrize("dtype", [object, np.dtypes.StringDType(), "O,i4"], ids=str)
def test_dtypes_that_hold_references(dtype):
    x = np.arange(6).reshape(2, 3).astype(dtype)
    check(x.T)
    assert "numpy" in rs.explain(x)


@pytest.mark.parametrize("dtype", ["S0", "U0", "V0", []], ids=str)
def test_items_of_no_size_keep_their_dtype(engine, dtype):
    x = np.ndarray((3, 4), dtype)
    assert_same(rs.transpose(x), x.T)
    assert_same(rs.unstack(x)[0], x[0])
    assert_same(rs.stack([x[0], x[1], x[2]]), x)
    assert_same(rs.masked_select(x, [True, False, True]), x[:2])


@pytest.mark.parametrize("step", [2**47, 2**50, -(2**50), 2**59])
def test_a_unit_axis_can_have_any_stride(engine, step):
    x = np.arange(3000).astype(np.uint8).reshape(1, 3, 1000).T[..., ::step]
    assert_same(rs.copy(x), x.copy())
    assert_same(rs.stack([x, x], 1), np.stack([x, x], 1))
    assert_same(rs.copy(np.arange(5, dtype=np.uint8)[::step]), np.uint8([0 if step > 0 else 4]))


def test_explain_refuses_what_could_not_be_copied():
    with pytest.raises(ValueError, match="x must fit in memory"):
        rs.explain(np.broadcast_to(np.uint8(0), 2**63 - 1))


def test_spellings_of_axes():
    x = np.arange(24).reshape(2, 3, 4)
    for axes in ((2, 0, 1), [-1, 0, -2], np.array([2, 0, 1], np.uint8)):
        assert_same(rs.transpose(x, axes), x.transpose(2, 0, 1))


@pytest.mark.parametrize("x", [300, -1.5, range(254, 258), [300]])
def test_python_numbers_are_not_wrapped(x):
    with pytest.raises(ValueError, match="x must be convertible to dtype uint8"):
        rs.copy(x, dtype=np.uint8)


def test_ragged_lists_become_objects():
    assert rs.copy([[1], [2, 3]], dtype=object).tolist() == [[1], [2, 3]]
