"""Recipes from names, files, text, dicts and code."""

from __future__ import annotations

import io
import os
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _native, _options, _toml

_PICTURE_PX = 256


def _as_file(image: NDArray[Any]) -> bytes:
    if not isinstance(image, np.ndarray):
        raise TypeError(f"an image must be a NumPy array, not {type(image).__name__}")
    file = io.BytesIO()
    # What is masked becomes a gap, to be filled in.
    filled = np.ma.filled(image.astype(np.float32), np.nan) if isinstance(image, np.ma.MaskedArray) else image
    np.save(file, filled, allow_pickle=False)
    return file.getvalue()


class Recipe:
    """A checked recipe. It cannot be changed, and `str` gives its TOML.

    `source` is a recipe's TOML, or a dict with the same tables. `images` has arrays for `image` nodes, by the names
    that their `file` gives; in a dict, a `file` may be the array itself. Other files are found from `folder`. A dict
    starts from the current one, but a text, which may be a stranger's, reads no file unless it is given.
    """

    __slots__ = ("_native", "_origin", "_settings")
    _native: _native.Recipe
    # What makes it again in another process: a built-in name, or a text with its path and images.
    _origin: str | tuple[str, Path | None, dict[str, bytes]]
    _settings: list[list[tuple[str, str]]]

    def __init__(
        self,
        source: str | Mapping[str, Any],
        *,
        images: Mapping[str, NDArray[Any]] | None = None,
        folder: str | os.PathLike[str] | None = None,
    ) -> None:
        held = {name: _as_file(image) for name, image in dict(images or {}).items()}
        if isinstance(source, Mapping):
            folder, source = folder or ".", _toml.document(_with_arrays_moved(source, held))
        if not isinstance(source, str):
            raise TypeError(f"a recipe is TOML or a dict, not {type(source).__name__}: a file is for Recipe.open")
        if source.strip() and "=" not in source:
            raise ValueError(f"`{source[:80]}` is not a recipe's TOML: a name or a file is for Recipe.open")
        self.__setstate__(((source, None if folder is None else _absolute(folder) / "recipe", held), []))

    @staticmethod
    def open(source: str | os.PathLike[str]) -> Recipe:
        """Opens the field or bundled recipe of this name or, failing that, the file. A `Path` is always a file."""
        recipe = Recipe.__new__(Recipe)
        recipe._native, recipe._settings = opened(source), []
        path = recipe._native.path()
        if path is None:
            recipe._origin = os.fspath(source)
        else:
            is_carried = path.suffix.lower() in (".png", ".exr")
            recipe._origin = (recipe._native.text(), None if is_carried else _absolute(path), {})
        return recipe

    @staticmethod
    def builder() -> RecipeBuilder:
        """Starts a recipe with nothing in it."""
        return RecipeBuilder()

    @staticmethod
    def bundled() -> list[str]:
        """Returns the names of the recipes that come with noisekiln."""
        return _native.Recipe.bundled()

    def set(self, settings: Mapping[str, object] | None = None, /, **knobs: object) -> Recipe:
        """Returns the recipe with other values for some knobs or, as `"NODE.KEY"`, for some keys of its nodes."""
        recipe, texts = Recipe.__new__(Recipe), _options.settings(settings or {}) + _options.settings(knobs)
        recipe._native, recipe._origin, recipe._settings = (
            self._native.set(texts),
            self._origin,
            [*self._settings, texts],
        )
        return recipe

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes its TOML to a file. One that holds arrays is refused, since the file would lack them."""
        if not isinstance(self._origin, str) and self._origin[2]:
            raise ValueError("a file cannot hold this recipe's arrays: save those as .npy files, and name the files")
        self._native.save(os.path.expanduser(path))

    @property
    def description(self) -> str:
        """What it says it is."""
        return self._native.description()

    @property
    def maps(self) -> dict[str, str]:
        """The kind of each map, by its name. The first is the default."""
        return dict(self._native.maps())

    @property
    def nodes(self) -> dict[str, str]:
        """The type of each node, by its name."""
        return dict(self._native.nodes())

    @property
    def knobs(self) -> dict[str, float | bool | str | list[float]]:
        """The value of each knob, by its name."""
        return dict(self._native.knobs())

    def __str__(self) -> str:
        return self._native.text()

    def __repr__(self) -> str:
        return f"<noisekiln.Recipe {Path(self._native.name()).name}: {', '.join(self.maps)}>"

    def __getstate__(self) -> tuple[object, object]:
        return self._origin, self._settings

    def __setstate__(self, state: tuple[Any, Any]) -> None:
        self._origin, self._settings = origin, _ = state
        self._native = _native.Recipe.open(origin) if isinstance(origin, str) else _native.Recipe.from_text(*origin)
        for texts in self._settings:
            self._native = self._native.set(texts)

    def _repr_png_(self) -> bytes:
        """Draws its first map, for a notebook. A height is stretched to the values that it has."""
        grid = _options.request(self._native, {}).plan().grid()
        size = [max(1, round(_PICTURE_PX * side / max(grid[-2:]))) for side in (grid[-1], grid[-2])]
        options, machine = dict[str, object](size=size, crop=(0, 0, *size)), _options.machine({})
        if next(iter(self.maps.values())) in ("height", "data", "id"):
            plans = _options.request(self._native, options).plan()
            values = _options.output(_options.with_channels(plans.grid(), plans.channels()[0]), None)
            plans.render([values], machine, None)
            low, high = float(values.min()), float(values.max())
            options["range"] = (low, high if high > low else low + max(1.0, abs(low)))
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "picture.png")
            _options.request(self._native, options).export(path, [("pixel", "u8")], machine, None)
            return path.read_bytes()


class RecipeBuilder:
    """A recipe that is not yet checked. Its methods mirror the file's tables, and each returns the builder."""

    def __init__(self) -> None:
        self._tables: dict[str, dict[str, object]] = {"view": {}, "params": {}, "nodes": {}, "maps": {}}

    def view(self, **settings: object) -> RecipeBuilder:
        """Sets defaults such as `scale` and `seamless`."""
        self._tables["view"].update(settings)
        return self

    def knob(self, name: str, default: object, /, **keys: object) -> RecipeBuilder:
        """Adds a knob, with any of `min`, `max`, `step`, `choices` and `help`."""
        return self._add("params", name, {"default": default, **keys})

    def node(self, name: str, node_type: str, /, **keys: object) -> RecipeBuilder:
        """Adds a node. An `image` node's `file` may be an array."""
        return self._add("nodes", name, {"type": node_type, **keys})

    def map(self, name: str, node: str, /, **keys: object) -> RecipeBuilder:
        """Adds a map that shows a node or an expression, with any keys such as `kind` and `range`."""
        return self._add("maps", name, {"node": node, **keys})

    def _add(self, table: str, name: str, keys: dict[str, object]) -> RecipeBuilder:
        if name in self._tables[table]:
            raise ValueError(f"`{name}` is among the {table} already")
        self._tables[table][name] = keys
        return self

    def build(self) -> Recipe:
        """Checks the recipe."""
        return Recipe(self._tables)


