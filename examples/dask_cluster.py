"""Run depth_to_space and cond_take over a chunked Dask array on a local cluster.

python examples/dask_cluster.py [PHOTO] [--output cluster.npz]
"""

import argparse
import math
from pathlib import Path
from typing import Any

import dask.array as da
import numpy as np
import numpy.typing as npt
from distributed import Client, LocalCluster
from photos import load, sample

import restride as rs

BLOCK = 2
THRESHOLD = 200


def depth_to_space(deep: Any) -> Any:
    """HWC. A pixel spreads only over its own block, so chunks need just to hold every channel."""
    deep = deep.rechunk({2: -1})
    heights, widths = (tuple(BLOCK * length for length in axis) for axis in deep.chunks[:2])
    chunks = heights, widths, (deep.shape[2] // BLOCK**2,)
    meta = np.empty((0, 0, 0), deep.dtype)
    return deep.map_blocks(rs.depth_to_space, BLOCK, layout="HWC", chunks=chunks, meta=meta)


def cond_take(array: Any, mode: str, val: float) -> tuple[Any, Any]:
    """The values that pass, and their flat indices in the whole array."""
    # A band of whole rows is one run of flat indices, so the bands' results join in C order.
    others = range(1, array.ndim)
    bands = array.rechunk(dict.fromkeys(others, -1))
    record = np.dtype([("value", array.dtype), ("index", np.int64)])

    def take(band: npt.NDArray[Any], block_info: Any) -> npt.NDArray[Any]:
        values, indices = rs.cond_take(band, band, mode, val)
        first_row = block_info[0]["array-location"][0][0]
        taken = np.empty(len(values), record)
        taken["value"], taken["index"] = values, indices + first_row * math.prod(band.shape[1:])
        return taken

    unknown = ((math.nan,) * bands.numblocks[0],)
    taken = bands.map_blocks(take, drop_axis=others, chunks=unknown, meta=np.empty(0, record))
    return taken["value"], taken["index"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("photo", nargs="?", type=Path)
    parser.add_argument("--output", type=Path, default=Path("cluster.npz"))
    options = parser.parse_args()
    photo = load(options.photo or sample("astronaut.png"), "RGB", 512)
    deep = da.from_array(rs.space_to_depth(photo, BLOCK, layout="HWC"), chunks=(60, 100, -1))

    wide = depth_to_space(deep)
    values, indices = cond_take(wide, ">", THRESHOLD)

    # Dask sets OMP_NUM_THREADS=1 in its workers, so restride adds no threads to theirs.
    cluster = LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",  # the scheduler serves health checks even without one
        scheduler_kwargs={"dashboard": False},
    )
    with cluster, Client(cluster):
        image, values, indices = da.compute(wide, values, indices)

    np.savez(options.output, image=image, values=values, indices=indices)
    print(f"{deep.shape} in {deep.npartitions} chunks -> {image.shape}")
    print(f"{len(values)} values above {THRESHOLD}")
    print(f"saved {options.output}")


if __name__ == "__main__":
    main()
