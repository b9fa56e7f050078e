"""Times the filters beside SciPy's, and erosion beside Landlab's. `benches/rasters` runs it."""

import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from landlab import RasterModelGrid
from landlab.components import FastscapeEroder, FlowAccumulator
from scipy import ndimage

NOISEKILN = sys.argv[1]
SCALE = 8
INPUT = f"version = 2\nview.scale = {SCALE}\nnodes.p = {{ type = 'perlin', octaves = 4 }}\n"


def seconds(job: Callable[[], object]) -> float:
    start = time.perf_counter()
    job()
    return time.perf_counter() - start


def noisekiln(*arguments: str) -> float:
    """Runs the command, and returns its peak memory in MiB."""
    with subprocess.Popen([NOISEKILN, *arguments, "--backend", "cpu"], stderr=subprocess.DEVNULL) as child:
        _, status, usage = os.wait4(child.pid, 0)
    if status != 0:
        sys.exit(f"noisekiln {' '.join(arguments)} failed")
    return usage.ru_maxrss / 1024


def bake(keys: str, side: int, *options: str) -> float:
    """Draws the input and filters it, to write one pixel."""
    Path("a.toml").write_text(f"{INPUT}nodes.f = {{ input = 'p', resolution = {side}, {keys} }}")
    return noisekiln("render", "a.toml", "--size", "1", "-o", "pixel.npy", *options)


def noise(side: int) -> np.ndarray:
    Path("a.toml").write_text(INPUT)
    noisekiln("render", "a.toml", "--size", str(side), "-o", "input.npy")
    values: np.ndarray = np.load("input.npy").reshape(side, side)
    return values


def filters() -> None:
    side, values = 2048, noise(2048)
    print("| 2048², one thread | noisekiln, ms | SciPy, ms | ratio |\n|---|---|---|---|")
    rows: list[tuple[str, str, list[str], Callable[[], object]]] = []
    for sigma, tiles in [(8, False), (2, True), (8, True), (64, True), (512, True)]:
        name = f"`blur`, σ = {sigma} px{', seamless' if tiles else ''}"
        theirs = partial(ndimage.gaussian_filter, values, sigma, mode="wrap" if tiles else "reflect")
        rows.append((name, f"type = 'blur', radius = {sigma * SCALE / side}", ["--seamless"] * tiles, theirs))
    for name, threshold in [("many outlines", 0.5), ("one speck", float(np.quantile(values, 0.9999)))]:
        theirs = partial(ndimage.distance_transform_edt, values <= threshold)
        rows.append((f"`distance`, {name}", f"type = 'distance', threshold = {threshold}", [], theirs))
    for name, keys, options, job in rows:
        rounds = [(seconds(partial(bake, keys, side, "--threads", "1", *options)), seconds(job)) for _ in range(5)]
        ours, peers = (1000 * statistics.median(times) for times in zip(*rounds, strict=True))
        print(f"| {name} | {ours:.0f} | {peers:.0f} | {statistics.median(a / b for a, b in rounds):.2f} |")


def landlab_step(side: int) -> float:
    """One step of steepest descent and the implicit solver, with no routing through hollows."""
    grid = RasterModelGrid((side, side))
    grid.add_field("topographic__elevation", 100 * noise(side).ravel().astype(float), at="node")
    flow, eroder = FlowAccumulator(grid, flow_director="D8"), FastscapeEroder(grid, K_sp=0.001)

    def step() -> None:
        flow.run_one_step()
        eroder.run_one_step(100.0)

    return statistics.median(seconds(step) for _ in range(3))


def erosion() -> None:
    print("\n| `erode`, all cores | s | × 1024² | peak MiB |\n|---|---|---|---|")
    sides = [512, 1024, 2048, 4096]
    peaks: dict[int, float] = {}

    def erode(side: int) -> None:
        peaks[side] = bake("type = 'erode'", side)

    rounds = [{side: seconds(partial(erode, side)) for side in sides} for _ in range(3)]
    for side in sides:
        took, ratio = (statistics.median(it[side] / (it[1024] if over else 1) for it in rounds) for over in (0, 1))
        print(f"| {side}² | {took:.2f} | {ratio:.1f} | {peaks[side]:.0f} |")


# A child's peak memory counts this process's too, so erosion comes before anything large is loaded.
erosion()
print(f"\nOne step of Landlab's at 1024²: {landlab_step(1024):.2f} s\n")
filters()
