"""What a function can read besides its arrays, so that a plan notices when that has changed."""

import array
import contextlib
import contextvars
import dis
import functools
import inspect
import operator
import os
import sys
import threading
import types
import weakref
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from ._array import Lazy

#: Gives what an object holds at this moment.
_Reader = Callable[[], Sequence[Any]]

_ABSENT = object()
_PLAIN = frozenset({type(None), bool, int, float, complex, str, bytes, range})
#: Code that mentions one of these may read attributes that it does not name.
_REFLECTION = frozenset(
    {"getattr", "hasattr", "vars", "__dict__", "asdict", "astuple", "attrgetter"}
)
_DICT_VIEWS: tuple[type[Any], ...] = (type({}.keys()), type({}.values()), type({}.items()))


class Surroundings:
    """The values that a function's code can reach from its closure, its globals and `arguments`.

    It follows containers, the attributes that the code names, and the user's own functions. Of an
    installed library's objects it sees the attributes, and nothing that lies behind them.
    """

    def __init__(self, function: Callable[..., Any], arguments: Iterable[Any]) -> None:
        self._roots = (function, *arguments)
        self._own_packages = {_package(inspect.unwrap(getattr(function, "func", function)))}
        self._names = {"__wrapped__"}
        self._reached: dict[int, Any] = {}
        self._watched: list[tuple[_Reader, Sequence[Any]]] = []
        self.refresh()

    def refresh(self) -> None:
        """Takes the values as they are now."""
        names = 0
        # Code that is found late names attributes of the objects that were passed before.
        while names != (names := len(self._names)):
            self._reached, self._watched = {}, []
            waiting = list(self._roots)
            while waiting:
                value = waiting.pop()
                if type(value) not in _PLAIN and id(value) not in self._reached:
                    self._reached[id(value)] = value
                    waiting.extend(self._visit(value))

    def have_changed(self) -> bool:
        """Whether any value differs from what it was at the last `refresh`."""
        return not all(_are_same(read(), seen) for read, seen in self._watched)

    def hold(self, value: Any) -> bool:
        """Whether this very object is among them."""
        return id(value) in self._reached

    def _watch(self, read: _Reader) -> Sequence[Any]:
        self._watched.append((read, seen := read()))
        return seen

    def _visit(self, value: Any) -> Iterator[Any]:
        """Watches what the object holds, and gives the objects to visit next."""
        if type(value) in weakref.ProxyTypes:
            with contextlib.suppress(ReferenceError):
                yield value.__getattribute__.__self__
        elif isinstance(value, weakref.ref):
            yield value()
        elif isinstance(value, _DICT_VIEWS):
            yield value.mapping
        elif isinstance(value, operator.attrgetter):
            self._names.add("attrgetter")
        elif isinstance(value, Lazy):
            self._watch(lambda: (value._handle,))
        elif isinstance(value, np.ndarray):
            self._watch(lambda: (value.dtype, repr(value.shape), value.tobytes()))
            yield from value.flat if value.dtype == object else ()
        elif isinstance(value, bytearray | memoryview | array.array):
            self._watch(lambda: (bytes(value),))
        elif isinstance(value, contextvars.ContextVar):
            yield from self._watch(lambda: (_setting(value),))
        elif value is os.getenv or value is os.getenvb:
            yield os.environ
        elif isinstance(value, types.FunctionType):
            yield from self._visit_function(value)
        elif isinstance(value, types.MethodType | types.BuiltinMethodType):
            yield from (value.__self__, getattr(value, "__func__", None))
        elif isinstance(value, functools.partial):
            yield from (value.func, value.args, value.keywords)
        elif isinstance(value, property):
            yield value.fget
        elif isinstance(value, functools.cached_property | functools.partialmethod):
            yield value.func
        elif isinstance(value, staticmethod | classmethod):
            yield value.__func__
        elif isinstance(value, types.ModuleType):
            if not self._is_installed(value):
                self._watch_names(value)
                yield from self._watch_entries(vars(value), self._readable(vars(value)))
            if _package(value) not in {"serrate", "numpy", "sys", "builtins"}:
                yield from self._watch_entries(vars(value), self._names & vars(value).keys())
        elif isinstance(value, type):
            yield from self._visit_class(value)
        else:
            yield from self._visit_instance(value)

    def _watch_entries(self, entries: Mapping[str, Any], names: Iterable[str]) -> Sequence[Any]:
        keys = list(names)
        return self._watch(lambda: [entries.get(key, _ABSENT) for key in keys]) if keys else ()

    def _watch_names(self, holder: Any) -> None:
        """`getattr` with a default, and `hasattr`, may ask for an attribute that is set later."""
        if not self._names.isdisjoint(_REFLECTION):
            self._watch(lambda: list(vars(holder)))

    def _visit_function(self, function: types.FunctionType) -> Iterator[Any]:
        yield vars(function).get("__wrapped__")
        if str(function.__globals__.get("__name__")).partition(".")[0] == "serrate":
            return
        if cells := function.__closure__:
            yield from self._watch(lambda: [_contents(cell) for cell in cells])
        if self._is_installed(function):
            return
        variables, attributes, imports = _names_in(function.__code__)
        self._names |= attributes | (variables & _REFLECTION)
        yield from self._watch(lambda: (function.__defaults__, function.__kwdefaults__))
        if variables & {"globals", "eval", "exec"}:
            variables |= {name for name in function.__globals__ if not name.startswith("__")}
        yield from self._watch_entries(function.__globals__, variables)
        # A module that the function imports itself is in none of its variables.
        yield from (sys.modules.get(name) for name in imports)
        yield from self._watch_entries(vars(function), self._names & vars(function).keys())

    def _visit_class(self, kind: type) -> Iterator[Any]:
        if self._is_installed(kind):
            return
        yield from kind.__bases__
        # Python calls the special methods without their names being mentioned.
        special = {
            name
            for name, member in vars(kind).items()
            if name.startswith("__") and callable(member)
        }
        self._watch_names(kind)
        yield from self._watch_entries(vars(kind), special | self._readable(vars(kind)))

    def _visit_instance(self, value: Any) -> Iterator[Any]:
        kind = type(value)
        yield kind
        if isinstance(value, dict | types.MappingProxyType):
            yield from self._watch(lambda: [*value, *value.values()])
        elif isinstance(value, tuple | frozenset):
            yield from value
        elif isinstance(value, list | set | deque):
            yield from self._watch(lambda: list(value))
        slots = {
            name: member
            for base in kind.__mro__
            if "__slots__" in vars(base)
            for name, member in vars(base).items()
            if isinstance(member, types.MemberDescriptorType)
        }
        if members := [slots[name] for name in self._readable(slots)]:
            yield from self._watch(lambda: [_slot(member, value) for member in members])
        has_attributes = any("__dict__" in vars(base) for base in kind.__mro__)
        if not has_attributes and not isinstance(value, threading.local):
            return
        self._watch_names(value)
        # An attribute that is set later would hide the class's own.
        hiding = self._names.intersection(dir(kind))
        names = list(self._readable(vars(value)) | hiding)
        yield from self._watch(lambda: [vars(value).get(name, _ABSENT) for name in names])
        if self._is_installed(kind):
            self._watch(lambda: list(vars(value).values()))
            # A library's mapping or sequence, such as a UserDict, keeps its items in one of these.
            if hasattr(kind, "__getitem__"):
                yield from (held for held in vars(value).values() if isinstance(held, dict | list))

    def _readable(self, attributes: Mapping[str, Any]) -> set[str]:
        if self._names.isdisjoint(_REFLECTION):
            return self._names & attributes.keys()
        return {name for name in attributes if not name.startswith("__")}

    def _is_installed(self, code: Any) -> bool:
        """Whether a function or class belongs to a library, and not to the user's program."""
        package = _package(code)
        if package == "serrate":
            return True
        if package in self._own_packages or package == "__main__":
            return False
        file = str(getattr(sys.modules.get(package), "__file__", ""))
        return package in sys.stdlib_module_names or "-packages/" in file


