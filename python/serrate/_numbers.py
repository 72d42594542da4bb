"""Functions of each number that are not ufuncs."""

from typing import Any

import numpy as np

from . import _core
from ._array import ArrayLike, as_handle, wrap
from ._options import only_defaults


def clip(array: ArrayLike, a_min: ArrayLike = None, a_max: ArrayLike = None) -> Any:
    """Raises the numbers to `a_min` and lowers them to `a_max`; None is no bound."""
    x = wrap(as_handle(array))
    x = x if a_min is None else np.maximum(x, a_min)
    return x if a_max is None else np.minimum(x, a_max)


def round(array: ArrayLike, decimals: int = 0, **options: Any) -> Any:
    """Rounds to that many decimal places, and halves to even, as NumPy does."""
    only_defaults(options, out=None)
    return wrap(_core.round(as_handle(array), decimals))
