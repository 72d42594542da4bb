"""The axes of a `Hist`."""

from __future__ import annotations

import dataclasses
import operator
from collections.abc import Iterable
from typing import Any

from . import _exact, errors

_KINDS = ("regular", "variable", "integer", "boolean", "integers", "strings")
_INT32 = range(-(2**31), 2**31)


@dataclasses.dataclass(frozen=True)
class HistAxis:
    """One axis of a `Hist`, with the rules of the `hist` package. A static method makes one.

    Each takes the keywords `name` and `label`, and those of `underflow` and `overflow` that apply.

    Attributes:
        kind: "regular", "variable", "integer", "boolean", or for categories "integers" or
            "strings".
        count: The bins of a regular or integer axis.
        edges: The two ends of such an axis, or all the edges of a variable one.
        categories: Those of the last two kinds.
        underflow: Whether there is a bin for what is below the others.
        overflow: Whether there is one for what is above them, for NaN, and for other categories.
        grows: Whether another value becomes a new category.
        name: The keyword by which `Hist.fill` takes its values.
        label: For plots.
    """

    kind: str
    count: int = 0
    edges: tuple[float, ...] = ()
    categories: tuple[Any, ...] = ()
    underflow: bool = True
    overflow: bool = True
    grows: bool = False
    name: str = ""
    label: str = ""

    @staticmethod
    def regular(bins: int, low: float, high: float, **options: Any) -> HistAxis:
        """Equal bins."""
        return HistAxis("regular", operator.index(bins), (_edge(low), _edge(high)), **options)

    @staticmethod
    def variable(edges: Iterable[float], **options: Any) -> HistAxis:
        """Bins between ascending edges."""
        return HistAxis("variable", edges=tuple(map(_edge, edges)), **options)

    @staticmethod
    def integer(start: int, stop: int, **options: Any) -> HistAxis:
        """A bin for each integer from `start` up to `stop`."""
        start, stop = operator.index(start), operator.index(stop)
        if start not in _INT32 or stop not in _INT32:
            raise errors.OverflowError("the ends of an integer axis must fit in 32 bits")
        return HistAxis("integer", stop - start, (float(start), float(stop)), **options)

    @staticmethod
    def boolean(**options: Any) -> HistAxis:
        """A bin for False, and one for True."""
        return HistAxis("boolean", underflow=False, overflow=False, **options)

    @staticmethod
    def integer_categories(
        categories: Iterable[int] = (), *, grows: bool = False, **options: Any
    ) -> HistAxis:
        """A bin for each of these integers."""
        return _categories("integers", tuple(map(operator.index, categories)), grows, options)

    @staticmethod
    def string_categories(
        categories: Iterable[str] = (), *, grows: bool = False, **options: Any
    ) -> HistAxis:
        """A bin for each of these strings."""
        names = tuple(categories)
        if not all(isinstance(name, str) for name in names):
            raise errors.TypeError("the categories must be strings")
        return _categories("strings", names, grows, options)


def _edge(number: float) -> float:
    return _exact.real(number, "the edge")


def _categories(
    kind: str, items: tuple[Any, ...], grows: bool, options: dict[str, Any]
) -> HistAxis:
    flow: dict[str, Any] = {"underflow": False, "overflow": not grows}
    return HistAxis(kind, categories=items, grows=grows, **(flow | options))


def to_parts(axis: HistAxis) -> tuple[Any, ...]:
    """The axis as the core takes it."""
    if not isinstance(axis, HistAxis) or axis.kind not in _KINDS:
        raise errors.TypeError(f"an axis must be made by a method of HistAxis, and {axis!r} is not")
    integers, strings = ((), axis.categories) if axis.kind == "strings" else (axis.categories, ())
    flags = map(bool, (axis.underflow, axis.overflow, axis.grows))
    return (_KINDS.index(axis.kind), axis.count, axis.edges, integers, strings, *flags)


def from_parts(parts: tuple[Any, ...], name: str, label: str) -> HistAxis:
    """The inverse of `to_parts`."""
    kind, count, edges, integers, strings, underflow, overflow, grows = parts
    categories = (*integers, *strings)
    return HistAxis(
        _KINDS[kind], count, tuple(edges), categories, underflow, overflow, grows, name, label
    )
