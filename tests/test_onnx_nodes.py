"""ONNX's own node tests, for the operators that it shares with restride."""

import warnings

import numpy as np
import pytest
from onnx import helper
from onnx.backend.test.case.node import collect_testcases

import restride as rs
from support import assert_same


def depth_to_space(x, *, blocksize, mode=b"DCR"):
    return rs.depth_to_space(x, blocksize, layout="NCHW", mode=mode.decode())


def space_to_depth(x, *, blocksize, mode=b"DCR"):
    return rs.space_to_depth(x, blocksize, layout="NCHW", mode=mode.decode())


def transpose(x, *, perm=None):
    return rs.transpose(x, perm)


def compress(x, condition, *, axis=None):
    if axis is None:
        x, axis = x.reshape(-1), 0
    # ONNX lets the condition stop short of the axis, and drops the rest.
    covered = x.take(np.arange(len(condition)), axis)
    return rs.masked_select(covered, condition, axis=axis)


def eye_like(x, *, k=0, dtype=None):
    wanted = x.dtype if dtype is None else helper.tensor_dtype_to_np_dtype(dtype)
    return rs.eye(*x.shape, k=k, dtype=wanted)


OPERATORS = {
    "DepthToSpace": depth_to_space,
    "SpaceToDepth": space_to_depth,
    "Transpose": transpose,
    "Compress": compress,
    "EyeLike": eye_like,
}


@pytest.fixture(scope="module")
def single_node_cases():
    # ONNX builds its cases on import, so a filter would hold for the rest of the process.
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # other operators' cases overflow on purpose
        return [case for case in collect_testcases(None) if len(case.model.graph.node) == 1]


@pytest.mark.parametrize("op_type", OPERATORS)
def test_node_cases(engine, single_node_cases, op_type):
    cases = [case for case in single_node_cases if case.model.graph.node[0].op_type == op_type]
    assert len(cases) >= 2
    for case in cases:
        (node,) = case.model.graph.node
        attributes = {item.name: helper.get_attribute_value(item) for item in node.attribute}
        ((inputs, (expected,)),) = case.data_sets
        assert_same(OPERATORS[op_type](*inputs, **attributes), expected)
