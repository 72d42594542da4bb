"""Exchange with Apache Arrow, which shares numbers, characters and 64-bit offsets."""

from dataclasses import dataclass
from typing import Any

from . import _core, _foreign
from ._array import ArrayLike, as_handle, wrap
from ._options import only_defaults
from ._paths import Columns, column_list


def only_plain_arrow(options: dict[str, Any], **defaults: Any) -> None:
    """`only_defaults` for the writers of Arrow data.

    serrate needs no extension type to keep a type, and Arrow counts nulls when it has to, so those
    two options make no difference.
    """
    others = {k: v for k, v in options.items() if k not in {"extensionarray", "count_nulls"}}
    only_defaults(others, emptyarray_to=None, categorical_as_dictionary=False, **defaults)


def from_arrow(array: Any, *, columns: Columns = None, **options: Any) -> Any:
    """An array that shares the memory of Arrow data, on the device that holds it.

    The types are those of `from_parquet`, but the outermost items are optional only if some are
    null. Several chunks are joined, which copies them.

    Args:
        array: An array, table or stream of any library with Arrow's PyCapsule interface.
        columns: Takes only these, as for `from_parquet`.
    """
    only_defaults(options, generate_bitmasks=False)
    return wrap(_foreign.from_arrow(array, column_list(columns)))


@dataclass
class _Exported:
    """Hands pyarrow an export with options, which the protocol itself cannot carry."""

    handle: _core.Handle
    options: _core.ArrowOptions

    def __arrow_c_array__(self, requested_schema: Any = None) -> tuple[Any, Any]:
        return _core.to_arrow_array(self.handle, self.options)


def to_arrow(
    array: ArrayLike,
    *,
    list_to32: bool = False,
    string_to32: bool = False,
    bytestring_to32: bool = False,
    **options: Any,
) -> Any:
    """Reads an array as a `pyarrow.Array`, with 32-bit offsets where asked for and possible."""
    import pyarrow

    only_plain_arrow(options)
    how = _core.ArrowOptions(list_to32, string_to32, bytestring_to32, False)
    return pyarrow.array(_Exported(as_handle(array), how))


def to_arrow_table(
    array: ArrayLike,
    *,
    list_to32: bool = False,
    string_to32: bool = False,
    bytestring_to32: bool = False,
    **options: Any,
) -> Any:
    """As `to_arrow`, as a `pyarrow.Table`. Anything but records is one unnamed column."""
    import pyarrow

    only_plain_arrow(options)
    how = _core.ArrowOptions(list_to32, string_to32, bytestring_to32, True)
    return pyarrow.table(_Exported(as_handle(array), how))
