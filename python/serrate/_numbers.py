"""Functions of each number that are spelled with ufuncs."""

from typing import Any

import numpy as np

from . import errors
from ._array import ArrayLike, as_handle, wrap
from ._missing import mask
from ._options import only_defaults
from ._types import describe


def clip(array: ArrayLike, a_min: ArrayLike = None, a_max: ArrayLike = None) -> Any:
    """Raises the numbers to `a_min` and lowers them to `a_max`; None is no bound."""
    x = wrap(as_handle(array))
    x = x if a_min is None else np.maximum(x, a_min)
    return x if a_max is None else np.minimum(x, a_max)


def round(array: ArrayLike, decimals: int = 0, **options: Any) -> Any:
    """Rounds to that many decimal places, and halves to even, as NumPy does."""
    only_defaults(options, out=None)
    handle = as_handle(array)
    x, item = wrap(handle), describe(handle.type())
    while item.kind in {"list", "regular", "option"}:
        item = item.content
    scale = 10.0 ** abs(decimals)
    if item.kind != "number" or item.text.startswith("float"):
        return np.rint(x * scale) / scale if decimals >= 0 else np.rint(x / scale) * scale
    if decimals < 0:
        raise errors.NotImplementedError(f"serrate cannot round {item} to negative decimals")
    return x


def nan_to_none(array: ArrayLike, **options: Any) -> Any:
    """Replaces each NaN with a missing value."""
    only_defaults(options)
    x = wrap(as_handle(array))
    return mask(x, np.isnan(x), valid_when=False)
