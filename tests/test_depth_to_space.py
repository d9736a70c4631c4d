"""depth_to_space, space_to_depth, pixel_shuffle and pixel_unshuffle."""

import itertools
import math

import numpy as np
import pytest

import restride as rs
from restride import reference
from support import (
    LAYOUTS,
    SIZED_DTYPES,
    Poisoned,
    assert_fresh,
    assert_same,
    random_array,
    views_of,
)

MODES = ("DCR", "CRD")
XNNPACK_GRID = [
    {},
    *({"height": h, "width": w} for h in range(1, 8) for w in range(1, 8)),
    *({"block": block} for block in range(2, 6)),
    *({"channels": channels} for channels in range(1, 16)),
    {"batch": 2},
    {"batch": 3},
    {"batch": 2, "input_stride": 157},
    {"batch": 2, "output_stride": 19},
]


def check_xnnpack_case(
    rng, layout, batch=1, height=7, width=5, block=3, channels=17, input_stride=0, output_stride=0
):
    depth = block * block * channels
    if layout == "NHWC":
        x = pixels = random_array(rng, (batch, height, width, input_stride or depth), np.int32)
        x = x[..., :depth]
    else:
        x = random_array(rng, (batch, input_stride or depth, height, width), np.int32)[:, :depth]
        pixels = x.transpose(0, 2, 3, 1)
    shape = (batch, height * block, width * block, channels)
    n, row, col, c = np.indices(shape, sparse=True)
    source_channel = (row % block * block + col % block) * channels + c
    pitch = 4 * (output_stride or channels)
    strides = (shape[1] * shape[2] * pitch, shape[2] * pitch, pitch, 4)
    out = Poisoned(shape, np.int32, strides=strides)
    assert rs.depth_to_space(x, block, layout=layout, out_layout="NHWC", out=out.array) is out.array
    out.assert_holds(pixels[n, row // block, col // block, source_channel])


def check_both_ways(x, block, layout, mode, out_layout=None):
    options = {"layout": layout, "mode": mode, "out_layout": out_layout}
    wide = rs.depth_to_space(x, block, **options)
    assert_same(wide, reference.depth_to_space(x, block, **options))
    assert_fresh(wide, x)
    reordered = out_layout or layout
    wide = rs.transpose(wide, [reordered.index(letter) for letter in layout])
    back = rs.space_to_depth(wide, block, **options)
    assert_same(back, x.transpose([layout.index(letter) for letter in reordered]))


def shape_in(layout, **extents):
    return tuple(extents[letter] for letter in layout)


@pytest.mark.parametrize("layout", ["NHWC", "NCHW"])
def test_xnnpack_grid(engine, rng, layout):
    for case in XNNPACK_GRID:
        check_xnnpack_case(rng, layout, **case)


@pytest.mark.parametrize("dtype", ["u1", "f2", "f4", "f8"])
def test_small_blocks_and_few_channels(engine, rng, dtype):
    routes = [("NCHW", "NCHW", "CRD"), ("NHWC", "NHWC", "DCR"), ("NHWC", "NHWC", "CRD")]
    routes += [("NCHW", "NHWC", "DCR")]
    for block, channels, route in itertools.product(range(2, 6), range(1, 9), routes):
        layout, out_layout, mode = route
        shape = shape_in(layout, N=1, C=channels * block**2, H=3, W=int(rng.integers(60, 140)))
        check_both_ways(random_array(rng, shape, dtype), block, layout, mode, out_layout)


@pytest.mark.parametrize("mode", MODES)
def test_every_pair_of_layouts(engine, rng, mode):
    layouts = list(map("".join, itertools.permutations("NCHW")))
    for layout in layouts:
        x = random_array(rng, shape_in(layout, N=2, C=18, H=4, W=5), "u2")
        for out_layout in (layout, *rng.choice(layouts, 5).tolist()):
            check_both_ways(x, (2, 3), layout, mode, out_layout)


@pytest.mark.parametrize("mode", MODES)
def test_one_to_three_spatial_axes(engine, rng, mode):
    for layout in ("CW", "WC", "NCW", "NWC", "HWC", "CHW", "NCDHW", "NDHWC", "DCHNW"):
        spatial = len(set(layout) - set("NC"))
        for blocks in ((1,) * spatial, (2,) * spatial, (3, 1, 2)[:spatial]):
            shape = shape_in(layout, N=2, C=3 * math.prod(blocks), D=3, H=4, W=21)
            check_both_ways(random_array(rng, shape, "f4"), blocks, layout, mode)


@pytest.mark.parametrize(
    ("layout", "out_layout"), [("NCHW", "NCHW"), ("NHWC", "NHWC"), ("NCHW", "NHWC")]
)
def test_arrays_of_many_tiles(engine, rng, layout, out_layout):
    for dtype, block, channels in (("u1", 4, 3), ("f4", 2, 3), ("f2", 3, 16)):
        shape = shape_in(layout, N=2, C=channels * block**2, H=37, W=83)
        for mode in MODES:
            check_both_ways(random_array(rng, shape, dtype), block, layout, mode, out_layout)


@pytest.mark.parametrize("layout", ["NCHW", "NHWC"])
def test_any_view_into_any_output(engine, rng, layout):
    for dtype in SIZED_DTYPES:
        base = random_array(rng, shape_in(layout, N=2, C=12, H=4, W=18), dtype)
        for operator in ("depth_to_space", "space_to_depth"):
            for x in views_of(base):
                expected = getattr(reference, operator)(x, 2, layout=layout)
                out = Poisoned(expected.shape, dtype, rng.choice(LAYOUTS))
                getattr(rs, operator)(x, 2, layout=layout, out=out.array)
                out.assert_holds(expected)


@pytest.mark.parametrize("batch", [(), (2,), (2, 1, 3)])
def test_pixel_shuffle_is_crd_on_the_last_three_axes(engine, rng, batch):
    x = random_array(rng, (*batch, 18, 5, 19), "f4")
    c, row, col = np.indices((2, 15, 57), sparse=True)
    wide = rs.pixel_shuffle(x, 3)
    assert_same(wide, x[..., (c * 3 + row % 3) * 3 + col % 3, row // 3, col // 3])
    assert_same(rs.pixel_unshuffle(wide, 3), x)


def test_rank_64(engine, rng):
    x = random_array(rng, (2, *(1,) * 59, 3, 8, 3, 5), "u2")
    wide = rs.pixel_shuffle(x, 2)
    expected = reference.pixel_shuffle(x.squeeze(), 2)
    assert_same(wide, expected.reshape(*x.shape[:-3], 2, 6, 10))
    assert_same(rs.pixel_unshuffle(wide, 2), x)


def test_empty_arrays_get_the_right_shape():
    assert rs.depth_to_space(np.zeros((2, 0, 3, 4)), 2, layout="NCHW").shape == (2, 0, 6, 8)
    assert rs.depth_to_space(np.zeros((2, 0, 3, 8)), 2, layout="NHWC").shape == (2, 0, 6, 2)
    assert rs.space_to_depth(np.zeros((0, 4, 3)), 2, layout="HWC").shape == (0, 2, 12)


def test_spellings_of_the_arguments_agree(rng):
    x = random_array(rng, (1, 8, 2, 3), "i4")
    expected = reference.depth_to_space(x, 2, layout="NCHW", mode="CRD")
    for block in (np.uint8(2), (2, 2), [2, np.int64(2)], np.array([2, 2])):
        assert_same(rs.depth_to_space(x, block, layout="nchw", mode="crd"), expected)


def test_objects(rng):
    x = rng.integers(99, size=(1, 8, 2, 3))
    check_both_ways(x.astype(object), 2, "NCHW", "DCR", "NHWC")


def test_in_place(engine, rng):
    x = random_array(rng, (2, 12, 16, 20), "f4")
    expected = reference.pixel_shuffle(x, 2)
    assert_same(rs.pixel_shuffle(x, 2, out=x.reshape(expected.shape)), expected)
