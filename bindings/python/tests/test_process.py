"""Errors, signals, threads and fork."""

import multiprocessing
import os
import signal
import threading
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import noisekiln as nk

LOOP = []
LOOP.append(LOOP)
SQUARE = np.zeros((8, 8), np.float32)
BAD = [
    (ValueError, "did you mean `perlin`", lambda: nk.render("perlen")),
    (TypeError, "did you mean `scale`", lambda: nk.render("perlin", scael=2)),
    (TypeError, "set={'octaves'", lambda: nk.render("perlin", octaves=6)),
    (TypeError, "one name", lambda: nk.sample("world", [0, 0], map=["height", "biome"])),
    (ValueError, "as they are computed", lambda: nk.render("perlin", range=(0, 255))),
    (ValueError, "already", lambda: nk.Recipe.builder().node("a", "perlin").node("a", "hex")),
    (ValueError, "octaves", lambda: nk.render("perlin", set={"octaves": 99})),
    (ValueError, "size", lambda: nk.render("perlin", size=-1)),
    (ValueError, "scale", lambda: nk.render("perlin", scale=float("nan"))),
    (ValueError, "2\\^32", lambda: nk.render("perlin", size=1_000_000)),
    (ValueError, "threads", lambda: nk.render("perlin", threads=-1)),
    (ValueError, "backend", lambda: nk.render("perlin", backend="cuda")),
    (ValueError, "shape", lambda: nk.render("perlin", size=4, out=SQUARE)),
    (ValueError, "contiguous", lambda: nk.render("perlin", size=8, out=SQUARE.T)),
    (
        ValueError,
        "written",
        lambda: nk.render("perlin", size=8, out=np.frombuffer(bytes(256), np.float32).reshape(8, 8)),
    ),
    (ValueError, "written", lambda: nk.render("perlin", size=8, out=np.ndarray((8, 8), np.float32, bytearray(257), 1))),
    (ValueError, "written", lambda: nk.render_maps("cobblestone", size=8, out={"height": SQUARE, "roughness": SQUARE})),
    (ValueError, "a point", lambda: nk.sample("perlin", [[0, 0], [np.nan, 0]])),
    (ValueError, "shape", lambda: nk.sample("perlin", np.zeros((2, 9)))),
    (ValueError, "points", lambda: nk.points("perlin", box=(0, 0, 1, 1))),
    (ValueError, "recipe:2", lambda: nk.Recipe("version = 2\nnodes.a.type = 'x'")),
    (ValueError, "deep", lambda: nk.Recipe({"nodes": {"a": {"type": LOOP}}})),
    (ValueError, "shape", lambda: nk.Recipe.builder().node("a", "image", file=np.zeros(3)).build()),
    (FileNotFoundError, "there is no file", lambda: nk.render(Path("perlin"))),
    (TypeError, "source", lambda: nk.render(3)),
    (TypeError, "set", lambda: nk.render("perlin", set="octaves=2")),
    (TypeError, "seed", lambda: nk.render("perlin", seed=object())),
    (TypeError, "float32", lambda: nk.render("perlin", size=8, out=np.zeros((8, 8)))),
    (TypeError, "real", lambda: nk.sample("perlin", [[1j, 0]])),
    (TypeError, "slices", lambda: nk.array("perlin")[[1, 2]]),
    (OSError, "cannot write", lambda: nk.export("perlin", "/proc/no/a.png", size=4)),
    (OSError, "adapter", lambda: nk.render("perlin", adapter="no such card")),
]


@pytest.mark.parametrize(("error", "words", "call"), BAD)
def test_bad_input(error, words, call):
    with pytest.raises(error, match=words):
        call()


def test_a_note_is_a_warning_at_the_callers_line():
    with pytest.warns(nk.NoteWarning, match="no effect") as caught:
        nk.render("perlin", size=4, normal_radius=1)
    assert [warning.filename for warning in caught] == [__file__]


# Each would take many seconds.
ENDLESS = [
    lambda progress: nk.render("leaves", size=8192, map="height", samples=4, progress=progress),
    lambda progress: nk.render("eroded-island", size=8, set={"land.resolution": 4096}, progress=progress),
    lambda progress: nk.sample("leaves", np.broadcast_to([0.5, 0.5], (2**26, 2)), map="height", progress=progress),
    lambda progress: nk.export("leaves", "a.png", size=60_000, progress=progress),
]


@pytest.mark.parametrize("call", ENDLESS)
def test_another_thread_runs_meanwhile_and_ctrl_c_stops_it(call):
    has_begun, shares = threading.Event(), []
    thread = threading.Thread(target=lambda: has_begun.wait() and os.kill(os.getpid(), signal.SIGINT), daemon=True)
    thread.start()
    with pytest.raises(KeyboardInterrupt):
        call(lambda share: (shares.append(share), has_begun.set()))
    assert max(shares) < 0.5 and not list(Path().iterdir())


def test_the_gil_is_free_during_a_render():
    out, seen = np.full((4096, 1024), np.nan, np.float32), set()
    thread = threading.Thread(
        target=lambda: nk.render("perlin", size=(1024, 4096), set={"octaves": 16}, out=out, samples=2)
    )
    thread.start()
    while thread.is_alive():
        seen.add((bool(np.isnan(out[0, 0])), bool(np.isnan(out[-1, -1]))))
    assert (False, True) in seen


def test_an_exception_from_progress_comes_through():
    with pytest.raises(ZeroDivisionError):
        ENDLESS[0](lambda share: 1 / 0)


def everything(seed):
    nk.export("caustics", f"{seed}.png", size=64, frames=2, seed=seed)
    blurred = nk.Recipe.builder().node("a", "perlin").node("b", "blur", input="a", resolution=64).build()
    calls = [
        nk.render("marble", size=300, seed=seed),
        nk.render("worley-q10", size=9, backend="auto"),
        nk.render("brick-wall", size=64, seed=seed, threads=2),
        nk.render(blurred, size=64, seed=seed),
        nk.array("perlin", seed=seed)[:9, :9],
        nk.sample("perlin", np.ones((20_000, 2)), seed=seed),
    ]
    return np.concatenate([values.ravel() for values in calls])


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_it_works_after_fork():
    expected = [everything(seed) for seed in range(2)]
    with multiprocessing.get_context("fork").Pool(2) as pool:
        assert_array_equal(pool.map_async(everything, range(2)).get(timeout=600), expected)
