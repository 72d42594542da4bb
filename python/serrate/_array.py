"""Array, Record and AsyncValue, which hold the core's handles."""

from __future__ import annotations

import operator
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from copy import deepcopy
from datetime import date, timedelta
from typing import Any, TextIO

import numpy as np
from numpy.typing import DTypeLike, NDArray

from . import (
    _attrs,
    _core,
    _effects,
    _elements,
    _foreign,
    _hist_protocol,
    _host,
    _numpy_functions,
    _pickle,
    _show,
    _to_numpy,
    _unsupported,
    errors,
)
from ._assignment import is_temporary, lost_change
from ._attrs import Attrs, HasAttrs, inherited
from ._callers import is_called_by
from ._field_names import field_names, field_path
from ._operands import ArrayLike, HasHandle, as_handle, handles, names_fields, operand, slice_item
from ._options import only_defaults
from ._plain_value import PlainValue
from ._protocols import ArrowProducer, DLPackProducer
from ._types import Type, describe, holds_tuples, item_of, type_of_text

_TYPE_WIDTH = 60
#: Stands for whatever ``sys.stdout`` is at the time of a call.
_STDOUT: Any = object()

#: What a time can be read as.
_MAY_BE_TIME = int | date | timedelta | None


def _binary(name: str) -> tuple[Callable[..., Any], Callable[..., Any]]:
    def forward(self: Lazy, other: ArrayLike) -> Any:
        own = self._handle
        result = wrap(_core.ufunc(name, (own, operand(other, own))))
        return inherited(result, (self, other)) if Attrs.are_in_use else result

    def reflected(self: Lazy, other: ArrayLike) -> Any:
        own = self._handle
        result = wrap(_core.ufunc(name, (operand(other, own), own)))
        return inherited(result, (other, self)) if Attrs.are_in_use else result

    return forward, reflected


def _may_be_missing(handle: _core.Handle) -> bool:
    return describe(handle.type()).kind == "option"


def _is_missing(handle: _core.Handle) -> bool:
    """Whether an item taken from an array is None as a whole. This is a read if it may be."""
    return _may_be_missing(handle) and bool(_core.to_list(_core.is_missing(handle)))


def _equality(name: str) -> Callable[..., Any]:
    compare = _binary(name)[0]

    def method(self: Lazy, other: ArrayLike) -> Any:
        if other is not None:
            return compare(self, other)
        if isinstance(self, Array) and not _may_be_missing(self._handle):
            raise errors.TypeError("an array cannot be compared with None; use is_none")
        missing = wrap(_core.is_missing(self._handle))
        return missing if name == "equal" else ~missing

    return method


def _unary(name: str) -> Callable[..., Any]:
    def method(self: Lazy) -> Any:
        result = wrap(_core.ufunc(name, (self._handle,)))
        return inherited(result, (self,)) if Attrs.are_in_use else result

    return method


