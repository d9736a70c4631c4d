"""Which entries of a mask pass (mode, val, eps): exactly those that pass in NumPy."""

import operator
from fractions import Fraction

import ml_dtypes
import numpy as np
import pytest

import restride as rs
from restride import reference
from support import assert_same, laid_out, random_array, views_of

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")

RELATIONS = {
    "eq": operator.eq,
    "neq": operator.ne,
    "lt": operator.lt,
    "leq": operator.le,
    "gt": operator.gt,
    "geq": operator.ge,
}
INTEGERS = ("i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8")
FLOATS = ("f2", ml_dtypes.bfloat16, "f4", "f8")
REALS = [0.0, -0.0, 0.1, -0.1, 1.0, 2.5, -2.5, 1e-7, 1e-40, 5e-324, 65504.0, 65520.0, 1e39]
REALS += [2.0**24, 2.0**31, 2.0**53, 2.0**63, -(2.0**63), 2.0**64, np.inf, -np.inf, np.nan]
WHOLES = [0, 1, -1, 100, 127, 128, 255, 256, 300, -129, 2049, 2**15, 2**16, 2**24 + 1, 2**31]
WHOLES += [-(2**31), 2**32, 2**53, 2**53 + 1, 2**63 - 1, 2**63, -(2**63), 2**64 - 1, 2**70]
TYPED = [True, np.True_, np.float64(0.1), np.float32(0.1), np.float16(0.1), np.float32(2**24)]
TYPED += [np.int8(-1), np.uint8(255), np.int64(2**53 + 1), np.uint64(2**63), np.array(0.1)]


def check(mask, val, modes=RELATIONS):
    for mode in modes:
        expected = np.flatnonzero(RELATIONS[mode](mask, val))
        assert np.array_equal(rs.flatnonzero(mask, mode, val), expected), (mode, val)


def near_every_bound(rng, dtype):
    dtype = np.dtype(dtype)
    if dtype.kind in "iu":
        limits = np.iinfo(dtype)
        centres = (*WHOLES, 2, -2, limits.min, limits.max)
        near = [c + step for c in centres for step in (-513, -2, -1, 0, 1, 2, 1025)]
        values = np.array([n for n in near if limits.min <= n <= limits.max], dtype)
    else:
        bits = np.array([*REALS, *WHOLES], float).astype(dtype).view(f"u{dtype.itemsize}")
        values = np.concatenate([bits - 1, bits, bits + 1]).view(dtype)
    return rng.permutation(np.concatenate([values, random_array(rng, 150, dtype)]))


@pytest.mark.parametrize("dtype", INTEGERS + FLOATS, ids=str)
def test_values_next_to_each_bound(engine, rng, dtype):
    mask = near_every_bound(rng, dtype)
    wholes = [n for n in WHOLES if abs(n) < 2**63] if dtype is ml_dtypes.bfloat16 else WHOLES
    for val in (*REALS, *wholes, *TYPED):
        check(mask, val)


@pytest.mark.parametrize("dtype", ["i2", "u2", "f2", ml_dtypes.bfloat16], ids=str)
def test_every_16_bit_mask(engine, dtype):
    mask = np.arange(65536, dtype=np.uint16).view(dtype)
    for val in (0, -2.5, np.float64(0.1)):
        check(mask, val)


@pytest.mark.parametrize("dtype", INTEGERS + FLOATS, ids=str)
def test_strided_and_byte_swapped_masks(engine, rng, dtype):
    native = np.resize(near_every_bound(rng, dtype), (13, 71))
    swapped = native.view(f"u{native.itemsize}").byteswap().view(native.dtype.newbyteorder())
    for stored in (native, swapped):
        for mask, values in zip(views_of(stored), views_of(native), strict=True):
            for mode, val in (("gt", 100), ("leq", 2.5), ("neq", 0)):
                expected = np.flatnonzero(RELATIONS[mode](values, val))
                assert_same(rs.flatnonzero(mask, mode, val), expected)


def test_any_byte_but_zero_is_true(engine, rng):
    octets = rng.integers(256, size=700, dtype=np.uint8) * (rng.random(700) < 0.5)
    for val in (0, 1, 2, -1, 0.5, True, False, np.nan):
        for mode, relation in RELATIONS.items():
            expected = np.flatnonzero(relation(octets != 0, val))
            assert_same(rs.flatnonzero(octets.view(bool), mode, val), expected)


