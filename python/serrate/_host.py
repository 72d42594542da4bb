"""Turns the host's own data into handles. Each is copied, and is on the CPU."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from . import _core, errors


def dtype_name(dtype: DTypeLike) -> str:
    """NumPy's name for a dtype, which the core refuses if it lacks that type."""
    return np.dtype(dtype).name


def from_ndarray(array: NDArray[Any]) -> _core.Handle:
    """An array with regular dimensions."""
    native = np.ascontiguousarray(array, dtype=array.dtype.newbyteorder("="))
    raw = native.reshape(-1).view(np.uint8)
    return _core.from_dense(raw, dtype_name(array.dtype), array.shape)


def _simplify(value: Any) -> Any:
    if hasattr(value, "tolist") and not isinstance(value, np.datetime64 | np.timedelta64):
        plain = value.tolist()
        if type(plain) is not type(value):
            return plain
    elif isinstance(value, Mapping):
        return dict(value)
    elif isinstance(value, Iterable):
        return list(value)
    raise errors.TypeError(f"an array cannot hold a {type(value).__name__}")


def from_objects(items: Iterable[Any]) -> _core.Handle:
    """An array of nested lists, dicts, tuples, strings, numbers and None."""
    return _core.from_iter(items, _simplify)


def from_host(data: Any) -> _core.Handle:
    """A NumPy array, an iterable, or a single value."""
    if isinstance(data, np.ndarray | np.number | np.bool_):
        return from_ndarray(np.asarray(data))
    if isinstance(data, str | bytes | Mapping) or not isinstance(data, Iterable):
        return from_objects([data]).slice((0,))
    return from_objects(data)
