"""Procedural noise, materials and terrain as NumPy arrays.

A source is the name of a field or a bundled recipe, a recipe's file, or a `Recipe`. Keywords are the options of the
`noisekiln` command, and give its values bit for bit.

>>> import noisekiln as nk
>>> nk.render("perlin", size=(1024, 512), scale=4, set={"octaves": 6}).shape
(512, 1024)
"""

import os

from . import _native
from ._array import LazyArray, array
from ._calls import export, points, render, render_maps, sample
from ._options import NoteWarning
from ._recipe import Recipe, RecipeBuilder

__all__ = [
    "LazyArray",
    "NoteWarning",
    "Recipe",
    "RecipeBuilder",
    "array",
    "export",
    "points",
    "render",
    "render_maps",
    "sample",
]
__version__ = _native.VERSION

if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_native.after_fork)