class Lazy(HasHandle, HasAttrs, DLPackProducer):
    """What arrays, records and single values share."""

    __slots__ = ("__weakref__", "_handle")
    _handle: _core.Handle

    @property
    def type(self) -> Type:
        """The type. This is a read if a length depends on the data, or the value may be None.

        A single string has the type of its bytes, such as ``2 * char``.
        """
        found = describe(self._handle.read_type())
        if found.kind == "option" and not _is_missing(self._handle):
            found = found.content
        if found.kind in {"string", "bytes"}:
            return type_of_text(self.to_list())
        return found

    @property
    def typestr(self) -> str:
        """`type` in Awkward Array's notation."""
        return str(self.type)

    @property
    def fields(self) -> list[str]:
        """The fields of the outermost records, if there are any."""
        return self._handle.fields()

    @property
    def ndim(self) -> int:
        """The number of list dimensions above the numbers or records; of a union, the fewest."""
        return self._handle.shared_ndim()

    @property
    def device(self) -> str:
        """The device, such as "cpu" or "cuda:0"."""
        return self._handle.device()

    def to_list(self) -> Any:
        """Reads the values as Python objects."""
        return _core.to_list(self._handle)

    tolist = to_list

    def to_numpy(self, allow_missing: bool = True) -> NDArray[Any]:
        """Reads a rectangular array; see `serrate.to_numpy`."""
        return _to_numpy.to_numpy(self._handle, allow_missing)

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        return np.array(self.to_numpy(allow_missing=False), dtype=dtype, copy=copy)

    def __getitem__(self, where: Any) -> Any:
        handle = self._handle
        items = where if isinstance(where, tuple) else (where,)
        try:
            result = wrap(handle.slice([slice_item(item, handle) for item in items]))
        except errors.TypeError:
            if not any(map(names_fields, items)):
                raise
            return self[tuple(x.to_list() if names_fields(x) else x for x in items)]
        return inherited(result, (self,)) if Attrs.are_in_use else result

    def __getattr__(self, name: str) -> Any:
        if name == "_handle" or name.startswith("__"):
            raise AttributeError(name)
        try:
            result = wrap(self._handle.slice((name,)))
        except errors.FieldNotFoundError as error:
            if name in _unsupported.MEMBERS:
                raise _unsupported.refusal(f"the member {name!r}") from None
            cause = error.cause + (error.file and f", in {error.file}")
            raise AttributeError(cause + _unsupported.behavior_hint(self._handle)) from None
        return inherited(result, (self,)) if Attrs.are_in_use else result

    def __setattr__(self, name: str, value: Any) -> None:
        if not name.startswith("_") and name != "attrs":
            raise AttributeError(f"fields are not set as attributes; write x[{name!r}] = value")
        object.__setattr__(self, name, value)

    def __copy__(self) -> Any:
        return inherited(wrap(self._handle), (self,))

    def __deepcopy__(self, memo: dict[int, Any]) -> Any:
        return _attrs.given(wrap(_core.copy(self._handle)), deepcopy(_attrs.attrs_of(self), memo))

    def __reduce__(self) -> tuple[Any, ...]:
        attrs = _attrs.lasting(self)
        return sent(lambda: (_unpickle, (_pickle.VERSION, _pickle.dump(self._handle, attrs))))

    def __str__(self) -> str:
        return _core.preview(self._handle, 80)

    def __repr__(self) -> str:
        values = _core.preview(self._handle, 50)
        notation = self.typestr
        if len(notation) > _TYPE_WIDTH:
            notation = notation[: _TYPE_WIDTH - 3] + "..."
        return f"<{type(self).__name__} {values} type={notation!r} device={self.device!r}>"

    def __array_function__(
        self, function: Callable[..., Any], types: Any, args: Sequence[Any], kwargs: dict[str, Any]
    ) -> Any:
        return _numpy_functions.call(function, args, kwargs)

    def __dir__(self) -> Iterable[str]:
        return [*super().__dir__(), *filter(str.isidentifier, self.fields)]

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **options: Any) -> Any:
        name = ufunc.__name__
        if "out" in options and all(isinstance(x, np.ndarray | AsyncValue) for x in inputs):
            plain = (x.get() if isinstance(x, AsyncValue) else x for x in inputs)
            return getattr(ufunc, method)(*plain, **options)
        if method != "__call__" or options:
            extra = f"the argument {next(iter(options))!r}" if options else method
            raise errors.TypeError(f"serrate does not support {extra} of np.{name}")
        if not _numpy_functions.is_standard(ufunc):
            raise errors.TypeError(f"serrate has no ufunc {name!r} that is not NumPy's own")
        operands = [operand(value, self._handle) for value in inputs]
        if parts := _numpy_functions.PARTS.get(name):
            return inherited(tuple(wrap(_core.ufunc(part, operands)) for part in parts), inputs)
        result = wrap(_core.ufunc(name, operands))
        return inherited(result, inputs) if Attrs.are_in_use else result

    def __divmod__(self, other: ArrayLike) -> tuple[Any, Any]:
        return self // other, self % other

    def __rdivmod__(self, other: ArrayLike) -> tuple[Any, Any]:
        return other // self, other % self

    __add__, __radd__ = _binary("add")
    __sub__, __rsub__ = _binary("subtract")
    __mul__, __rmul__ = _binary("multiply")
    __truediv__, __rtruediv__ = _binary("divide")
    __floordiv__, __rfloordiv__ = _binary("floor_divide")
    __mod__, __rmod__ = _binary("remainder")
    __pow__, __rpow__ = _binary("power")
    __and__, __rand__ = _binary("bitwise_and")
    __or__, __ror__ = _binary("bitwise_or")
    __xor__, __rxor__ = _binary("bitwise_xor")
    __lshift__, __rlshift__ = _binary("left_shift")
    __rshift__, __rrshift__ = _binary("right_shift")
    __lt__, __gt__ = _binary("less")
    __le__, __ge__ = _binary("less_equal")
    __eq__ = _equality("equal")
    __ne__ = _equality("not_equal")
    __neg__ = _unary("negative")
    __pos__ = _unary("positive")
    __abs__ = _unary("absolute")
    __invert__ = _unary("invert")