Source = str | os.PathLike[str] | Recipe


def _absolute(path: str | os.PathLike[str]) -> Path:
    return Path(path).expanduser().absolute()


def _with_arrays_moved(recipe: Mapping[str, Any], held: dict[str, bytes]) -> Mapping[str, Any]:
    """Moves each array that is a node's `file` into `held`, and leaves a name for it."""
    nodes = recipe.get("nodes")
    if not isinstance(nodes, Mapping):
        return recipe
    nodes = dict(nodes)
    for node, keys in nodes.items():
        if isinstance(keys, Mapping) and isinstance(keys.get("file"), np.ndarray | list):
            name = f"{node}.array"
            nodes[node], held[name] = {**keys, "file": name}, _as_file(np.asanyarray(keys["file"]))
    return {**recipe, "nodes": nodes}


def opened(source: Source) -> _native.Recipe:
    if isinstance(source, Recipe):
        return source._native
    if not isinstance(source, str | os.PathLike) or "\n" in os.fspath(source):
        hint = "a builder needs .build()" if isinstance(source, RecipeBuilder) else "TOML or a dict needs Recipe(...)"
        raise TypeError(f"a source is a name, a path or a Recipe, not {source!r:.40}: {hint}")
    path = os.path.expanduser(source) if isinstance(source, str) else _absolute(source)
    if (isinstance(path, Path) or path.endswith(".toml")) and not os.path.lexists(path):
        raise FileNotFoundError(f"there is no file `{os.fspath(source)}`")
    return _native.Recipe.open(path)
