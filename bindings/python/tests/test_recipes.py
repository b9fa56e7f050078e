"""Recipes from text, dicts, code and arrays."""

import pickle
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import noisekiln as nk

TEXT = """version = 2
params.lift = 0.25
nodes.p = { type = "perlin", octaves = 3, frequency = [1, 2] }
maps.height = "p + lift"
"""


def test_text_dict_code_and_file_are_one_recipe():
    keys = {"octaves": np.int32(3), "frequency": (1, 2)}
    tables = {"params": {"lift": 0.25}, "nodes": {"p": {"type": "perlin", **keys}}, "maps": {"height": "p + lift"}}
    built = nk.Recipe.builder().knob("lift", 0.25).node("p", "perlin", **keys).map("height", "p + lift").build()
    built.save("perlin")
    for source in [nk.Recipe(tables), built, Path("perlin"), nk.Recipe(TEXT.replace("\n", "\r\n"))]:
        assert_array_equal(nk.render(source, size=8), nk.render(nk.Recipe(TEXT), size=8))
    assert (built.knobs, built.nodes, built.maps) == ({"lift": 0.25}, {"p": "perlin"}, {"height": "height"})


def test_text_in_a_dict_stays_text():
    text = 'a "\\\n[nodes.x]\x7f\x00 é 𝄞'
    assert nk.Recipe({"description": text, "nodes": {"größe": {"type": "hex"}}}).description == text


@pytest.mark.parametrize("dtype", [np.float32, np.float64, np.uint8, np.uint16, bool])
def test_an_array_is_an_image_as_its_npy_file_is(dtype):
    data = np.asfortranarray((np.random.default_rng(2).random((5, 7)) * 3).astype(int).astype(dtype))
    np.save("data.npy", data)
    node = {"type": "image", "filter": "nearest"}
    of_array, of_file = (nk.Recipe({"nodes": {"a": {**node, "file": file}}}) for file in (data, "data.npy"))
    named = nk.Recipe(str(of_file), images={"data.npy": data})
    expected = nk.render(of_file, size=(7, 5))
    Path("data.npy").unlink()
    assert_array_equal(expected > 0, data > 0)
    for recipe in [of_array, named, pickle.loads(pickle.dumps(of_array.set({"a.wrap": "repeat"})))]:
        assert_array_equal(nk.render(recipe, size=(7, 5)), expected)
    with pytest.raises(ValueError, match="arrays"):
        of_array.save("lost.toml")


def test_a_text_reads_no_file_unless_it_is_given_a_folder():
    np.save("data.npy", np.ones((2, 2)))
    text = "version = 2\nnodes.a = { type = 'image', file = 'data.npy' }"
    with pytest.raises(ValueError, match="reads none"):
        nk.Recipe(text)
    assert nk.render(nk.Recipe(text, folder="."), size=1) == 1


def test_a_pickle_keeps_the_settings_and_finds_inner_files_from_any_folder(monkeypatch):
    Path("inner.toml").write_text(TEXT)
    Path("outer.toml").write_text("version = 2\nnodes.r = { type = 'recipe', source = 'inner.toml' }")
    recipes = [nk.Recipe.open("outer.toml").set({"r.lift": 2}), nk.Recipe.open("marble").set(veins=0.5)]
    pickles = [pickle.dumps(recipe) for recipe in recipes]
    monkeypatch.chdir("..")
    for recipe, pickled in zip(recipes, pickles, strict=True):
        assert_array_equal(nk.render(pickle.loads(pickled), size=8), nk.render(recipe, size=8))


@pytest.mark.parametrize("source", ["marble", "cloud-shape", "planet", TEXT.replace("0.25", "900")])
def test_a_notebook_gets_a_picture(source):
    png = (nk.Recipe(source) if "=" in source else nk.Recipe.open(source))._repr_png_()
    assert png.startswith(b"\x89PNG") and int.from_bytes(png[16:20], "big") == 256 and len(png) > 2000