class _Assignable(Lazy):
    """Setting and deleting fields changes this object alone, not arrays that share its data."""

    __slots__ = ()

    @property
    def is_tuple(self) -> bool:
        """Whether the outermost records are tuples."""
        return holds_tuples(self._handle.type())

    @property
    def nbytes(self) -> int:
        """The size of the buffers that `to_buffers` gives. This reads them."""
        return sum(buffer.nbytes for buffer in _core.to_buffers(self._handle)[2].values())

    def show(
        self,
        limit_rows: int = 20,
        limit_cols: int = 80,
        *,
        type: bool = False,
        stream: TextIO | None = _STDOUT,
    ) -> str | None:
        """Prints the first and last items, or a record's fields, and reads only what it prints.

        Args:
            limit_rows: The most lines of values.
            limit_cols: Their width.
            type: Whether the type comes first.
            stream: Where to print. With None, the text is returned.
        """
        if _is_missing(self._handle):
            text = "None"
        else:
            text = (_show.rows if self.ndim else _show.fields)(self._handle, limit_rows, limit_cols)
        if type:
            text = f"type: {self.typestr}\n{text}"
        if stream is None:
            return text
        print(text, file=sys.stdout if stream is _STDOUT else stream)
        return None

    def __setitem__(self, where: str | Sequence[str], what: ArrayLike) -> None:
        path = field_path(where)
        if is_temporary(self):
            raise lost_change(f"x['outer', {', '.join(map(repr, path))}] = value")
        _effects.before_assigning(self)
        self._handle = _core.with_field(self._handle, operand(what, self._handle), path)

    def __delitem__(self, where: str | Sequence[str]) -> None:
        path = field_path(where)
        if is_temporary(self):
            raise lost_change(f"del x['outer', {', '.join(map(repr, path))}]")
        _effects.before_assigning(self)
        self._handle.slice(path)  # Unlike without_field, this needs records.
        self._handle = _core.without_field(self._handle, path)


class _Mask:
    """What `Array.mask` gives."""

    __slots__ = ("_array",)

    def __init__(self, array: Array) -> None:
        self._array = array

    def __getitem__(self, flags: ArrayLike) -> Any:
        handle = self._array._handle
        result = wrap(_core.mask(handle, as_handle(flags, handle), True))
        return inherited(result, (self._array, flags)) if Attrs.are_in_use else result


class Array(_Assignable, ArrowProducer):
    """Nested lists, records, missing values, strings and numbers on one device.

    No operation on an array waits for its device. An error in the data is raised by
    each read of a result that depends on it, and names the line that caused it.

    Args:
        data: Nested Python objects, a NumPy array, JSON, an array of serrate's, Awkward Array's
            or pyarrow's, a tensor, or a dict of columns of one length.
        with_name: A name for the outermost records.
        backend: The device to move it to; by default it stays where it is.
        attrs: Notes that results inherit; by default those of `data`.
    """

    __slots__ = ()
    #: Through this, `hist.Hist.fill_flattened` takes jagged arrays.
    _histogram_module_ = _hist_protocol

    def __init__(
        self,
        data: ArrayLike,
        *,
        with_name: str | None = None,
        backend: str | None = None,
        check_valid: bool = False,
        attrs: Mapping[str, Any] | None = None,
        **options: Any,
    ) -> None:
        only_defaults(options, named_axis=None)
        if isinstance(data, Mapping):
            columns = (Array(x) if isinstance(x, Mapping) else x for x in data.values())
            handle = _core.from_columns(handles(columns), field_names(data))
        elif isinstance(data, str):
            handle = _host.from_json(data, _core.JsonOptions())
        else:
            handle = as_handle(data)
        if handle.ndim() == 0:
            raise errors.TypeError(f"an Array cannot be made of a {type(data).__name__}")
        if check_valid:
            _core.evaluate([handle]).wait()
        self._handle = _named_and_moved(handle, with_name, backend)
        _start_attrs(self, data, attrs)

    @property
    def mask(self) -> _Mask:
        """``x.mask[flags]`` puts None where ``x[flags]`` would drop an item."""
        return _Mask(self)

    def __iter__(self) -> Iterator[Any]:
        """Reads the array once. Lists and records are on the CPU, and numbers are NumPy's."""
        if self.ndim == 1 and not self.fields:
            item = item_of(self._handle.type())
            if item.kind == "number" and not item.primitive.startswith("decimal"):
                numbers = self.to_numpy()
                if isinstance(numbers, np.ma.MaskedArray):
                    return (None if x is np.ma.masked else x for x in numbers)
                return iter(numbers)
            if item.kind != "union":
                plain: list[Any] = self.to_list()
                return iter(plain)
        items = _core.Items(self._handle)
        wrapped = (None if x is None else wrap(x) for x in map(items.at, range(items.size())))
        attrs = _attrs.attrs_of(self)
        return (x.get() if isinstance(x, AsyncValue) else _attrs.given(x, attrs) for x in wrapped)

    def __reversed__(self) -> Iterator[Any]:
        backwards: Array = self[::-1]
        return iter(backwards)

    def __len__(self) -> int:
        return self._handle.size()

    def __bool__(self) -> bool:
        if _is_missing(self._handle):
            return False
        if len(self) != 1:
            raise errors.ValueError(
                "the truth of an array whose length is not 1 is ambiguous; "
                "use serrate.any or serrate.all"
            )
        return bool(self[0])


