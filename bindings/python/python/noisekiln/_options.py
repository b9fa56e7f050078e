"""Keywords, and their texts on the command line."""

import difflib
import math
import operator
import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, Literal, TypedDict

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._toml import literal, plain

Values = NDArray[np.float32]
Progress = Callable[[float], object]
Machine = tuple[str, str | None, int | None]


class NoteWarning(UserWarning):
    """Something that the command would print as a note, such as a setting that has no effect."""


class Options(TypedDict, total=False):
    """What to draw."""

    set: Mapping[str, object]
    colormap: str
    normal_map: float
    normal_radius: float | str
    range: Sequence[float] | Mapping[str, Sequence[float]] | str
    size: int | Sequence[int] | str
    scale: float
    origin: Sequence[float | str] | str
    align: Literal["center", "corner"]
    crop: Sequence[int] | str
    seed: int
    time: float
    seamless: bool | str
    loop: float | bool
    band_limit: bool | float
    samples: int
    projection: Literal["flat", "equirect", "cubemap"]


class RenderOptions(Options, total=False):
    """The same, and where to draw it."""

    backend: Literal["cpu", "gpu", "auto", "reference"]
    adapter: str
    threads: int


class ExportOptions(RenderOptions, total=False):
    """The same, and how to write it. `engine` is the command's `--for`."""

    engine: Literal["unreal", "unity", "godot", "three"]
    any_format: bool
    pixel: Literal["u8", "u16", "f16", "f32"]
    green: Literal["up", "down"]
    compression: str
    dx10: bool
    mips: bool
    alpha_cutoff: float
    embed_recipe: bool
    frames: int
    fps: float
    sheet: Sequence[int] | str
    split: int | Sequence[int] | str
    overlap: int


OF_FILES = ExportOptions.__optional_keys__ - RenderOptions.__optional_keys__


def check(call: str, options: Mapping[str, object], takes: frozenset[str]) -> None:
    """Refuses a keyword that the call does not take, and a range that would do nothing."""
    for name in options.keys() - takes:
        near = difflib.get_close_matches(name, sorted(takes), 1, 0.75)
        hint = f"did you mean `{near[0]}`?" if near else f"a parameter or a knob is given as set={{{name!r}: ...}}"
        hint = "points are worked out on the CPU" if name in RenderOptions.__optional_keys__ else hint
        hint = "map= picks one for render, sample or array, and maps= some for points" if name[:3] == "map" else hint
        raise TypeError(f"{call} takes no `{name}`: {hint}")
    if call != "export" and options.get("range") is not None and options.get("colormap") is None:
        raise ValueError("an array holds values as they are computed: a range is for a colormap, or for export")


def text(name: str, value: object) -> str:
    """Writes an option's value as the command line has it."""
    value = plain(value)
    if isinstance(value, str):
        return value
    if name == "seed" and isinstance(value, int) and 2**63 <= value < 2**64:
        # Such as a point's id. It is the same 64 bits.
        value -= 2**64
    if isinstance(value, int | float):
        return literal(value)
    if isinstance(value, Mapping) and name == "range":
        return ";".join(f"{of}={text('', ends)}" for of, ends in value.items())
    if not isinstance(value, list | tuple) or any(isinstance(item, list | tuple) for item in value):
        raise TypeError(f"{name} takes a number, a bool, a str or one flat tuple of them, not {value!r:.60}")
    parts = [text(name, item) for item in value]
    if name == "crop":
        return ",".join([*parts[: len(parts) // 2], "x".join(parts[len(parts) // 2 :])])
    return ("x" if name in ("size", "split", "sheet") else ",").join(parts)


def settings(given: object) -> list[tuple[str, str]]:
    """Writes a dict as `--set` takes it. None removes a node's key."""
    if not isinstance(given, Mapping):
        raise TypeError(f"set takes a dict, as in set={{'octaves': 6}}, not {type(given).__name__}")
    values = {name: "-" if value is None else plain(value) for name, value in given.items()}
    return [(name, value if isinstance(value, str) else literal(value)) for name, value in values.items()]


def request(recipe: _native.Recipe, options: Mapping[str, Any], shown: str | None = None) -> _native.Request:
    """Makes the request of all the options but those of the machine."""
    if not isinstance(shown, str | None):
        raise TypeError(f"a map is one name, not {shown!r:.60}")
    given = {name: value for name, value in {**options, "map": shown}.items() if value is not None}
    texts = [(name, text(name, value)) for name, value in given.items() if name not in _NOT_TEXT]
    return _native.Request(recipe, settings(given.get("set", {})), texts)


_NOT_TEXT = ("set", "backend", "adapter", "threads")


def thread_count(threads: int) -> int:
    if not 1 <= operator.index(threads) <= 1024:
        raise ValueError(f"threads must be from 1 to 1024, not {threads}")
    return threads


def machine(options: Mapping[str, Any]) -> Machine:
    adapter, threads = options.get("adapter"), options.get("threads")
    backend = options.get("backend") or ("cpu" if adapter is None else "gpu")
    return backend, adapter, None if threads is None else thread_count(threads)


def warn(notes: Iterable[str]) -> None:
    """Call it from the function that the user called."""
    for note in dict.fromkeys(notes):
        warnings.warn(note, NoteWarning, stacklevel=3)


def with_channels(shape: Sequence[int], channels: int) -> tuple[int, ...]:
    return (*shape, channels) if channels > 1 else tuple(shape)


def check_fits(grid: Sequence[int]) -> None:
    if (pixels := math.prod(grid)) > 2**32:
        raise ValueError(f"an image in memory can have at most 2^32 pixels, not {pixels}: take slices of nk.array")


def output(shape: tuple[int, ...], out: Values | None) -> Values:
    """Checks the caller's array, or makes one."""
    if out is None:
        return np.empty(shape, np.float32)
    if not isinstance(out, np.ndarray) or out.dtype != np.float32:
        raise TypeError(f"out must be a NumPy array of float32, not {getattr(out, 'dtype', type(out).__name__)}")
    if out.shape != shape:
        raise ValueError(f"out must have the shape {shape}, not {out.shape}")
    return out
