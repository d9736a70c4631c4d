"""Inputs that broke other libraries, with their results written out."""

import numpy as np
import pytest

import restride as rs

pytestmark = pytest.mark.usefixtures("engine")


def test_bool_bytes_other_than_one_are_true():
    mask = np.array([0, 1, 2, 255, 3, 0], np.uint8).view(bool)
    assert rs.flatnonzero(mask).tolist() == [1, 2, 3, 4]
    assert rs.masked_select(np.arange(6), mask).tolist() == [1, 2, 3, 4]


def test_a_big_endian_mask_is_compared_by_value():
    assert rs.flatnonzero(np.array([1, 2], ">f4"), "gt", 1.5).tolist() == [1]


def test_a_bound_outside_an_integer_mask_does_not_wrap():
    mask = np.arange(256, dtype=np.uint8)
    assert rs.flatnonzero(mask, "gt", 300).size == 0
    assert rs.flatnonzero(mask, "gt", -1).size == 256


def test_only_a_python_float_is_rounded_to_the_mask():
    mask = np.array([0.1], np.float32)
    assert rs.flatnonzero(mask, "gt", 0.1).tolist() == []
    assert rs.flatnonzero(mask, "gt", np.float64(0.1)).tolist() == [0]


def test_large_integers_are_exact_against_integers_and_rounded_against_floats():
    mask = np.array([2**53, 2**53 + 1, 2**53 + 2, 2**63 - 2, 2**63 - 1])
    assert rs.flatnonzero(mask, "eq", 2**53 + 1).tolist() == [1]
    assert rs.flatnonzero(mask, "eq", 2.0**53).tolist() == [0, 1]
    assert rs.flatnonzero(mask, "geq", 2**63).tolist() == []
    assert rs.flatnonzero(mask, "geq", 2.0**63).tolist() == [3, 4]


def test_pixel_unshuffle_of_an_empty_batch():
    assert rs.pixel_unshuffle(np.zeros((0, 3, 4, 4)), 2).shape == (0, 12, 2, 2)


@pytest.mark.parametrize("shape", [(1, 4, 2, 2), (1, 0, 2, 2), (0, 0, 0, 0)])
def test_a_block_whose_area_wraps_to_one(shape):
    for operator in (rs.depth_to_space, rs.space_to_depth):
        with pytest.raises(ValueError, match="block_size"):
            operator(np.zeros(shape), 2**63 - 1, layout="NCHW")


def test_the_two_modes_differ():
    x = np.arange(8).reshape(1, 8, 1, 1)
    crd, dcr = (rs.depth_to_space(x, 2, layout="NCHW", mode=mode) for mode in ("CRD", "DCR"))
    assert crd.ravel().tolist() == [0, 1, 2, 3, 4, 5, 6, 7]
    assert dcr.ravel().tolist() == [0, 2, 4, 6, 1, 3, 5, 7]


def test_linspace_does_not_fuse_its_multiply_and_add():
    assert rs.linspace(-77, 81, 31)[15] == 2
    assert rs.linspace(-77, 81, 31, dtype=np.int32)[15] == 2
