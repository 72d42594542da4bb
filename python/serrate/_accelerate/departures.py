"""The calls that serrate's functions refuse or answer in their own way, and that so fall back.

Each is known from the types of the arguments, before anything runs.
"""

from collections.abc import Callable, Iterator, Mapping
from typing import Any, TypeAlias

import numpy as np

from .. import _core
from .._array import Lazy
from .._fallbacks import lack
from .sources import is_supported_dtype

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
    is_number = isinstance(given.get("fill_value", 0), int | float | np.number | np.bool_ | Lazy)
    return not is_number or bool(_kinds(given["array"]) & {"string", "bytes", "unknown"})


def _chooses_unlike_items(given: Arguments) -> bool:
    condition, choices = given["condition"], given["args"]
    depths = {getattr(choice, "ndim", 0) for choice in choices}
    if any(getattr(choice, "fields", None) for choice in choices):
        return len({_core.record_name(x._handle) for x in choices if isinstance(x, Lazy)}) > 1
    is_deeper = max(depths, default=0) > getattr(condition, "ndim", 0)
    return is_deeper and (len(depths) > 1 or "option" in _kinds(condition))


def _is_outer_axis(given: Arguments) -> bool:
    return given["axis"] in {0, -given["array"].ndim}


#: For each function, what is lacking and the test for it.
_RULES: dict[str, tuple[str, Callable[[Arguments], bool]]] = {
    **dict.fromkeys(("full_like", "ones_like", "zeros_like"), ("of other items", _fills_text)),
    **dict.fromkeys(
        ("argsort", "sort"),
        (
            "across lists that have missing values",
            lambda given: not _is_last_axis(given) and "option" in _kinds(given["array"]),
        ),
    ),
    **dict.fromkeys(
        ("argcartesian", "cartesian"),
        ("with groups at axis 0", lambda given: given["axis"] == 0 and bool(given["nested"])),
    ),
    "firsts": ("at axis 0", _is_outer_axis),
    "ravel": ("of records", lambda given: bool(given["array"].fields)),
    "run_lengths": ("with missing values", lambda given: "option" in _kinds(given["array"])),
    "values_astype": (
        "of items of unknown type",
        lambda given: "unknown" in _kinds(given["array"]),
    ),
    "where": ("of unlike items, or of lists with missing flags", _chooses_unlike_items),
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
