"""NamedShape: every spelling, and the parsers on arbitrary text."""

import pickle
from collections.abc import Sequence

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from restride import Dimension, NamedShape

SPELLINGS = {
    "NCHW": "{N,C,H,W}",
    "nhwc": "{N,H,W,C}",
    "NCDHW": "{N,C,D,H,W}",
    "oihw": "{O,I,H,W}",
    "C": "{C}",
    "NCHW4": "{N,C//4,H,W,C%4}",
    "NCHW8": "{N,C//8,H,W,C%8}",
    "NCHW16": "{N,C//16,H,W,C%16}",
    "NCHW32": "{N,C//32,H,W,C%32}",
    "NCHW64": "{N,C//64,H,W,C%64}",
    "NHWCD4": "{N,H,C//4,W,C%4}",
    "CHWN4": "{C//4,H,W,N,C%4}",
    "NCHW44": "{N//4,C//4,H,W,C%4,N%4}",
    "NCHW88": "{N//8,C//8,H,W,C%8,N%8}",
    "NCHW44_DOT": "{N//4,C//4,H,W,N%4,C%4}",
    "nChw16c": "{N,C//16,H,W,C%16}",
    "OIhw8i8o": "{O//8,I//8,H,W,I%8,O%8}",
    "OIhw4i16o4i": "{O//16,I//16,H,W,I//4%4,O%16,I%4}",
    "N,C//4,H,W,C%4": "{N,C//4,H,W,C%4}",
    " { N, C//1, C%1 } ": "{N,C,C%1}",
    "C//4": "{C//4}",
    "{}": "{}",
}


@pytest.mark.parametrize(("text", "spelled"), SPELLINGS.items())
def test_spellings(text, spelled):
    shape = NamedShape(text)
    assert str(shape) == spelled
    assert repr(shape) == f"NamedShape({spelled!r})"
    assert pickle.loads(pickle.dumps(shape)) == shape
    alike = [spelled, shape, list(shape), tuple(map(str, shape))]
    assert set(map(NamedShape, alike)) == {shape}


@pytest.mark.parametrize(
    "text",
    [
        *("", "NCHW5", "NcHW", "N C", "N,,C", "N,C,", "{N,C", "n,c", "NC//4", "N,C%0"),
        *("nchw16c", "NChw16c", "nChw16", "nChw0c", "nChw16x", "nChw16C", "nChwc4c", "4c"),
    ],
)
def test_bad_text_is_quoted(text):
    with pytest.raises(ValueError, match="is not valid") as caught:
        NamedShape(text)
    assert repr(text) in str(caught.value)


@pytest.mark.parametrize("value", [None, 4, b"NCHW", {"N", "C"}, {"N": 1}, ["N", 4]])
def test_bad_types(value):
    with pytest.raises(TypeError, match="layout"):
        NamedShape(value)


def test_is_an_immutable_sequence():
    shape = NamedShape("NCHW4")
    assert isinstance(shape, Sequence)
    assert len(shape) == 5
    assert shape[-1] == Dimension("C%4")
    assert shape[2:4] == NamedShape("HW")
    assert shape.index(Dimension("C//4")) == 1
    assert Dimension("C") not in shape
    with pytest.raises(TypeError):
        shape[0] = Dimension("G")
    with pytest.raises(AttributeError):
        shape.name = "NCHW4"


def test_equality_is_by_position():
    assert NamedShape("nChw16c") == NamedShape("NCHW16")
    assert NamedShape("NCHW44") != NamedShape("NCHW44_DOT")
    assert NamedShape("NCH") != NamedShape("NCHW")
    assert NamedShape("NC") != "{N,C}"


TOKENS = ["N", "C", "h", "c", "0", "1", "4", "16", "//", "/", "%", ",", " ", "{", "}", "NCHW"]
TEXTS = st.one_of(
    st.text(max_size=8),
    st.lists(st.sampled_from(TOKENS), max_size=8).map("".join),
    st.from_regex(r"[A-C](//[0-4]{1,2})?(%[0-4]{1,2})?(,[A-C](%[0-4])?){0,2}", fullmatch=True),
    st.from_regex(r"[Aa][Bb]c?([0-4][ab]){1,3}", fullmatch=True),
)


@pytest.mark.parametrize("kind", [Dimension, NamedShape])
@settings(max_examples=max(200, settings().max_examples))
@given(text=TEXTS)
def test_any_text_round_trips_or_is_a_value_error(kind, text):
    try:
        parsed = kind(text)
    except ValueError:
        return
    again = kind(str(parsed))
    assert (again, hash(again), str(again)) == (parsed, hash(parsed), str(parsed))
