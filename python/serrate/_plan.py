"""Recording a function once to run it many times, and seeing what it becomes on a device."""

import functools
import gc
import types
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from . import _core, errors
from ._array import Lazy, handles, wrap
from ._results import is_edges, mark_as_edges
from ._trees import Tree, take_apart

_CODE = (type, types.ModuleType, types.FunctionType, types.BuiltinFunctionType, types.FrameType)


def _is_lazy(value: Any) -> bool:
    return isinstance(value, Lazy)


def _holds_arrays(holder: Any) -> bool:
    """Whether an array can be reached from an object, other than through code."""
    waiting, seen = [holder], set()
    while waiting:
        value = waiting.pop()
        if isinstance(value, Lazy | np.ndarray):
            return True
        if id(value) not in seen and not isinstance(value, _CODE):
            seen.add(id(value))
            waiting.extend(gc.get_referents(value))
    return False


def _is_array(value: Any) -> bool:
    if isinstance(value, Lazy | np.ndarray):
        return True
    if not isinstance(value, Mapping | tuple | list) and _holds_arrays(value):
        raise errors.TypeError(
            f"a replay would not see a change to the arrays in a {type(value).__name__}; "
            "pass them as arguments, alone or in a dict"
        )
    return False


def plan(function: Callable[..., Any]) -> Callable[..., Any]:
    """Runs a function of arrays once for each combination of types, and after that replays it.

    Arguments and results may be in dicts, tuples and lists. A type includes the outer length
    and regular sizes, but not the lengths of jagged lists. Arguments that are no arrays must be
    hashable, and each new value of one is captured afresh. Whatever else the function uses is
    taken to be constant. Nothing waits.

    An error in the data names the line inside the function, and fails all the results of that
    replay.

    Raises:
        TypeError: The function reads something that depends on its arguments.
    """

    @functools.lru_cache(maxsize=16)
    def captures_for(_plain: Tree) -> _core.Plan:
        return _core.Plan()

    @functools.wraps(function)
    def planned(*args: Any, **kwargs: Any) -> Any:
        arrays: list[Any] = []
        tree = take_apart((args, kwargs), _is_array, arrays)
        try:
            captures = captures_for(tree)
        except TypeError as error:
            raise errors.TypeError(f"a plan takes arrays and hashable values ({error})") from None

        def capture(stand_ins: list[_core.Handle]) -> tuple[list[_core.Handle], Any]:
            positional, named = tree.build(map(wrap, stand_ins))
            results: list[Lazy] = []
            containers = take_apart(function(*positional, **named), _is_lazy, results)
            return [result._handle for result in results], (containers, [*map(is_edges, results)])

        results, (containers, edges) = captures.run(capture, handles(arrays))
        pairs = zip(map(wrap, results), edges, strict=True)
        return containers.build(mark_as_edges(x) if marked else x for x, marked in pairs)

    return planned


def explain(*values: Any) -> str:
    """Computes the arrays together, and prints which operations went into which launch.

    They may be in dicts, tuples and lists. What is already in memory needs no launch. This is a
    read. It also returns the text.
    """
    arrays: list[Lazy] = []
    take_apart(values, _is_lazy, arrays)
    account = _Printed(_core.explain([array._handle for array in arrays]))
    print(account, end="")
    return account


class _Printed(str):
    """Text that an interactive session does not show for a second time."""

    __slots__ = ()

    def __repr__(self) -> str:
        return ""
