"""All that relies on private members of Awkward Array, vector and coffea.

Nothing here changes what a library does for its own classes. Each use is checked first, so that a
release which has changed a member is refused and gives no wrong value.
"""

from __future__ import annotations

import functools
import importlib
from collections.abc import Callable, Mapping
from typing import Any

import awkward as ak
import numpy as np

from .versions import refuse_release, require_release


def _member(path: str) -> Any:
    module, _, name = path.rpartition(".")
    try:
        return getattr(importlib.import_module(module), name)
    except (ImportError, AttributeError):
        raise refuse_release("awkward", f"has no {path}") from None


require_release("awkward")
Attrs = _member("awkward._attrs.Attrs")
NAMED_AXIS_KEY: str = _member("awkward._namedaxis.NAMED_AXIS_KEY")
find_ufunc = _member("awkward._behavior.find_ufunc")
array_class_of = _member("awkward._behavior.get_array_class")
#: NumPy's functions that Awkward Array turns into its own.
NUMPY_OVERLOADS: Mapping[Any, Any] = _member("awkward._connect.numpy.implemented")
_BACKEND_LOOKUPS = _member("awkward._backends.dispatch._type_to_backend_lookup")
_HOST_BACKEND = ak.Array([]).layout.backend


def _check_awkward() -> None:
    class Probe(ak.Array):  # type: ignore[misc]
        def __awkward_function__(self, *call: Any) -> Any:
            return call

    probe = ak.Array([[1]], behavior={}, attrs={"a": 1})
    if not {"_layout", "_behavior", "_attrs"} <= vars(probe).keys():
        raise refuse_release("awkward", "keeps an array's state in other members")
    probe.__class__ = Probe
    call = ak.num(probe, axis=1)
    if not (type(call) is tuple and len(call) == 4 and call[3] == {"axis": 1}):
        raise refuse_release("awkward", "does not pass its calls to __awkward_function__")


_check_awkward()


def attrs_of(array: Any) -> Mapping[str, Any] | None:
    """An array's attrs. The public property would give it empty ones."""
    attrs = array._attrs
    found: Mapping[str, Any] | None = attrs.to_dict() if type(attrs) is Attrs else attrs
    return found


class AwkwardState(ak.Array):  # type: ignore[misc]
    """Sends the private members through which Awkward Array uses an array to public ones."""

    _numbaview = _cpp_type = None

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        # Before 2.15, every call would otherwise ask for a layout, to learn its backend.
        _BACKEND_LOOKUPS[cls] = lambda _: _HOST_BACKEND

    def _start(self, behavior: Any, attrs: Mapping[str, Any] | None) -> None:
        state = self.__dict__
        state["_behavior"] = behavior
        state["_attrs"] = None if attrs is None else Attrs(attrs)

    @property
    def _layout(self) -> Any:
        return self.layout

    def _repr(self, limit_cols: int) -> str:
        return str(self._on_host()._repr(limit_cols))

    def _update_class(self, restore: Any = None) -> None:
        self._choose_class()

    def _forget_views(self) -> None:
        for name in ("_numbaview", "_cpp_type", "_generator", "_lookup"):
            self.__dict__.pop(name, None)


class _VectorHooks:
    """Runs vector's formulas on whole arrays, and not on the buffers that it would dig out."""

    lib = np

    def _wrap_dispatched_function(self, function: Callable[..., Any]) -> Callable[..., Any]:
        return function

    def _wrap_result(self: Any, *args: Any) -> Any:
        return self._outlining(super()._wrap_result, *args)  # type: ignore[misc]


class _EventsHooks:
    @property
    def metadata(self: Any) -> Any:
        return self._parameter("metadata")


class _CollectionHooks:
    """Follows coffea's cross-references on the device."""

    def _collection_name(self: Any) -> Any:
        return self._parameter("collection_name")

    def _events(self: Any) -> Any:
        return self._twin_of(super()._events())  # type: ignore[misc]

    def _apply_global_index(self: Any, index: Any) -> Any:
        if self.ndim != 2 or not isinstance(index, ak.Array):
            return super()._apply_global_index(index)  # type: ignore[misc]
        items = ak.flatten(self)
        return self._map_items(lambda flat: items[ak.mask(flat, flat >= 0)], index)


#: By the library and the name of a behaviour class, the members that take the place of its own.
_HOOKS = {
    ("vector", "VectorAwkward"): _VectorHooks,
    ("coffea", "NanoEvents"): _EventsHooks,
    ("coffea", "NanoCollection"): _CollectionHooks,
}


def _library_of(value: Any) -> str:
    return str(getattr(value, "__module__", "")).partition(".")[0]


def hooks_for(behavior_class: type) -> list[type]:
    """The bases that go before a behaviour class. A member that a subclass has changed stays so."""
    found: list[type] = []
    for base in behavior_class.__mro__:
        library = _library_of(base)
        if hooks := _HOOKS.get((library, base.__name__)):
            require_release(library)
            members = {k: v for k, v in vars(hooks).items() if not k.startswith("__")}
            if missing := [name for name in members if not hasattr(base, name)]:
                raise refuse_release(library, f"has no {base.__name__}.{missing[0]}")
            if all(_library_of(_owner(behavior_class, name)) == library for name in members):
                found.append(hooks)
    return found


def _owner(cls: type, name: str) -> type | None:
    return next((base for base in cls.__mro__ if name in vars(base)), None)


@functools.cache
def validates_only_fields(behavior_class: type) -> bool:
    """Whether its ``__awkward_validation__`` looks at nothing but the names of the fields."""
    return _library_of(_owner(behavior_class, "__awkward_validation__")) in {"coffea", "vector"}


def needs_only_outline(overload: Callable[..., Any]) -> bool:
    """Whether a reducer's overload asks a layout for nothing but its parameters."""
    return _library_of(overload) == "vector"
