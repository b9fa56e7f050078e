"""Writes a heightmap that is larger than memory into a Zarr store: `python zarr_world.py alps.zarr 100000`.

It needs `pip install "dask[array,distributed]" zarr`. At that size the heights are 40 GB. For many machines, give
`Client` the address of their scheduler.
"""

import sys

import dask.array
from distributed import Client

import noisekiln as nk

CHUNK = 2048
PIXELS_A_CELL = 250


def main(store: str, side: int) -> None:
    world = nk.array("alps", map="height", size=side, scale=side / PIXELS_A_CELL, threads=1)
    with Client(threads_per_worker=1, dashboard_address=None):
        dask.array.from_array(world, chunks=CHUNK).to_zarr(store)


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]))
