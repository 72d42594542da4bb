"""Reductions, which skip missing values.

With an `axis`, each combines the items of the lists at that depth. Without one, it gives
an AsyncValue. `keepdims` leaves the reduced dimension in place with a size of 1, and
`mask_identity` makes an empty list give None.
"""

from typing import Any

from . import _core
from ._array import ArrayLike, as_handle, operand, wrap


def sum(
    array: ArrayLike,
    axis: int | None = None,
    *,
    keepdims: bool = False,
    mask_identity: bool = False,
) -> Any:
    """The sum. Booleans and integers are summed in 64 bits."""
    return wrap(_core.sum(as_handle(array), axis, keepdims, mask_identity))


def prod(
    array: ArrayLike,
    axis: int | None = None,
    *,
    keepdims: bool = False,
    mask_identity: bool = False,
) -> Any:
    """The product. Booleans and integers are multiplied in 64 bits."""
    return wrap(_core.prod(as_handle(array), axis, keepdims, mask_identity))


def min(
    array: ArrayLike,
    axis: int | None = None,
    *,
    keepdims: bool = False,
    initial: Any = None,
    mask_identity: bool = True,
) -> Any:
    """The smallest number, or NaN if there is one; `initial` joins every list."""
    bound = None if initial is None else operand(initial, None)
    return wrap(_core.min(as_handle(array), axis, keepdims, mask_identity, bound))


def max(
    array: ArrayLike,
    axis: int | None = None,
    *,
    keepdims: bool = False,
    initial: Any = None,
    mask_identity: bool = True,
) -> Any:
    """The largest number, or NaN if there is one; `initial` joins every list."""
    bound = None if initial is None else operand(initial, None)
    return wrap(_core.max(as_handle(array), axis, keepdims, mask_identity, bound))


def argmin(
    array: ArrayLike, axis: int | None = None, *, keepdims: bool = False, mask_identity: bool = True
) -> Any:
    """The position of the first smallest number, or of the first NaN."""
    return wrap(_core.argmin(as_handle(array), axis, keepdims, mask_identity))


def argmax(
    array: ArrayLike, axis: int | None = None, *, keepdims: bool = False, mask_identity: bool = True
) -> Any:
    """The position of the first largest number, or of the first NaN."""
    return wrap(_core.argmax(as_handle(array), axis, keepdims, mask_identity))


def any(
    array: ArrayLike,
    axis: int | None = None,
    *,
    keepdims: bool = False,
    mask_identity: bool = False,
) -> Any:
    """Whether some number is not zero."""
    return wrap(_core.any(as_handle(array), axis, keepdims, mask_identity))


def all(
    array: ArrayLike,
    axis: int | None = None,
    *,
    keepdims: bool = False,
    mask_identity: bool = False,
) -> Any:
    """Whether no number is zero."""
    return wrap(_core.all(as_handle(array), axis, keepdims, mask_identity))


def count(
    array: ArrayLike,
    axis: int | None = None,
    *,
    keepdims: bool = False,
    mask_identity: bool = False,
) -> Any:
    """How many numbers are not missing."""
    return wrap(_core.count(as_handle(array), axis, keepdims, mask_identity))


def count_nonzero(
    array: ArrayLike,
    axis: int | None = None,
    *,
    keepdims: bool = False,
    mask_identity: bool = False,
) -> Any:
    """How many numbers are neither missing nor zero."""
    return wrap(_core.count_nonzero(as_handle(array), axis, keepdims, mask_identity))
