"""Arrow's filter kernels, on columns that are already Arrow arrays."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..problems import Form, Problem, Select

use_threads = pa.set_cpu_count


def forms(problem: Problem) -> Iterator[Form]:
    if not isinstance(problem, Select) or problem.data.ndim > 1 or problem.mask.dtype == np.float16:
        return
    scores, threshold = problem.as_comparison()
    data, mask = pa.array(problem.data), pa.array(scores)
    keep = partial(pc.greater, mask, pa.scalar(threshold, mask.type))

    def filter_and_index() -> tuple[Any, Any]:
        kept = keep()
        return data.filter(kept), pc.indices_nonzero(kept)

    def index_and_take() -> tuple[Any, Any]:
        indices = pc.indices_nonzero(keep())
        return pc.take(data, indices, boundscheck=False), indices

    if not problem.wants_values:
        yield lambda: pc.indices_nonzero(keep())
    elif not problem.wants_indices:
        yield lambda: data.filter(keep())
    else:
        yield from (filter_and_index, index_and_take)
