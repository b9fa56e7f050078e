"""An array that is rendered only where it is read."""

from __future__ import annotations

import copy
import math
import operator
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from . import _options
from ._options import RenderOptions, Values
from ._recipe import Recipe, Source

if TYPE_CHECKING:
    from typing_extensions import Unpack

# A crop that is thinned out afterwards is rendered in parts of no more pixels.
_PART_PIXELS = 2**24


class LazyArray:
    """One map of a recipe, of any size. Slicing it renders that crop, with the bits of the whole. `array` makes one."""

    dtype = np.dtype(np.float32)
    shape: tuple[int, ...]

    def __init__(self, recipe: Recipe, map: str | None, options: Mapping[str, Any]) -> None:
        self._arguments = recipe, map, copy.deepcopy(options)
        self._plans = _options.request(recipe._native, options, map).plan()
        self._machine = _options.machine(options)
        self._is_baked = False
        self._grid = tuple(self._plans.grid())
        self.shape = _options.with_channels(self._grid, self._plans.channels()[0])
        self._channels = self.shape[len(self._grid) :]

    @property
    def ndim(self) -> int:
        """The number of axes."""
        return len(self.shape)

    @property
    def size(self) -> int:
        """The number of values."""
        return math.prod(self.shape)

    def __len__(self) -> int:
        return self.shape[0]

    def __repr__(self) -> str:
        return f"<noisekiln.LazyArray {self.shape} of {self._arguments[0]!r}>"

    def __reduce__(self) -> tuple[type[LazyArray], tuple[object, ...]]:
        return LazyArray, self._arguments

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        if copy is False:
            raise ValueError("a lazy array has no values to share until it is rendered")
        return np.asarray(self[...], dtype)

    def __getitem__(self, key: object) -> Values:
        """Takes NumPy's basic indices: whole numbers, slices, `...` and None."""
        parts = key if isinstance(key, tuple) else (key,)
        if len(parts) == 2 == len(self._grid) and type(parts[0]) is slice and type(parts[1]) is slice:
            top, bottom, down = parts[0].indices(self._grid[0])
            left, right, across = parts[1].indices(self._grid[1])
            if down == 1 == across and top < bottom and left < right:
                out = self._new((bottom - top, right - left))
                self._fill((left, top, 0), (right - left, bottom - top, 1), out)
                return out

        ranges: list[range] = []
        picks: list[Any] = []
        for part in self._spelt_out(parts):
            if part is None or len(ranges) == len(self._grid):
                picks.append(part)
            elif isinstance(part, slice):
                ranges.append(range(self._grid[len(ranges)])[part])
                picks.append(slice(None))
            else:
                length = self._grid[len(ranges)]
                if not -length <= part < length:
                    raise IndexError(f"index {part} is out of bounds for axis {len(ranges)} with size {length}")
                ranges.append(range(part % length, part % length + 1))
                picks.append(0)
        out = self._new(tuple(len(each) for each in ranges))
        if out.size:
            self._read(ranges, out)
        picked: Values = out[tuple(picks)]
        return picked

    def _spelt_out(self, parts: tuple[object, ...]) -> list[slice | int | None]:
        """Gives each axis an index of its own."""
        missing = self.ndim - sum(part is not None and part is not Ellipsis for part in parts)
        if missing < 0 or sum(part is Ellipsis for part in parts) > 1:
            raise IndexError(f"too many indices for an array of {self.ndim} axes")
        spelt: list[slice | int | None] = []
        for part in parts:
            if part is Ellipsis:
                spelt, missing = spelt + [slice(None)] * missing, 0
            elif part is None or isinstance(part, slice):
                spelt.append(part)
            elif isinstance(part, int | np.integer) and not isinstance(part, bool):
                spelt.append(operator.index(part))
            else:
                raise TypeError(f"a lazy array takes slices and whole numbers, not {type(part).__name__}: use sample")
        return spelt + [slice(None)] * missing

    def _new(self, grid: tuple[int, ...]) -> Values:
        _options.check_fits(grid)
        return np.empty(grid + self._channels, np.float32)

    def _read(self, ranges: list[range], out: Values) -> None:
        """An axis with a step is read a row at a time, so that only the result need fit in memory."""
        *outer, columns = ranges
        for axis, each in enumerate(outer):
            if each.step != 1 and len(each) > 1:
                for n, at in enumerate(each):
                    part = (*[slice(None)] * axis, slice(n, n + 1))
                    self._read([*ranges[:axis], range(at, at + 1), *ranges[axis + 1 :]], out[part])
                return
        left, right = sorted((columns[0], columns[-1]))
        z, y = [range(1), *outer][-2:]
        if columns.step != 1 and math.prod(len(each) for each in outer) * (right - left) > _PART_PIXELS:
            axis = 0 if len(outer[0]) > 1 else 1
            half = len(ranges[axis]) // 2
            for part_of in (slice(half), slice(half, None)):
                halved = [*ranges[:axis], ranges[axis][part_of], *ranges[axis + 1 :]]
                self._read(halved, out[(*[slice(None)] * axis, part_of)])
            return
        is_direct = columns.step == 1 and out.flags.c_contiguous
        box = out if is_direct else self._new((*out.shape[: len(outer)], right + 1 - left))
        self._fill((left, y[0], z[0]), (right + 1 - left, len(y), len(z)), box)
        if not is_direct:
            out[...] = box[(*[slice(None)] * len(outer), slice(None, None, columns.step))]

    def _fill(self, corner: tuple[int, int, int], size: tuple[int, int, int], out: Values) -> None:
        if not self._is_baked:
            self._plans.bake(self._machine)
            self._is_baked = True
        self._plans.render_crop(corner, size, out, self._machine)


def array(source: Source, *, map: str | None = None, **options: Unpack[RenderOptions]) -> LazyArray:
    """Makes a lazy array of one map, with the shape that `render` would give. It pickles, so Dask can spread it."""
    _options.check("array", options, RenderOptions.__optional_keys__)
    lazy = LazyArray(source if isinstance(source, Recipe) else Recipe.open(source), map, options)
    _options.warn(lazy._plans.notes())
    return lazy
