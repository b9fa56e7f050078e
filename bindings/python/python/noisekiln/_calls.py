"""Rendering, sampling and exporting."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native, _options
from ._options import ExportOptions, Options, Progress, RenderOptions, Values
from ._recipe import Source, opened

if TYPE_CHECKING:
    from typing_extensions import Unpack


def _outputs(plans: _native.Plans, outs: Sequence[Values | None]) -> list[Values]:
    grid = plans.grid()
    _options.check_fits(grid)
    shapes = [_options.with_channels(grid, channels) for channels in plans.channels()]
    return [_options.output(shape, out) for shape, out in zip(shapes, outs, strict=True)]


def render(
    source: Source,
    *,
    map: str | None = None,
    out: Values | None = None,
    progress: Progress | None = None,
    **options: Unpack[RenderOptions],
) -> Values:
    """Renders one map, or any node, as float32.

    The shape is (height, width), after any depth and before any channels. `out` is an array to fill in place of a new
    one. `progress` is told now and then what share is done, and may raise to stop the work.
    """
    _options.check("render", options, RenderOptions.__optional_keys__)
    plans = _options.request(opened(source), options, map).plan()
    _options.warn(plans.notes())
    outs = _outputs(plans, [out])
    plans.render(outs, _options.machine(options), progress)
    return outs[0]


def render_maps(
    source: Source,
    *,
    out: Mapping[str, Values] | None = None,
    progress: Progress | None = None,
    **options: Unpack[RenderOptions],
) -> dict[str, Values]:
    """Renders all of a recipe's maps in one pass, each as `render` would. `out` may have an array for any of them."""
    _options.check("render_maps", options, RenderOptions.__optional_keys__)
    if not isinstance(out, Mapping | None):
        raise TypeError(f"out must be a dict of arrays, not {type(out).__name__}")
    (plans, names), out = _options.request(opened(source), options).plans(), out or {}
    for name in out.keys() - names:
        raise ValueError(f"out has `{name}`, which is no map. Choose from: {', '.join(names)}")
    _options.warn(plans.notes())
    outs = _outputs(plans, [out.get(name) for name in names])
    plans.render(outs, _options.machine(options), progress)
    return dict(zip(names, outs, strict=True))


def sample(
    source: Source,
    points: ArrayLike,
    *,
    map: str | None = None,
    out: Values | None = None,
    threads: int | None = None,
    progress: Progress | None = None,
    **options: Unpack[Options],
) -> Values:
    """Gives a map's values at any points, in cells: an array of shape (..., 2), or (..., 3) for the 3D form.

    The result has the points' other axes, and then any channels. It is quickest when neighbours in the array are
    neighbours in the world.
    """
    _options.check("sample", options, Options.__optional_keys__)
    places = np.asarray(points)
    if places.dtype.kind not in "fiu":
        raise TypeError(f"points must be an array of real numbers, such as np.stack([x, y], -1), not {places.dtype}")
    if places.shape[-1:] not in ((2,), (3,)):
        raise ValueError(f"points must have the shape (..., 2) or (..., 3), not {places.shape}")
    plans = _options.request(opened(source), options, map).for_points(places.shape[-1]).plan()
    _options.warn(plans.notes())
    out = _options.output(_options.with_channels(places.shape[:-1], plans.channels()[0]), out)
    if np.may_share_memory(places, out):
        raise ValueError("out must not share memory with the points")
    rows = np.require(places, np.float32 if places.dtype == np.float32 else np.float64, "A")
    count = _options.thread_count(min(os.cpu_count() or 1, 1024) if threads is None else threads)
    plans.sample(rows.reshape(-1, places.shape[-1]), out, count, progress)
    return out


def points(
    source: Source,
    node: str | None = None,
    *,
    box: Sequence[float | str],
    maps: str | Sequence[str] = (),
    **options: Unpack[Options],
) -> dict[str, NDArray[Any]]:
    """Lists where a `points` node puts its points, with x0 <= x < x1 and y0 <= y < y1 for `box=(x0, y0, x1, y1)`.

    The columns are `id` (uint64), `x` and `y` (float64), and the values there of each map or node in `maps`. `node` may
    be left out if the recipe has only one.
    """
    _options.check("points", options, Options.__optional_keys__)
    recipe, corners = opened(source), _options.text("box", box).split(",")
    names = [maps] if isinstance(maps, str) else list(maps)
    if len(corners) != 4:
        raise ValueError(f"box must be two corners in cells, as in (0, 0, 8, 8), not {box!r}")
    for name in {"id", "x", "y"}.intersection(names):
        raise ValueError(f"two columns would be called `{name}`: rename that map")
    if node is None:
        nodes = [name for name, node_type in recipe.nodes() if node_type == "points"]
        if len(nodes) > 1:
            raise ValueError(f"say which points. Choose from: {', '.join(nodes)}")
        node = "".join(nodes)
    shown: Sequence[str | None] = names if names else (None,)
    plans = [_options.request(recipe, options, name).for_points(2).plan() for name in shown]
    columns = plans[: len(names)]
    _options.warn(note for each in columns for note in each.notes())
    ids, x, y, values = plans[0].points(node, (",".join(corners[:2]), ",".join(corners[2:])), columns)
    shapes = [_options.with_channels([len(ids)], each.channels()[0]) for each in columns]
    shaped = {name: column.reshape(shape) for name, column, shape in zip(names, values, shapes, strict=True)}
    return {"id": ids, "x": x, "y": y, **shaped}


def export(
    source: Source,
    path: str | os.PathLike[str],
    *,
    map: str | None = None,
    progress: Progress | None = None,
    **options: Unpack[ExportOptions],
) -> int:
    """Writes files as `noisekiln render -o PATH` does, and returns how many. With `{map}` in the path, every map."""
    _options.check("export", options, ExportOptions.__optional_keys__)
    of_files = {name: value for name, value in options.items() if name in _options.OF_FILES and value is not None}
    others = {name: value for name, value in options.items() if name not in _options.OF_FILES}
    texts = [(name.replace("engine", "for"), _options.text(name, value)) for name, value in of_files.items()]
    request = _options.request(opened(source), others, map)
    count, notes = request.export(os.path.expanduser(path), texts, _options.machine(options), progress)
    _options.warn(notes)
    return count
