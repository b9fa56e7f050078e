"""Times the package beside its peers and the Rust library, on one thread. `run` gives it the library's command."""

import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial

import numpy as np
import pyfastnoisesimd as simd
from pyfastnoiselite import pyfastnoiselite as lite

import noisekiln as nk

SIDE, SCALE, CHUNKS = 2048, 8, 1024
Job = Callable[[], object]
# pyfastnoisesimd calls it by the name that NumPy 2 dropped.
vars(np)["product"] = np.prod


def seconds(job: Job) -> float:
    start = time.perf_counter()
    job()
    return time.perf_counter() - start


def ours(field: str, octaves: int, is_warped: bool) -> Job:
    recipe = nk.Recipe.builder().node("noise", field, octaves=octaves, warp=["a", "b"] if is_warped else None)
    for seed, name in enumerate("ab" if is_warped else ""):
        recipe.node(name, "perlin", octaves=2, seed=seed + 1)
    return partial(nk.render, recipe.build(), size=SIDE, scale=SCALE, threads=1)


def of_lite(field: str, octaves: int, is_warped: bool) -> Job:
    """It has no grid call, so it is handed its positions ready made, and warps them with two noises of its own."""

    def noise(name: str, count: int, seed: int) -> Callable[[np.ndarray], np.ndarray]:
        made = lite.FastNoiseLite(seed)
        kind = {"perlin": "Perlin", "simplex": "OpenSimplex2", "worley": "Cellular"}[name]
        made.noise_type, made.frequency = getattr(lite.NoiseType, f"NoiseType_{kind}"), 1
        made.fractal_type = lite.FractalType.FractalType_FBm if count > 1 else lite.FractalType.FractalType_None
        made.fractal_octaves = count
        return lambda places: np.asarray(made.gen_from_coords(places))

    grid = np.indices((SIDE, SIDE), np.float32).reshape(2, -1) * np.float32(SCALE / SIDE)
    own, warps = noise(field, octaves, 0), [noise("perlin", 2, seed) for seed in (1, 2)]
    return lambda: own(grid + np.stack([warp(grid) for warp in warps]) / 2 if is_warped else grid)


def of_simd(field: str, octaves: int, is_warped: bool) -> Job:
    """It has only 3D noise. Its warp is its own gradient perturbation, of two octaves."""
    noise = simd.Noise(seed=0, numWorkers=1)
    kind = {"perlin": "PerlinFractal", "simplex": "SimplexFractal", "worley": "Cellular"}[field]
    noise.noiseType, noise.frequency, noise.fractal.octaves = getattr(simd.NoiseType, kind), SCALE / SIDE, octaves
    noise.perturb.perturbType = simd.PerturbType.GradientFractal if is_warped else simd.PerturbType.NoPerturb
    noise.perturb.octaves = 2
    return partial(noise.genAsGrid, [1, SIDE, SIDE])


def peers() -> None:
    print("| 2048² | octaves | noisekiln Mpx/s | pyfastnoiselite | pyfastnoisesimd | × faster peer |")
    print("|---|---|---|---|---|---|")
    for is_warped in (False, True):
        for field, octaves in [("perlin", 4), ("simplex", 4), ("worley", 1)]:
            jobs = [make(field, octaves, is_warped) for make in (ours, of_lite, of_simd)]
            rounds = [[seconds(job) for job in jobs] for _ in range(5)]
            speeds = [f"{SIDE**2 / statistics.median(times) / 1e6:.0f}" for times in zip(*rounds, strict=True)]
            ratio = statistics.median(min(theirs) / own for own, *theirs in rounds)
            print(f"| `{field}`{', warped' if is_warped else ''} | {octaves} | {' | '.join(speeds)} | {ratio:.1f} |")


def library() -> None:
    out = np.zeros((SIDE, SIDE), np.float32)
    world = nk.array("perlin", set={"octaves": 4}, size=SIDE, scale=SCALE, threads=1)
    grid = partial(nk.render, "perlin", set={"octaves": 4}, size=SIDE, scale=SCALE, threads=1, out=out)

    def chunks() -> None:
        for n in range(CHUNKS):
            x, y = n % 32 * 64, n // 32 * 64
            world[y : y + 64, x : x + 64]

    print("\n| `perlin`, 4 octaves | Python, µs | Rust, µs | more, µs | ratio |\n|---|---|---|---|---|")
    with subprocess.Popen(sys.argv[1:], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as child:

        def in_rust(count: int) -> float:
            assert child.stdin and child.stdout
            print(count, file=child.stdin, flush=True)
            return float(child.stdout.readline())

        rows: list[tuple[str, Job, int]] = [
            ("2048² by `render`, into a buffer", grid, 1),
            ("2048² from a lazy array", lambda: world[:, :], 1),
            ("a 64² chunk of it", chunks, CHUNKS),
        ]
        for name, job, count in rows:
            rounds = [(1e6 * seconds(job) / count, 1e6 * in_rust(count)) for _ in range(101)]
            own, rust = (statistics.median(times) for times in zip(*rounds, strict=True))
            more, ratio = statistics.median(a - b for a, b in rounds), statistics.median(a / b for a, b in rounds)
            print(f"| {name} | {own:.1f} | {rust:.1f} | {more:.1f} | {ratio:.2f} |")


if __name__ == "__main__":
    peers()
    library()
