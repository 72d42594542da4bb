"""Turns the arguments of an operation into what the core takes, on the device of the others."""

import operator
from collections.abc import Iterable, KeysView, Mapping
from typing import Any, TypeAlias

import numpy as np

from . import _core, _elements, _host, errors
from ._options import ACCELERATE
from ._types import item_of

#: An array of serrate's, or anything that can be made into one.
ArrayLike: TypeAlias = Any

#: What the core takes where a number may stand for an array.
Operand: TypeAlias = _core.Handle | _core.Scalar | float

_WEAK = frozenset({bool, int, float})
_PLAIN_INDEXES = frozenset({str, int, slice, type(None), type(...)})


class HasHandle:
    """An array, record or single value of serrate's."""

    __slots__ = ()
    _handle: _core.Handle
    #: Whether a list of such objects is stacked on their device.
    _is_stackable = True


def _can_be_stacked(item: Any) -> bool:
    return isinstance(item, HasHandle) and type(item)._is_stackable


def as_handle(data: ArrayLike, beside: _core.Handle | None = None) -> _core.Handle:
    """The handle of an array. The host's own data goes to the device of `beside`."""
    if isinstance(data, HasHandle):
        return data._handle
    if isinstance(data, list) and data and all(map(_can_be_stacked, data)):
        return _core.stack([item._handle for item in data])
    handle = _host.from_host(data)
    if beside is None or beside.device() == "cpu":
        return handle
    return handle.to_backend(beside.device())


def operand(data: ArrayLike, beside: _core.Handle | None) -> Operand:
    """As `as_handle`, except that a number stays on the host."""
    if isinstance(data, HasHandle):
        return data._handle
    if type(data) in _WEAK:
        weak: float = data
        return weak
    if isinstance(data, np.number | np.bool_) and _elements.is_plain(data.dtype):
        return _core.Scalar(data.dtype.name, data.item())
    encoded = _elements.encode(data)
    if type(data) is complex:
        encoded = _elements.weak_complex(data, item_of(beside.type()).primitive if beside else "")
    if encoded is not None:
        return _core.from_value(encoded, beside.device() if beside else "cpu")
    return as_handle(data, beside)


def first_handle(values: Iterable[ArrayLike]) -> _core.Handle | None:
    """The handle beside which the host's data among one operation's arguments goes."""
    return next((value._handle for value in values if isinstance(value, HasHandle)), None)


def handles(values: Iterable[ArrayLike]) -> list[_core.Handle]:
    """`as_handle` for the arguments of one operation."""
    values = list(values)
    beside = first_handle(values)
    return [as_handle(value, beside) for value in values]


def weighted_handles(
    values: list[ArrayLike], weights: ArrayLike | None
) -> tuple[list[_core.Handle], _core.Handle | None]:
    """`handles` for some arguments and their weights, if they have any."""
    if weights is None:
        return handles(values), None
    *columns, last = handles([*values, weights])
    return columns, last


def operands(values: Iterable[ArrayLike]) -> list[Operand]:
    """`operand` for the arguments of one operation."""
    values = list(values)
    beside = first_handle(values)
    return [operand(value, beside) for value in values]


def names_fields(item: Any) -> bool:
    """Whether an index is a lazy string or an array of strings, which must be read to be used."""
    return (
        isinstance(item, HasHandle)
        and item._handle.shared_ndim() < 2
        and item_of(item._handle.type()).kind == "string"
    )


def slice_item(item: Any, beside: _core.Handle) -> Any:
    if type(item) in _PLAIN_INDEXES:
        return item
    if isinstance(item, HasHandle):
        return item._handle
    if isinstance(item, bool | np.bool_ | float | np.floating):
        raise errors.TypeError(f"a {type(item).__name__} cannot be an index")
    if isinstance(item, str | int | np.integer):
        return item
    if isinstance(item, Mapping):
        raise errors.TypeError(
            f"a dict cannot be an index; serrate does not support named axes{ACCELERATE}"
        )
    if isinstance(item, KeysView) or (isinstance(item, np.ndarray) and item.dtype.kind == "U"):
        item = [*item]
    if isinstance(item, list | tuple) and item and all(isinstance(x, str) for x in item):
        return list(item)
    if hasattr(item, "__index__") and not isinstance(item, Iterable):
        return operator.index(item)
    return as_handle(item, beside)
