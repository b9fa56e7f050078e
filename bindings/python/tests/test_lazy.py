"""The lazy array, alone and on a cluster."""

import pickle
import random
import subprocess
import sys
from pathlib import Path

import dask.array
import numpy as np
import pytest
import zarr
from distributed import Client
from numpy.testing import assert_array_equal

import noisekiln as nk


@pytest.mark.parametrize(
    ("source", "options"),
    [
        ("perlin", dict(size=(23, 17))),
        ("marble", dict(size=(14, 7), seamless=False)),
        ("simplex", dict(size=(9, 8, 7), crop=(1, 1, 1, 7, 6, 5))),
    ],
)
def test_any_index_is_numpys(source, options, monkeypatch):
    monkeypatch.setattr("noisekiln._array._PART_PIXELS", 30)
    lazy, whole, rng = (
        pickle.loads(pickle.dumps(nk.array(source, **options))),
        nk.render(source, **options),
        random.Random(3),
    )
    assert (lazy.shape, lazy.dtype, len(lazy)) == (whole.shape, whole.dtype, len(whole))
    assert_array_equal(np.asarray(lazy), whole)

    def index():
        ends = [rng.choice([None, None, rng.randint(-25, 25)]) for _ in range(2)]
        part = slice(*ends, rng.choice([None, None, 2, -1, -3]))
        return rng.choice([part, part, part, part, rng.randint(-9, 9), None, ...])

    for _ in range(1500):
        key = tuple(index() for _ in range(rng.randint(0, 4)))
        try:
            expected = whole[key]
        except IndexError:
            with pytest.raises(IndexError):
                lazy[key]
        else:
            assert_array_equal(lazy[key], expected, strict=True, err_msg=str(key))


def test_a_huge_one_renders_only_what_is_read():
    options = dict(map="height", size=1_000_000, scale=4000)
    world = nk.array("mountains", **options)
    assert_array_equal(
        world[-200:, 500_000:500_300], nk.render("mountains", crop=(500_000, 999_800, 300, 200), **options)
    )
    assert world[::500_000, :9].shape == (2, 9)
    with pytest.raises(ValueError, match="2\\^32"):
        world[:]


def test_two_processes_give_one_render():
    tables = {
        "nodes": {"a": {"type": "image", "file": np.eye(8)}, "b": {"type": "blur", "input": "a", "resolution": 64}}
    }
    with Client(n_workers=2, threads_per_worker=1, dashboard_address=None) as client:
        assert len(client.nthreads()) == 2
        for source in ["mountains", nk.Recipe(tables)]:
            spread = dask.array.from_array(
                nk.array(source, size=(300, 200)), chunks=(64, 128, -1)[: nk.array(source).ndim]
            )
            assert_array_equal(spread.compute(), nk.render(source, size=(300, 200)))


def test_the_zarr_example():
    subprocess.run([sys.executable, Path(__file__).parents[1] / "examples/zarr_world.py", "a.zarr", "250"], check=True)
    assert_array_equal(zarr.open("a.zarr")[:], nk.render("alps", map="height", size=250, scale=1))
