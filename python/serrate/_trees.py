"""Taking the arrays out of nested dicts, tuples and lists, and putting others in their places."""

from __future__ import annotations

import dataclasses
from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np


class Tree(NamedTuple):
    """A container without its leaves. It is hashable if what else it holds is."""

    #: The container's type, None for a leaf, or `object` for a value that is kept as it is.
    kind: Any
    #: A dict's keys or such a value, and then what tells that from equal ones.
    detail: tuple[Any, ...] = ()
    branches: tuple[Tree, ...] = ()

    def constants(self) -> Iterator[Any]:
        """The values that are kept as they are."""
        if self.kind is object:
            yield self.detail[0]
        for branch in self.branches:
            yield from branch.constants()

    def build(self, leaves: Iterator[Any]) -> Any:
        """The same containers around the next of `leaves`."""
        if self.kind is None:
            return next(leaves)
        if self.kind is object:
            return self.detail[0]
        items = [branch.build(leaves) for branch in self.branches]
        if self.kind is dict:
            return dict(zip(self.detail[0], items, strict=True))
        return self.kind(*items) if hasattr(self.kind, "_fields") else self.kind(items)


_LEAF = Tree(None)


def take_apart(value: Any, is_leaf: Callable[[Any], bool], leaves: list[Any]) -> Tree:
    """Appends the leaves of `value` to `leaves`, and gives the rest of it."""
    if is_leaf(value):
        leaves.append(value)
        return _LEAF
    if isinstance(value, Mapping):
        items = tuple(take_apart(item, is_leaf, leaves) for item in value.values())
        return Tree(dict, (keys := tuple(value), _distinction(keys)), items)
    if isinstance(value, tuple | list):
        return Tree(type(value), (), tuple(take_apart(item, is_leaf, leaves) for item in value))
    return Tree(object, (value, _distinction(value)))


def _distinction(value: Any) -> Any:
    """What tells apart equal values that do not compute alike, as 1 and 1.0, or the two zeros."""
    if isinstance(value, float | np.floating):
        return type(value), float(value).hex()
    if isinstance(value, tuple):
        return tuple(map(_distinction, value))
    if dataclasses.is_dataclass(type(value)):
        compared = (field.name for field in dataclasses.fields(value) if field.compare)
        return type(value), *(_distinction(getattr(value, name)) for name in compared)
    return type(value)
