"""Between the parts of a `Hist` and the histograms of `hist` and `boost_histogram`."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _exact
from ._fallbacks import lack
from ._hist_axis import HistAxis

#: For each storage of `boost_histogram`, ours, and the member of a view for each of our fields.
_STORAGES: dict[str, tuple[str, dict[str, str | None]]] = {
    **dict.fromkeys(("Double", "Int64", "AtomicInt64", "Unlimited"), ("counts", {"sum": None})),
    "Weight": ("weights", {"sum": "value", "sum2": "variance"}),
    "Mean": (
        "means",
        {"sum2": "count", "sum": "count", "mean": "value", "deviation2": "_sum_of_deltas_squared"},
    ),
    "WeightedMean": (
        "means",
        {
            "sum": "sum_of_weights",
            "sum2": "sum_of_weights_squared",
            "mean": "value",
            "deviation2": "_sum_of_weighted_deltas_squared",
        },
    ),
}
_FIELDS = ("sum", "sum2", "mean", "deviation2")


def _storage_of(histogram: Any) -> tuple[str, dict[str, str | None]]:
    name = histogram.storage_type.__name__
    if name not in _STORAGES:
        raise lack(f"the storage {name}")
    return _STORAGES[name]


def axis_of(axis: Any, *, is_filled: bool = True) -> HistAxis:
    """The axis that gives every value the same bin, or if it is not filled, has the same bins."""
    import boost_histogram as bh

    traits = axis.traits
    titles = {key: str(vars(axis).get(key) or "") for key in ("name", "label")}
    if isinstance(axis, bh.axis.StrCategory | bh.axis.IntCategory):
        is_text = isinstance(axis, bh.axis.StrCategory)
        make = HistAxis.string_categories if is_text else HistAxis.integer_categories
        return make(axis, grows=traits.growth, overflow=traits.overflow, **titles)
    if isinstance(axis, bh.axis.Boolean):
        return HistAxis.boolean(**titles)
    if traits.growth:
        raise lack("an axis of numbers that grows")
    options = {"underflow": traits.underflow, "overflow": traits.overflow, **titles}
    edges = axis.edges
    if traits.circular or getattr(axis, "transform", None) is not None:
        if is_filled:
            raise lack("an axis that is circular or has a transform")
        return HistAxis.variable(np.sort(edges), **options)
    if isinstance(axis, bh.axis.Integer):
        return HistAxis.integer(int(edges[0]), int(edges[-1]), **options)
    if isinstance(axis, bh.axis.Regular):
        return HistAxis.regular(axis.size, edges[0], edges[-1], **options)
    return HistAxis.variable(edges, **options)


def outline_of(histogram: Any, *, is_filled: bool = True) -> tuple[list[HistAxis], str]:
    """A histogram's axes and storage."""
    return [axis_of(axis, is_filled=is_filled) for axis in histogram.axes], _storage_of(histogram)[
        0
    ]


def _require_exact(view: NDArray[Any], counts: NDArray[Any]) -> None:
    if view.dtype.kind in "iu" and np.any((counts >= _exact.LIMIT) | (counts <= -_exact.LIMIT)):
        raise _exact.inexact("a count of this histogram")


def contents_of(histogram: Any) -> dict[str, NDArray[np.float64]]:
    """The columns of `Hist.contents`."""
    view, members = np.asarray(histogram.view(flow=True)), _storage_of(histogram)[1]
    _require_exact(view, view)
    return {
        field: np.asarray(view[members[field] or ...], np.float64).reshape(-1)
        for field in _FIELDS
        if field in members
    }


def write_contents(histogram: Any, contents: NDArray[Any]) -> None:
    """Writes `Hist.contents`, as a structured array, into a histogram of the same axes."""
    view = np.asarray(histogram.view(flow=True))
    _require_exact(view, contents["sum"])
    for field, member in _storage_of(histogram)[1].items():
        view[member or ...] = contents[field].reshape(view.shape)


def _make_axis(axis: HistAxis) -> Any:
    import hist

    titles = {"name": axis.name, "label": axis.label}
    options = {"underflow": axis.underflow, "overflow": axis.overflow, **titles}
    if axis.kind == "regular":
        return hist.axis.Regular(axis.count, *axis.edges, **options)
    if axis.kind == "variable":
        return hist.axis.Variable(axis.edges, **options)
    if axis.kind == "integer":
        return hist.axis.Integer(*map(int, axis.edges), **options)
    if axis.kind == "boolean":
        return hist.axis.Boolean(**titles)
    kind = hist.axis.StrCategory if axis.kind == "strings" else hist.axis.IntCategory
    overflow = axis.overflow or axis.grows
    return kind(list(axis.categories), growth=axis.grows, overflow=overflow, **titles)


def make(axes: Sequence[HistAxis], storage: str, contents: Any, is_weighted: bool) -> Any:
    """A `hist.Hist` of these parts."""
    import hist

    means = "WeightedMean" if is_weighted else "Mean"
    name = {"counts": "Double", "weights": "Weight", "means": means}[storage]
    result = hist.Hist(*map(_make_axis, axes), storage=getattr(hist.storage, name)())
    write_contents(result, contents.to_numpy())
    if storage == "counts" and is_weighted:
        result *= 1  # Once scaled, a Hist no longer takes its counts for their variances.
    return result
