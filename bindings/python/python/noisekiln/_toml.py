"""Python's values as TOML."""

import json
import os
from collections.abc import Mapping

import numpy as np

_MAX_DEPTH = 32
_TABLES = ("view", "params", "nodes", "maps", "layout", "files")


def plain(value: object) -> object:
    """Turns NumPy's numbers and arrays into Python's, and a path into text."""
    if isinstance(value, np.generic | np.ndarray):
        return value.tolist()
    return os.fspath(value) if isinstance(value, os.PathLike) else value


def literal(value: object, depth: int = 0) -> str:
    """Writes a value on one line."""
    value = plain(value)
    if depth > _MAX_DEPTH:
        raise ValueError(f"lists and dicts can be at most {_MAX_DEPTH} deep")
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, int | float):
        return repr(value)
    if isinstance(value, str):
        # JSON's escapes are all TOML's, but it leaves this one control character bare.
        return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")
    if isinstance(value, list | tuple):
        return f"[{', '.join(literal(item, depth + 1) for item in value)}]"
    if isinstance(value, Mapping):
        return f"{{ {', '.join(_pairs(value, depth + 1))} }}"
    raise TypeError(f"a recipe's value is a number, a bool, a str, a list or a dict, not {type(value).__name__}")


def _key(name: object) -> str:
    if not isinstance(name, str):
        raise TypeError(f"a name must be a str, not {type(name).__name__}")
    return name if name.isascii() and name.isidentifier() else literal(name)


def _pairs(table: Mapping[str, object], depth: int = 0) -> list[str]:
    return [f"{_key(name)} = {literal(value, depth)}" for name, value in table.items() if value is not None]


def document(recipe: Mapping[str, object]) -> str:
    """Writes a recipe as a person would, with a table for each node."""
    tables = {name: table for name, table in recipe.items() if name in _TABLES and isinstance(table, Mapping)}
    lines = _pairs({"version": 2, **{name: value for name, value in recipe.items() if name not in tables}})
    for name, table in tables.items():
        if name == "nodes" and all(isinstance(keys, Mapping) for keys in table.values()):
            for node, keys in table.items():
                lines += ["", f"[nodes.{_key(node)}]", *_pairs(keys)]
        elif table:
            lines += ["", f"[{name}]", *_pairs(table)]
    return "\n".join([*lines, ""])
