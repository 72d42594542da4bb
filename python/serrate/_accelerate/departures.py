"""The calls that serrate's functions refuse or answer in their own way, and that so fall back.

Each is known from the types of the arguments, before anything runs.
"""

from collections.abc import Callable, Iterator, Mapping
from typing import Any, TypeAlias

import numpy as np

from .. import _core
from .._array import AsyncValue, Lazy
from .._fallbacks import lack
from .sources import is_supported_dtype
from .types import leaf_of

Arguments: TypeAlias = Mapping[str, Any]


def _kinds(value: Any) -> set[str]:
    """The kinds of all the nodes of an argument's type."""

    def walk(parts: tuple[Any, ...]) -> Iterator[str]:
        yield "tuple" if parts[0] == "record" and parts[4] is None else parts[0]
        for content in parts[3]:
            yield from walk(content)

    return set(walk(_core.type_in_full(value._handle, False))) if isinstance(value, Lazy) else set()


def _is_last_axis(given: Arguments) -> bool:
    return given["axis"] in {-1, given["array"].ndim - 1}


def _fills_text(given: Arguments) -> bool:
    is_number = isinstance(
        given.get("fill_value", 0), int | float | np.number | np.bool_ | AsyncValue
    )
    return not is_number or bool(_kinds(given["array"]) & {"string", "bytes", "unknown"})


def _sorts_otherwise(given: Arguments) -> bool:
    array = given["array"]
    return leaf_of(array._handle)[0] == "record" or (
        not _is_last_axis(given) and "option" in _kinds(array)
    )


def _has_missing_lists(value: Any) -> bool:
    if not isinstance(value, Lazy):
        return False
    parts = _core.type_in_full(value._handle, False)
    while parts[0] in {"list", "regular", "option"}:
        outer, parts = parts[0], parts[3][0]
        if outer == "option" and parts[0] in {"list", "regular"}:
            return True
    return False


def _chooses_otherwise(given: Arguments) -> bool:
    condition, choices = given["condition"], given["args"]
    depths = {getattr(choice, "ndim", 0) for choice in choices}
    names = {_core.record_name(x._handle) for x in choices if isinstance(x, Lazy)}
    is_deeper = max(depths, default=0) > getattr(condition, "ndim", 0)
    if len(names) > 1 or (is_deeper and len(depths) > 1):
        return True
    if (is_deeper or not choices) and "option" in _kinds(condition):
        return True
    return any(map(_has_missing_lists, (condition, *choices)))


def _is_outer_axis(given: Arguments) -> bool:
    return given["axis"] in {0, -given["array"].ndim}


#: For each function, what is lacking and the test for it.
_RULES: dict[str, tuple[str, Callable[[Arguments], bool]]] = {
    **dict.fromkeys(("full_like", "ones_like", "zeros_like"), ("of other items", _fills_text)),
    **dict.fromkeys(
        ("argsort", "sort"), ("of records, or across missing values", _sorts_otherwise)
    ),
    **dict.fromkeys(
        ("argcartesian", "cartesian"),
        ("with groups at axis 0", lambda given: given["axis"] == 0 and bool(given["nested"])),
    ),
    "firsts": ("at axis 0", _is_outer_axis),
    "ravel": ("of records", lambda given: bool(given["array"].fields)),
    "run_lengths": ("with missing values", lambda given: "option" in _kinds(given["array"])),
    "to_regular": ("of strings", lambda given: bool(_kinds(given["array"]) & {"string", "bytes"})),
    "values_astype": (
        "of items of unknown type",
        lambda given: "unknown" in _kinds(given["array"]),
    ),
    "where": ("of unlike items, or with these missing values", _chooses_otherwise),
    "with_field": (
        "of a tuple's slot",
        lambda given: isinstance(given["where"], str) and given["where"].isdigit(),
    ),
    "with_parameter": (
        "that changes the kind of an array",
        lambda given: given["parameter"] in {"__array__", "__list__"},
    ),
}


def require_same_answer(name: str, given: Arguments) -> None:
    """Declares a lack unless serrate's function answers as Awkward Array's does."""
    for dtype in (given.get("dtype"), given.get("to")):
        if dtype is not None and not is_supported_dtype(np.dtype(dtype)):
            raise lack(f"the dtype {np.dtype(dtype).name}")
    if name in _RULES and isinstance(given.get("array"), Lazy | None):
        what, applies = _RULES[name]
        if applies(given):
            raise lack(f"{name} {what}")