@pytest.mark.parametrize("dtype", FLOATS, ids=str)
def test_eps_widens_equality(engine, rng, dtype):
    work = np.float64 if dtype == "f8" else np.float32
    close = np.concatenate([np.arange(-8, 24) / 8, rng.normal(0.1, 0.1, 200)]).astype(dtype)
    mask = np.concatenate([close, near_every_bound(rng, dtype)])
    for val in (0, 1, 0.1, np.float64(0.1), np.inf, np.nan, 1e39):
        for eps in (1e-60, 1e-6, 0.1, 0.25, 1e39, np.inf):
            keep = (mask == val) | (np.abs(mask.astype(work) - work(val)) < work(eps))
            assert_same(rs.flatnonzero(mask, "eq", val, eps=eps), np.flatnonzero(keep))
            assert_same(rs.flatnonzero(mask, "neq", val, eps=eps), np.flatnonzero(~keep))


def test_eps_is_strict_and_only_for_equality_of_floats(engine):
    mask = np.array([0.5, 0.75, 1, 1.25, 1.5])
    assert rs.flatnonzero(mask, "eq", 1, eps=0.5).tolist() == [1, 2, 3]
    assert rs.flatnonzero(mask, "leq", 1, eps=0.5).tolist() == [0, 1, 2]
    assert rs.flatnonzero(mask, "gt", 1, eps=0.5).tolist() == [3, 4]
    assert rs.flatnonzero(np.arange(4), "eq", 1.0, eps=2).tolist() == [1]
    assert rs.flatnonzero(mask.astype(np.longdouble), "eq", 1, eps=0.5).tolist() == [1, 2, 3]


def test_spellings_of_the_modes():
    mask = np.arange(3)
    for mode, symbol in zip(RELATIONS, ("==", "!=", "<", "<=", ">", ">="), strict=True):
        for spelling in (symbol, mode.upper()):
            assert_same(rs.flatnonzero(mask, spelling, 1), np.flatnonzero(RELATIONS[mode](mask, 1)))


@pytest.mark.parametrize(
    ("dtype", "val"),
    [
        ("c8", 3 + 0j),
        ("g", 2.5),
        ("M8[s]", np.datetime64(3000, "ms")),
        ("m8[s]", np.timedelta64(3, "s")),
        ("U1", "3"),
        ("S1", b"3"),
        (ml_dtypes.float8_e4m3fn, 3),
        ("f4", Fraction(5, 2)),
        ("f4", np.longdouble(3)),
        ("i4", 3 + 0j),
    ],
    ids=str,
)
def test_what_only_numpy_can_compare(rng, dtype, val):
    mask = laid_out(rng.integers(7, size=(170, 101)).astype(dtype), "fortran")
    check(mask, val, ("eq", "gt"))
    assert_same(rs.masked_select(mask, mask, "leq", val), mask[mask <= val])


def test_a_mask_of_objects():
    check(np.array([1, 2.5, Fraction(7, 2), 10**30], object), 2.5)


def test_a_bound_that_changes_in_place_is_read_again():
    class Threshold:
        value = 0

        def __array__(self, dtype=None, copy=None):
            return np.array(self.value)

    threshold = Threshold()
    assert rs.flatnonzero(np.arange(4), "gt", threshold).tolist() == [1, 2, 3]
    threshold.value = 2
    assert rs.flatnonzero(np.arange(4), "gt", threshold).tolist() == [3]


@pytest.mark.parametrize("module", [rs, reference])
@pytest.mark.parametrize("dtype", ["i4,f4", "V8"])
def test_records_are_equal_or_not(module, dtype):
    mask = np.array([(1, 2), (3, 4), (1, 2)], "i4,f4").view(dtype)
    assert module.flatnonzero(mask, "eq", mask[0]).tolist() == [0, 2]
    assert module.flatnonzero(mask, "neq", mask[0]).tolist() == [1]
    with pytest.raises(TypeError):
        module.flatnonzero(mask, "lt", mask[0])
