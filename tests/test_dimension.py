"""Dimension: its text, and its algebra against the coordinates that it stands for."""

import copy
import operator
import pickle
from itertools import pairwise, product

import pytest

from restride import Dimension

PIECES = [
    Dimension(f"C//{stride}{extent}")
    for stride in (1, 2, 3, 4, 12)
    for extent in ("", "%1", "%2", "%3", "%4", "%6")
]


@pytest.mark.parametrize(
    ("text", "fields", "shortest"),
    [
        ("C", ("C", 1, None), "C"),
        ("C//4", ("C", 4, None), "C//4"),
        ("N%32", ("N", 1, 32), "N%32"),
        ("C//4%8", ("C", 4, 8), "C//4%8"),
        ("Z//1", ("Z", 1, None), "Z"),
        ("C//1%1", ("C", 1, 1), "C%1"),
    ],
)
def test_text(text, fields, shortest):
    dimension = Dimension(text)
    assert (dimension.name, dimension.stride, dimension.extent) == fields
    assert str(dimension) == shortest
    assert repr(dimension) == f"Dimension({shortest!r})"
    assert {dimension} == {Dimension(shortest), Dimension(dimension)}


@pytest.mark.parametrize(
    "text",
    ["", "c", "CC", "C4", "C//", "C%", "C/4", "C%0", "C//0", "C%-4", "C%4//2", "C\n", "C%\u0664"],
)
def test_bad_text_is_quoted(text):
    with pytest.raises(ValueError, match="one capital") as caught:
        Dimension(text)
    assert repr(text) in str(caught.value)


@pytest.mark.parametrize("value", [None, 4, b"C", ["C"]])
def test_only_text_makes_a_dimension(value):
    with pytest.raises(TypeError, match="must be a string"):
        Dimension(value)


def test_standard_names():
    assert tuple("NCHWGKRSPQ") == Dimension.NAMES


@pytest.mark.parametrize("field", ["name", "stride", "extent", "other"])
def test_immutable(field):
    with pytest.raises(AttributeError):
        setattr(Dimension("C%4"), field, 2)


def test_pickles_and_copies():
    assert pickle.loads(pickle.dumps(PIECES)) == copy.deepcopy(PIECES) == PIECES


@pytest.mark.parametrize(
    ("outer", "inner", "whole"),
    [
        ("C//32", "C%32", "C"),
        ("C//32", "C//4%8", "C//4"),
        ("C//4%8", "C%4", "C%32"),
        ("C//8%4", "C//4%2", "C//4%8"),
    ],
)
def test_join_and_cut(outer, inner, whole):
    outer, inner, whole = map(Dimension, (outer, inner, whole))
    assert outer * inner == whole
    assert whole / inner == outer
    assert whole / outer == inner


def test_a_dimension_less_itself_is_the_filler():
    assert {piece / piece for piece in PIECES} == {Dimension("C%1")}


@pytest.mark.parametrize(
    ("first", "second"), [("C", "C"), ("C%4", "C//4"), ("C//8", "C%4"), ("C//4", "N%4")]
)
def test_refused_joins(first, second):
    with pytest.raises(ValueError, match=f"cannot join {first} to {second}"):
        Dimension(first) * Dimension(second)


@pytest.mark.parametrize(
    ("whole", "cut"),
    [
        ("C//4%8", "C//32"),
        ("C", "C//4%2"),
        ("C%4", "C%8"),
        ("C%4", "C"),
        ("C%6", "C%4"),
        ("C//4", "C//6"),
        ("C//8", "C//4"),
        ("C", "N%4"),
    ],
)
def test_refused_cuts(whole, cut):
    with pytest.raises(ValueError, match=f"cannot cut {cut} off {whole}"):
        Dimension(whole) / Dimension(cut)


def test_a_product_has_the_coordinate_of_its_two_axes_merged():
    def coordinate(axis, i):
        return i // axis.stride % (axis.extent or i + 1)

    for outer, inner in product(PIECES, repeat=2):
        if inner.extent and outer.stride == inner.stride * inner.extent:
            whole = outer * inner
            for i in range(150):
                merged = coordinate(outer, i) * inner.extent + coordinate(inner, i)
                assert coordinate(whole, i) == merged


def test_order():
    texts = ["C//32", "C//4", "C//4%8", "C//4%2", "C", "C%32", "C%4", "H", "N//4", "N"]
    ordered = list(map(Dimension, texts))
    assert sorted(ordered[1::2] + ordered[::2]) == ordered
    for low, high in pairwise(ordered):
        assert (low < high, low <= high, low > high, low >= high) == (True, True, False, False)


def test_other_types_are_not_operands():
    assert Dimension("C") != "C"
    for operation in (operator.mul, operator.truediv, operator.lt):
        with pytest.raises(TypeError):
            operation(Dimension("C"), 4)
