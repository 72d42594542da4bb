"""Counting, flattening, joining, records and missing values."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from numpy.typing import DTypeLike

from . import _core, _host
from ._array import ArrayLike, Operand, as_handle, handles, operand, operands, wrap

Columns = Mapping[str, ArrayLike] | Iterable[ArrayLike]


def split_columns(arrays: Columns) -> tuple[list[Operand], list[str] | None]:
    """The operands of a dict or sequence of arrays, and their names if they have any."""
    if isinstance(arrays, Mapping):
        return operands(arrays.values()), list(arrays)
    return operands(arrays), None


def num(array: ArrayLike, axis: int = 1) -> Any:
    """The length of each list at `axis`; at axis 0, a lazy value."""
    return wrap(_core.num(as_handle(array), axis))


def local_index(array: ArrayLike, axis: int = -1) -> Any:
    """Each item's position in its list at `axis`."""
    return wrap(_core.local_index(as_handle(array), axis))


def flatten(array: ArrayLike, axis: int | None = 1) -> Any:
    """Joins the lists at `axis` that share a parent, and drops those that are missing.

    Axis 0 only drops missing items, and None gives every number that is not missing.
    """
    return wrap(_core.flatten(as_handle(array), axis))


def concatenate(arrays: Iterable[ArrayLike], axis: int = 0) -> Any:
    """Joins arrays end to end at `axis`."""
    return wrap(_core.concatenate(handles(arrays), axis))


def firsts(array: ArrayLike, axis: int = 1) -> Any:
    """The first item of each list at `axis`, or None where the list is empty."""
    return wrap(_core.firsts(as_handle(array), axis))


def drop_none(array: ArrayLike, axis: int | None = None) -> Any:
    """Removes the missing items at `axis`, or at every axis."""
    return wrap(_core.drop_none(as_handle(array), axis))


def where(condition: ArrayLike, x: ArrayLike, y: ArrayLike) -> Any:
    """Takes `x` where `condition` holds and `y` elsewhere, broadcasting all three."""
    return wrap(_core.where(*operands((condition, x, y))))


def values_astype(array: ArrayLike, to: DTypeLike) -> Any:
    """Converts every number to a dtype."""
    return wrap(_core.values_astype(as_handle(array), _host.dtype_name(to)))


def zip(
    arrays: Columns,
    depth_limit: int | None = None,
    *,
    with_name: str | None = None,
    right_broadcast: bool = False,
    optiontype_outside_record: bool = False,
) -> Any:
    """Broadcasts arrays together, and makes records (of a dict) or tuples of them.

    Args:
        arrays: The fields.
        depth_limit: Makes the records at this depth at most; 1 is the outer dimension.
        with_name: The records' name, which their type shows.
        right_broadcast: Aligns regular dimensions from the innermost, as NumPy does.
        optiontype_outside_record: Makes a record missing where one of its fields is.
    """
    values, names = split_columns(arrays)
    options = (with_name or "", right_broadcast, optiontype_outside_record)
    return wrap(_core.zip(values, names, depth_limit, *options))


def unzip(array: ArrayLike) -> tuple[Any, ...]:
    """One array for each field; an array without records gives itself."""
    return tuple(map(wrap, _core.unzip(as_handle(array))))


def with_field(array: ArrayLike, what: ArrayLike, where: str | Sequence[str] | None = None) -> Any:
    """Adds or replaces a field: by name, by a path of names, or as a tuple's next slot."""
    base = as_handle(array)
    path = [where] if isinstance(where, str) else list(where or ())
    return wrap(_core.with_field(base, operand(what, base), path))
