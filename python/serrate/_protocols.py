"""The methods through which other libraries take serrate's arrays."""

import functools
import types
from collections.abc import Callable
from typing import Any

from . import _core, errors
from ._callers import is_called_by
from ._options import refusal
from ._types import describe


def _would_mislead_awkward(handle: _core.Handle) -> bool:
    """Whether Awkward Array is asking, and would treat a tensor differently from this array.

    Lists of one length index and broadcast unlike a tensor. An option changes only an index.
    """
    item, kinds = describe(handle.type()), set()
    while item.kind in {"regular", "list", "option"}:
        kinds.add(item.kind)
        item = item.content
    if handle.ndim() < 2 or kinds <= {"regular"}:
        return False
    if "list" in kinds:
        return is_called_by("awkward.operations.ak_to_layout")
    return is_called_by("awkward._slicing", "awkward.contents.content")


class DLPackProducer:
    """Offers rectangular numbers to ``torch.from_dlpack`` and its like."""

    __slots__ = ()
    _handle: _core.Handle

    @property
    def __dlpack_device__(self) -> Callable[[], tuple[int, int]]:
        """Awkward Array takes whatever has this method for a tensor, and else reads its lists."""
        if _would_mislead_awkward(self._handle):
            raise AttributeError("__dlpack_device__")
        return functools.partial(_core.to_dlpack_device, self._handle.device())

    def __dlpack__(
        self,
        *,
        stream: int | None = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> Any:
        """A read, so the memory is ready for any `stream`. Only a `copy` may be written."""
        handle = self._handle
        if dl_device is not None and tuple(dl_device) != self.__dlpack_device__():
            if copy is False or tuple(dl_device) != _core.to_dlpack_device("cpu"):
                raise BufferError(f"the array is on {handle.device()}; move it with to_backend")
            handle = handle.to_backend("cpu")
        is_versioned = max_version is not None and max_version[0] >= 1
        try:
            return _core.to_dlpack(_core.copy(handle) if copy else handle, is_versioned, bool(copy))
        except errors.TypeError as error:
            raise BufferError(str(error)) from None


def _refuse_unknown(options: dict[str, Any]) -> None:
    for name, value in options.items():
        if value is not None:
            raise refusal(name, value)


def _pyarrow() -> Any:
    try:
        import pyarrow
    except ImportError:
        raise errors.NotImplementedError(
            "serrate needs pyarrow to meet a requested schema"
        ) from None
    return pyarrow


class ArrowProducer:
    """Arrow's PyCapsule interface. A requested schema is met, by pyarrow's casts, or refused.

    Each method is a read. Only the two for devices leave a GPU's data there.
    """

    __slots__ = ()
    _handle: _core.Handle

    def _require_own_schema(self, schema: Any) -> None:
        """For the exports that pyarrow cannot cast."""
        if schema is None:
            return
        field = _pyarrow().Field._import_from_c_capsule
        own = field(_core.to_arrow_device_array(self._handle, _core.ArrowOptions())[0]).type
        if (wanted := field(schema).type) != own:
            raise errors.NotImplementedError(
                f"serrate cannot cast {own} to the requested {wanted} in an export for a device"
            )

    def _in_pyarrow(self) -> Any:
        """On the host. Given this object itself, pyarrow would ask for the device's memory."""
        exporter = types.SimpleNamespace(__arrow_c_array__=self.__arrow_c_array__)
        return _pyarrow().array(exporter)

    def __arrow_c_array__(self, requested_schema: Any = None) -> tuple[Any, Any]:
        if requested_schema is None:
            return _core.to_arrow_array(self._handle, _core.ArrowOptions())
        capsules: tuple[Any, Any] = self._in_pyarrow().__arrow_c_array__(requested_schema)
        return capsules

    def __arrow_c_stream__(self, requested_schema: Any = None) -> Any:
        if requested_schema is None:
            return _core.to_arrow_stream(self._handle)
        chunks = _pyarrow().chunked_array([self._in_pyarrow()])
        return chunks.__arrow_c_stream__(requested_schema)

    def __arrow_c_device_array__(
        self, requested_schema: Any = None, **options: Any
    ) -> tuple[Any, Any]:
        _refuse_unknown(options)
        if requested_schema is not None and self._handle.device() == "cpu":
            cast: tuple[Any, Any] = self._in_pyarrow().__arrow_c_device_array__(requested_schema)
            return cast
        self._require_own_schema(requested_schema)
        return _core.to_arrow_device_array(self._handle, _core.ArrowOptions())

    def __arrow_c_device_stream__(self, requested_schema: Any = None, **options: Any) -> Any:
        _refuse_unknown(options)
        self._require_own_schema(requested_schema)
        return _core.to_arrow_device_stream(self._handle)
