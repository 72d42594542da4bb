"""Where Awkward Array's reducers need more than serrate's: overloads for records, and NaN."""

import math
from collections.abc import Callable
from typing import Any

import awkward as ak
import numpy as np

import serrate

from .. import _core
from .._array import wrap
from .._fallbacks import lack
from . import internals, types
from .array import Accelerated, Context, find_behavior


def reduce_records(
    name: str, handle: _core.Handle, options: dict[str, Any], context: Context
) -> Any:
    """Gives the innermost lists of records to their behaviour's overload."""
    overload = find_behavior(context.behavior, (getattr(ak, name), _core.record_name(handle)))
    ndim = handle.ndim()
    is_positional = name.startswith("arg")
    if overload is None or is_positional or ndim < 2 or options["axis"] not in {-1, ndim - 1}:
        raise lack(f"{name} of records, except by an overload and along their own lists")
    if types.leaf_of(handle)[1]:
        handle = _core.drop_none(handle, ndim - 1)
    frame, (lists,) = _core.separate([handle], ndim - 2)
    arguments = (context.wrap(lists), options["mask_identity"])
    if internals.needs_only_outline(overload):
        result = context.handle(Accelerated._outlining(overload, *arguments))
    else:
        result = context.handle(overload(*arguments))
    if _core.type_in_full(result, False)[3][0][0] == "option":
        if not options["mask_identity"]:
            raise lack("an overload that gives missing values without mask_identity")
    elif options["mask_identity"]:
        result = _core.mask(result, _core.ufunc("greater", (_core.num(lists, 1), 0)), True)
    if options["keepdims"]:
        result = result.slice((slice(None), None))
    return context.wrap(_core.rejoin(frame, result))


def skipping_nan(name: str) -> Callable[..., Any]:
    """Awkward Array's ``min``, ``max``, ``argmin`` or ``argmax``.

    No NaN wins a comparison, except in some releases for a whole array. A position is that of a NaN
    only if it is the first value.
    """
    reducer: Callable[..., Any] = getattr(serrate, name)
    worst = math.inf if name.endswith("min") else -math.inf

    nan_wins_whole = math.isnan(getattr(ak, name)(np.array([0.0, math.nan])))

    def reduce(array: Any, axis: int | None = None, **options: Any) -> Any:
        leaf, is_optional = types.leaf_of(array._handle)
        is_whole = axis is None or array.ndim <= 1
        if not leaf.startswith("float") or (is_whole and nan_wins_whole):
            return reducer(array, axis, **options)
        number = np.dtype(leaf).type
        is_nan = np.isnan(array)
        if not name.startswith("arg"):
            return reducer(serrate.where(is_nan, number(worst), array), axis, **options)
        if (array.ndim == 1 or axis in {-1, array.ndim - 1}) and not is_optional:
            is_first = wrap(_core.local_index(array._handle, -1)) == 0
            instead = serrate.where(is_first, number(-worst), number(worst))
            return reducer(serrate.where(is_nan, instead, array), axis, **options)
        first = reducer(serrate.zeros_like(array), axis, **options)
        best = reducer(serrate.where(is_nan, number(worst), array), axis, **options)
        return serrate.where(reducer(array, axis, **options) == first, first, best)

    return reduce


_largest, _smallest = skipping_nan("max"), skipping_nan("min")


def ptp(array: Any, axis: int | None = None, **options: Any) -> Any:
    """Awkward Array's, which is the difference of its ``max`` and its ``min``."""
    plain = serrate.ptp(array, axis, **options)
    if not types.leaf_of(array._handle)[0].startswith("float"):
        return plain
    spread = _largest(array, axis, **options) - _smallest(array, axis, **options)
    return serrate.where(np.isnan(plain), spread, plain)