class Record(_Assignable):
    """One record, which stays on its device like an array. It has fields, and no length.

    Args:
        data: A dict, or another record.
        with_name: The record's name.
        backend: The device to move it to; by default it stays where it is.
        attrs: Notes that results inherit; by default those of `data`.
    """

    __slots__ = ()
    # Python would otherwise iterate by indexing, which reaches into the fields' lists.
    __iter__ = None
    _is_stackable = False

    def __init__(
        self,
        data: Mapping[str, Any] | Record,
        *,
        with_name: str | None = None,
        backend: str | None = None,
        attrs: Mapping[str, Any] | None = None,
        **options: Any,
    ) -> None:
        only_defaults(options, check_valid=False, named_axis=None)
        if not isinstance(data, Mapping | Record):
            raise errors.TypeError(f"a Record cannot be made of a {type(data).__name__}")
        handle = _record_of(data) if isinstance(data, Mapping) else data._handle
        self._handle = _named_and_moved(handle, with_name, backend)
        _start_attrs(self, data, attrs)

    def __bool__(self) -> bool:
        return not _is_missing(self._handle)


class AsyncValue(PlainValue, Lazy):
    """One value that stays on its device, as a full reduction gives.

    It combines with arrays and other lazy values without a wait or a copy. It is copied
    once, when the host uses it: by `get`, ``float``, ``int``, ``bool`` or formatting.
    """

    __slots__ = ()
    __iter__ = None
    _inherits_attrs = False

    def get(self) -> Any:
        """Reads the plain value, which is None if it is missing. A time is NumPy's."""
        value = _core.to_list(self._handle)
        if type(value) is not float and isinstance(value, _MAY_BE_TIME):
            name = item_of(self._handle.type()).primitive
            if name.startswith(("datetime", "timedelta")):
                ticks = _core.to_list(_core.to_stored(self._handle))
                return None if ticks is None else np.int64(ticks).view(name)
        return value

    def item(self) -> Any:
        """Reads the value as Python's own object."""
        return self.to_list()

    @property
    def dtype(self) -> np.dtype[Any]:
        """The dtype of a number."""
        item = item_of(self._handle.type())
        if item.kind != "number":
            raise AttributeError(f"a {item} has no dtype")
        return _elements.dtype_of(item.primitive)

    def astype(self, dtype: DTypeLike) -> Any:
        """Converts the number on its device."""
        return wrap(_core.values_astype(self._handle, _host.dtype_name(dtype)))

    def round(self, decimals: int = 0) -> Any:
        """Rounds the number on its device."""
        return wrap(_core.round(self._handle, decimals))

    def __getattr__(self, name: str) -> Any:
        """A string's methods, such as ``upper``, read it."""
        if not name.startswith("_"):
            plain = {"string": str, "bytes": bytes}.get(item_of(self._handle.type()).kind)
            if plain is not None and hasattr(plain, name):
                return getattr(self.get(), name)
        raise AttributeError(f"a lazy value has no attribute {name!r}; get() reads it")

    def __mul__(self, other: ArrayLike) -> Any:
        """Repeats a list, tuple or string, as a plain integer does."""
        if isinstance(other, list | tuple | str | bytes):
            return other * operator.index(self)
        return Lazy.__mul__(self, other)

    __rmul__ = __mul__

    def __repr__(self) -> str:
        return f"<AsyncValue {self.get()!r} type='{self.type}' device='{self.device}'>"


