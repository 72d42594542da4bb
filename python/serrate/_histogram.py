"""Histograms, filled on the device."""

import operator
from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np

from . import _core, errors
from ._array import ArrayLike, weighted_handles, wrap
from ._results import mark_as_edges

Limits: TypeAlias = tuple[float, float]


def _is_count(bins: int | ArrayLike) -> bool:
    return not isinstance(bins, list | tuple) and np.ndim(bins) == 0


def _axis(bins: int | ArrayLike, limits: Limits | None) -> tuple[int, Limits | None, Any]:
    if isinstance(bins, str):
        raise errors.NotImplementedError(f"serrate does not support bins={bins!r}")
    if _is_count(bins):
        if limits is None:
            return operator.index(bins), None, None
        low, high = limits
        return operator.index(bins), (float(low), float(high)), None
    edges = np.asarray(bins, dtype=float)
    if edges.ndim != 1:
        raise errors.ValueError("the bins' edges must have one dimension")
    return 0, None, edges.tolist()


def _as_given(edges: _core.Handle, bins: int | ArrayLike) -> Any:
    """The edges, which keep their dtype if they were given."""
    if not _is_count(bins):
        edges = _core.values_astype(edges, np.asarray(bins).dtype.name)
    return mark_as_edges(wrap(edges))


def _widths(edges: Any) -> Any:
    return edges[1:] - edges[:-1]


def histogram(
    x: ArrayLike,
    bins: int | ArrayLike = 10,
    range: Limits | None = None,
    weights: ArrayLike | None = None,
    density: bool = False,
) -> tuple[Any, Any]:
    """NumPy's histogram of every number in `x`, as arrays of counts and edges.

    Args:
        x: Numbers at any depth. Missing values and NaN are left out.
        bins: The number of equal bins, or their ascending edges.
        range: The outer edges of equal bins; by default the extremes of `x`.
        weights: Broadcast against `x`.
        density: Whether to scale the counts so that their integral is 1.
    """
    (values,), amounts = weighted_handles([x], weights)
    counts, edges = _core.histogram(values, _axis(bins, range), amounts)
    heights, bounds = wrap(counts), _as_given(edges, bins)
    if density:
        heights = heights / _widths(bounds) / np.sum(heights)
    return heights, bounds


def histogram2d(
    x: ArrayLike,
    y: ArrayLike,
    bins: ArrayLike = 10,
    range: Sequence[Limits | None] | None = None,
    weights: ArrayLike | None = None,
    density: bool = False,
) -> tuple[Any, Any, Any]:
    """NumPy's histogram of the pairs of `x` and `y`, as counts and the edges of each.

    Args:
        x: Numbers at any depth, which choose the row.
        y: Broadcast with `x`. A pair with a missing value or NaN is left out.
        bins: As for `histogram`: one for both, or a pair with one for each.
        range: As for `histogram`: a pair with one for each.
        weights: Broadcast against `x` and `y`.
        density: Whether to scale the counts so that their integral is 1.
    """
    x_bins, y_bins = (bins, bins) if _is_count(bins) or len(bins) != 2 else bins
    x_range, y_range = (None, None) if range is None else range
    (first, second), amounts = weighted_handles([x, y], weights)
    axes = (_axis(x_bins, x_range), _axis(y_bins, y_range))
    counts, x_edges, y_edges = _core.histogram2d(first, second, *axes, amounts)
    heights, rows, columns = wrap(counts), _as_given(x_edges, x_bins), _as_given(y_edges, y_bins)
    if density:
        heights = heights / _widths(rows)[:, np.newaxis] / _widths(columns) / np.sum(heights)
    return heights, rows, columns