def _package(code: Any) -> str:
    name = code.__name__ if inspect.ismodule(code) else getattr(code, "__module__", None)
    return str(name).partition(".")[0]


@functools.lru_cache(maxsize=1024)
def _names_in(code: types.CodeType) -> tuple[frozenset[str], ...]:
    """The globals, attributes and modules that the code may read, with the functions inside it."""
    variables, attributes, imports = names = [set[str]() for _ in range(3)]
    for step in dis.get_instructions(code):
        if step.opname in {"LOAD_GLOBAL", "LOAD_NAME"}:
            variables.add(step.argval)
        elif step.opname == "IMPORT_NAME":
            imports.add(step.argval)
        elif step.opcode in dis.hasname and not step.opname.startswith(("STORE", "DELETE")):
            attributes.add(step.argval)
    for constant in code.co_consts:
        if isinstance(constant, types.CodeType):
            for found, inner in zip(names, _names_in(constant), strict=True):
                found |= inner
    return tuple(map(frozenset, names))


def _contents(cell: types.CellType) -> Any:
    with contextlib.suppress(ValueError):
        return cell.cell_contents
    return _ABSENT


def _setting(variable: contextvars.ContextVar[Any]) -> Any:
    with contextlib.suppress(LookupError):
        return variable.get()
    return _ABSENT


def _slot(member: types.MemberDescriptorType, holder: Any) -> Any:
    with contextlib.suppress(AttributeError):
        return member.__get__(holder)
    return _ABSENT


def _are_same(now: Sequence[Any], before: Sequence[Any]) -> bool:
    if len(now) != len(before):
        return False
    return all(map(operator.is_, now, before)) or all(map(_is_same, now, before))


def _is_same(now: Any, before: Any) -> bool:
    if now is before or type(now) is not type(before):
        return now is before
    if isinstance(now, float | complex | np.generic):
        return repr(now) == repr(before)  # The two zeros are equal, and NaN is not.
    return type(now) in _PLAIN and bool(now == before)
