"""Each call gives the command's values."""

import re
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import noisekiln as nk

CASES = [
    (
        "perlin",
        dict(size=(40, 24), scale=4, seed=-7, set={"octaves": 6}),
        "--size 40x24 --scale 4 --seed -7 --set octaves=6",
    ),
    (
        "worley",
        dict(size=9, origin=(1e9 + 0.1, "-0.3"), align="corner"),
        "--size 9 --origin 1000000000.1,-0.3 --align corner",
    ),
    ("simplex", dict(size=(8, 6, 4), crop=(1, 2, 1, 4, 3, 2)), "--size 8x6x4 --crop 1,2,1,4x3x2"),
    ("fbm", dict(size=16, seamless="x", band_limit=True, samples=2), "--size 16 --seamless=x --band-limit --samples 2"),
    ("perlin", dict(size=16, normal_map=0.5, normal_radius="1px"), "--size 16 --normal-map 0.5 --normal-radius 1px"),
    ("perlin", dict(size=16, colormap="fire", range=(0.2, 0.8)), "--size 16 --colormap fire --range 0.2,0.8"),
    ("caustics", dict(size=np.int64(16), time=np.float32(0.5), loop=2), "--size 16 --time 0.5 --loop 2"),
    (
        "brick-wall",
        dict(size=16, map="bricks.cell", set={"bricks.frequency": (1, 2)}),
        "--size 16 --map bricks.cell --set bricks.frequency=1,2",
    ),
    (
        "planet",
        dict(size=8, projection="cubemap", backend="reference"),
        "--size 8 --projection cubemap --backend reference",
    ),
]


@pytest.mark.filterwarnings("ignore::noisekiln.NoteWarning")
@pytest.mark.parametrize(("source", "options", "line"), CASES)
def test_render(command, source, options, line):
    command(f"render {source} --backend cpu {line} -o a.npy")
    values = nk.render(source, **options)
    assert values.dtype == np.float32
    assert_array_equal(values, np.load("a.npy"))


def test_the_gpu_agrees():
    np.testing.assert_allclose(nk.render("perlin", size=32, backend="gpu"), nk.render("perlin", size=32), atol=1e-5)


def test_maps_fill_the_callers_arrays_in_strips_as_each_does_alone():
    height, shares = np.zeros((1400, 1400), np.float32), []
    maps = nk.render_maps("cobblestone", size=(1400, 1400), out={"height": height}, threads=1, progress=shares.append)
    assert list(maps) == list(nk.Recipe.open("cobblestone").maps) and maps["height"] is height
    assert shares[-1] == 1 and shares == sorted(shares)
    for name in ["color", "height"]:
        assert_array_equal(
            maps[name][1300:], nk.render("cobblestone", size=(1400, 1400), map=name, crop=(0, 1300, 1400, 100))
        )


@pytest.mark.parametrize("dimensions", [2, 3])
def test_sample_in_any_layout_and_far_out(command, dimensions):
    points = np.random.default_rng(1).uniform(-4, 4, (3, 6000, dimensions))
    points[0] += 1e9
    np.save("points.npy", points.reshape(-1, dimensions))
    command("sample simplex --set octaves=4 --points points.npy -o a.npy")
    expected = np.load("a.npy").reshape(3, 6000)
    assert expected[0].std() > 0.05
    for layout in [points, np.asfortranarray(points), points.astype(">f8"), np.repeat(points, 2, -1)[..., ::2]]:
        assert_array_equal(nk.sample("simplex", layout, set={"octaves": 4}), expected)
    single = points[1].astype(np.float32)
    assert_array_equal(nk.sample("simplex", single, threads=1), nk.sample("simplex", single.astype(float)))


def test_any_id_is_a_seed():
    assert nk.render("perlin", size=1, scale=1.3, seed=np.uint64(2**64 - 7)) == nk.render(
        "perlin", size=1, scale=1.3, seed=-7
    )


def test_sample_keeps_the_points_shape():
    assert nk.sample("perlin", [1, 2]).shape == ()
    assert nk.sample("marble", np.zeros((0, 2))).shape == (0, 3)


def test_points(command):
    command("points world --node trees --box 0,0,3,3 --map height -o a.npy")
    expected, trees = np.load("a.npy"), nk.points("world", "trees", box=(0, 0, 3, 3), maps=["height"])
    assert tuple(trees) == expected.dtype.names and len(expected) > 10
    for name, column in trees.items():
        assert_array_equal(column, expected[name], strict=True)


@pytest.mark.filterwarnings("ignore:at a metre a pixel")
def test_export(command):
    command("render mountains --size 64 --split 2x1 --for godot --backend cpu --map height -o a/{x}.exr")
    assert nk.export("mountains", Path("b/{x}.exr"), map="height", size=64, split=(2, 1), engine="godot") >= 2
    [theirs, ours] = [{file.name: file.read_bytes() for file in Path(folder).glob("*.exr")} for folder in "ab"]
    assert ours == theirs and len(ours) == 2


def test_the_commands_status_and_output_come_through(command):
    assert "perlin" in command("list").stdout
    assert "did you mean" in command("render perlen -o a.png", status=2).stderr


@pytest.mark.filterwarnings("ignore::noisekiln.NoteWarning")
def test_the_manuals_examples_run():
    root = Path(__file__).parents[3]
    for page in ["README.md", "docs/python.md"]:
        blocks = re.findall(r"```python\n(.*?)```", (root / page).read_text(), re.DOTALL)
        # The same at a small size, since this build is not optimised.
        code = re.sub(r"size=20\d\d", "size=127", "".join(blocks)).replace('"eroded-island"', '"mountains"')
        names = {}
        exec(code, names)
        assert names["height"].ndim == 2
