"""Arguments are prepared once, and no call gets what was prepared for other ones."""

import os
import sys

import numpy as np
import pytest

import restride as rs
from restride import reference
from restride._arguments import remembered
from support import assert_same

# Many of these are equal, or have the same bytes.
DISTINCT = [
    *(0, 1, False, True, 0.0, -0.0, 1.0, None, "1", b"1", "", b"", (), [], (1,), [1], (1.0,)),
    *(((1,), 1), ((1, 1),), ("a", "b"), ("ab", ""), float, np.float64, np.float32),
    *(np.float32(1), np.float64(1), np.int32(1), np.uint32(1), np.bool(True), np.complex64(1)),
    *(np.dtype(code) for code in ("<f4", ">f4", "i4", "S4", "S5", "m8[s]", "m8[ms]")),
    *(-1, 2**63, 2**64 - 1, np.str_("1"), os.terminal_size((1, 1)), (1, 1)),
    np.dtype("f4", metadata={"unit": "m"}),
    *(np.zeros(shape, code) for shape in ((), 1, (1, 1), (2, 1), (1, 2)) for code in "if"),
    *(np.full(2000, value) for value in (1, 2)),
]
UNREADABLE = [
    *(
        2**64,
        -(2**63) - 1,
        "é",
        np.dtype("T"),
        1j,
        {1: 2},
        object(),
        np.timedelta64(1, "s"),
        np.arange(4)[::2],
    ),
    *(np.zeros(2, object), np.zeros(10**5), type("Custom", (), {}), [[[[[[1]]]]]]),
]


def counter(capacity=256):
    calls = []
    return remembered(capacity)(lambda *arguments: calls.append(arguments) or len(calls))


def test_each_argument_has_an_entry_of_its_own():
    count = counter()
    expected = list(range(1, len(DISTINCT) + 1))
    assert [count(value) for value in DISTINCT] == expected
    assert [count(value) for value in DISTINCT] == expected


@pytest.mark.parametrize("value", UNREADABLE, ids=lambda value: type(value).__name__)
def test_what_has_no_key_is_not_remembered(value):
    count = counter()
    assert [count(value), count(value)] == [1, 2]


def test_a_list_that_holds_itself():
    count, endless = counter(), []
    endless.append(endless)
    assert [count(endless), count(endless)] == [1, 2]


def test_the_unused_are_forgotten():
    count = counter(4)
    for value in range(20):
        count(value)
        assert count("often") == 2
    assert count(0) == 22


@pytest.mark.parametrize("holder", [list, np.array])
def test_an_argument_that_changes_during_the_call_misleads_no_later_one(holder):
    shared = holder([1, 2])

    def first_amid_a_race(values):
        shared[0] = 9
        first = values[0][0]
        shared[0] = 1
        return first

    first = remembered(4)(first_amid_a_race)
    assert [first((shared,)), first((holder([1, 2]),))] == [1, 1]


def test_no_text_is_kept_alive():
    x = np.full((1, 3, 2, 2), "text" * 9, "T")
    before = sys.getrefcount(x.dtype)
    identify = remembered(4)(id)
    identify(x.dtype)
    after = sys.getrefcount(x.dtype)
    assert after == before


def test_a_pad_that_is_an_object_is_the_one_given():
    x = np.empty((1, 3, 1, 1), object)
    for pad in ([], []):
        assert rs.relayout(x, "NCHW", "NCHW4", pad_value=pad).flat[-1] is pad


def test_renaming_the_fields_of_a_result_changes_no_later_one():
    rs.linspace(0, 1, 3, dtype=[("a", "f8")]).dtype.names = ("z",)
    assert rs.linspace(0, 1, 3, dtype=[("a", "f8")]).dtype.names == ("a",)


@pytest.mark.parametrize("holder", [list, np.array])
def test_parameters_that_change_in_place(holder):
    x, mean = np.arange(6, dtype=np.uint8).reshape(2, 3), holder([1.0, 2.0, 3.0])
    for value in (2.0, 5.0, 2.0):
        mean[1] = value
        assert_same(rs.normalize(x, mean=mean, axis=1), reference.normalize(x, mean=mean, axis=1))


def test_the_sign_of_a_zero_bound():
    for stop in (0.0, -0.0, 0.0):
        assert_same(rs.linspace(1.0, stop, 3), np.linspace(1.0, stop, 3))