class _Undecided(AsyncValue):
    """One item of a union. Its first use reads its tag, and makes it an array, record or value."""

    __slots__ = ()
    _inherits_attrs = True

    def __getattribute__(self, name: str) -> Any:
        if name == "__class__":  # isinstance heeds this only while it differs from the type.
            return type(wrap(object.__getattribute__(self, "_handle").decided()))
        return object.__getattribute__(_decide(self), name)

    def __len__(self) -> int:
        return len(_decide(self))

    def __iter__(self) -> Iterator[Any]:  # type: ignore[override]
        items: Iterator[Any] = iter(_decide(self))
        return items

    def __bool__(self) -> bool:
        return bool(_decide(self))

    def __repr__(self) -> str:
        return repr(_decide(self))

    def __getattr__(self, name: str) -> Any:
        """The lookup that has just failed has changed the class."""
        return getattr(self, name)


def _decide(item: _Undecided) -> Any:
    decided = wrap(object.__getattribute__(item, "_handle").decided())
    object.__setattr__(item, "_handle", decided._handle)
    object.__setattr__(item, "__class__", type(decided))
    return item


class _Undelivered(Array, AsyncValue):
    """Stands for what `multiprocessing` could not carry, and raises the reason at every use.

    A pool waits for ever if one of its processes or threads fails to unpickle a message.
    """

    __slots__ = ("_error",)
    __iter__ = Array.__iter__  # type: ignore[assignment]

    def __init__(self, error: errors.Error) -> None:
        self._error = error

    @property
    def _handle(self) -> _core.Handle:  # type: ignore[override]
        raise self._error.with_traceback(None)


#: Passes by `Lazy.__setattr__`.
_set_handle = vars(Lazy)["_handle"].__set__


#: In the order of the numbers that `Handle.kind` gives.
_KINDS: tuple[type[Lazy], ...] = (Array, _Undecided, Record, AsyncValue)


def wrap(handle: _core.Handle) -> Any:
    """The Array, Record or AsyncValue for a handle."""
    result = object.__new__(_KINDS[handle.kind()])
    _set_handle(result, handle)
    return result


def _unpickle(version: int, state: dict[str, Any]) -> Any:
    """Pickles name this function, so it keeps its name and its module."""
    return received(lambda: _attrs.given(wrap(_pickle.load(version, state)), state.get("attrs")))


def sent(reduce: Callable[[], tuple[Any, ...]]) -> tuple[Any, ...]:
    """The result of a ``__reduce__`` that reads, or what carries its error to another process."""
    try:
        return reduce()
    except errors.Error as error:
        # These send a task's result after the task has ended, and would lose its error.
        if is_called_by("distributed.comm"):
            return _pickle.throw, (error,)
        if is_called_by("multiprocessing.reduction"):
            return _Undelivered, (error,)
        raise


def received(load: Callable[[], Any]) -> Any:
    """What `load` unpickles, or what carries its error past `multiprocessing`."""
    try:
        return load()
    except errors.Error as error:
        if is_called_by("multiprocessing.queues", "multiprocessing.connection"):
            return _Undelivered(error)
        raise


def _start_attrs(array: Lazy, data: Any, attrs: Mapping[str, Any] | None) -> None:
    if attrs is not None:
        array.attrs = attrs
    elif hasattr(type(data), "named_axis"):
        _attrs.given(array, _foreign.awkward_attrs(data))
    elif Attrs.are_in_use:
        inherited(array, (data,))


def _named_and_moved(handle: _core.Handle, name: str | None, backend: str | None) -> _core.Handle:
    if name is not None:
        handle = _core.with_name(handle, name)
    return handle if backend is None else handle.to_backend(backend)


def _record_of(fields: Mapping[str, Any]) -> _core.Handle:
    """One record. A field that is an array keeps its type, and its length becomes part of that."""
    if not fields:
        return as_handle(fields)

    def value_of(field: Any) -> Any:
        if isinstance(field, Mapping):
            return wrap(_record_of(field))
        return wrap(_host.from_objects([field]).slice((0,))) if isinstance(field, tuple) else field

    rows = [value.slice((None,)) for value in handles(map(value_of, fields.values()))]
    return _core.from_columns(rows, field_names(fields)).slice((0,))
