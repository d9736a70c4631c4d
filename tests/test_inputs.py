"""Inputs and outputs that are not plain arrays, from Python and NumPy themselves."""

import array

import numpy as np
import pytest

import restride as rs
from support import OnlyDLPack, assert_fresh, assert_same

X = np.arange(6, dtype=np.int16).reshape(2, 3)


class OnlyArray:
    def __array__(self, dtype=None, copy=None):
        return X


class Subclass(np.ndarray):
    pass


@pytest.mark.parametrize(
    "x",
    [OnlyDLPack(X), OnlyArray(), memoryview(X), X.view(Subclass)],
    ids=lambda x: type(x).__name__,
)
def test_whatever_exposes_an_array(x):
    result = rs.copy(x)
    assert_same(result, X)
    assert_fresh(result, X)
    for dtype in ("f4", "i8", "U3"):
        assert_same(rs.copy(x, dtype=dtype), X.astype(dtype))
    assert_same(rs.stack([x, x]), np.stack([X, X]))
    assert_same(rs.masked_select(x, x), X[X != 0])
    assert_same(rs.normalize([x]), X[None].astype("f4"))


@pytest.mark.parametrize("x", [3, 2.5, "text", [[1, 2], [3, 4]], [], array.array("f", [1, 2])])
def test_python_values(x):
    assert_same(rs.copy(x), np.array(x))


def test_a_list_is_converted_straight_to_the_dtype():
    assert rs.copy([1, "a"], dtype=object).tolist() == [1, "a"]
    assert rs.copy([2**60 + 1, 0.5], dtype=np.int64).tolist() == [2**60 + 1, 0]


def test_a_subclass_as_output_is_filled_and_returned():
    out = np.zeros((3, 2), np.int16).view(Subclass)
    assert rs.transpose(X, out=out) is out
    assert_same(out, X.T)
