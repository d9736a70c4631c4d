"""Polars' filter, on columns that are already series."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import polars as pl

from ..problems import Form, Problem, Select


def forms(problem: Problem) -> Iterator[Form]:
    if not isinstance(problem, Select) or problem.data.ndim > 1 or problem.mask.dtype == np.float16:
        return
    scores, threshold = problem.as_comparison()
    data, mask = pl.Series(problem.data), pl.Series(scores)

    def select() -> Any:
        keep = mask > threshold
        if not problem.wants_values:
            return keep.arg_true()
        return (data.filter(keep), keep.arg_true()) if problem.wants_indices else data.filter(keep)

    yield select
