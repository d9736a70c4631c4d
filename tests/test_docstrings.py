"""Every public name has a docstring with an example, and the examples are true."""

import doctest

import numpy as np
import pytest

import restride as rs


@pytest.mark.parametrize("name", rs.__all__)
def test_examples(name):
    value = getattr(rs, name)
    assert ">>>" in (value.__doc__ or "")
    runner, report = doctest.DocTestRunner(verbose=False), []
    for test in doctest.DocTestFinder().find(value, name, globs={"np": np, "rs": rs}):
        runner.run(test, out=report.append)
    assert runner.tries > 0
    assert runner.failures == 0, "".join(report)
