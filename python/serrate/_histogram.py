"""Histograms, filled on the device."""

import operator
from typing import Any

import numpy as np

from . import _core
from ._array import ArrayLike, handles, wrap


def histogram(
    x: ArrayLike,
    bins: int | ArrayLike = 10,
    range: tuple[float, float] | None = None,
    weights: ArrayLike | None = None,
) -> tuple[Any, Any]:
    """NumPy's histogram of every number in `x`, as arrays of counts and edges.

    Args:
        x: Numbers at any depth. Missing values and NaN are left out.
        bins: The number of equal bins, or their ascending edges.
        range: The outer edges of equal bins; by default the extremes of `x`.
        weights: Broadcast against `x`.
    """
    values, *amounts = handles([x] if weights is None else [x, weights])
    edges = np.asarray(bins, dtype=float).tolist() if np.ndim(bins) else None
    count = operator.index(bins) if edges is None else 0
    limits = None if range is None else (float(range[0]), float(range[1]))
    result = _core.histogram(values, count, limits, edges, next(iter(amounts), None))
    return wrap(result[0]), wrap(result[1])
