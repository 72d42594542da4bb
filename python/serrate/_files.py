"""Parquet and Arrow IPC files. A failed write leaves no partial file and harms no existing one."""

import operator
from collections.abc import Iterable
from typing import Any

from . import _core, errors
from ._array import ArrayLike, as_handle, wrap
from ._arrow import only_plain_arrow
from ._options import only_defaults
from ._paths import Columns, Path, Paths, column_list, encode_path, encode_paths

_GROUP_ROWS = 2**20


def from_parquet(
    path: Paths,
    *,
    columns: Columns = None,
    row_groups: Iterable[int] | None = None,
    lazy: bool = False,
    **options: Any,
) -> Any:
    """Reads Parquet files as one array on the CPU.

    A nullable column has an option type, a map is a list of key-value records, and a dictionary
    is its values. A column of a type that serrate lacks is refused by name.

    Args:
        path: A file, a directory, a pattern, or several of those.
        columns: Reads only these; ``"Muon.pt"`` names a field inside one, and ``*`` is a wildcard.
        row_groups: Reads only these, which are numbered on through all the files.
        lazy: Reads a column only when a result needs it, also after `to_backend`. A damaged column
            or a changed file is then an error at the read of that result.
    """
    only_defaults(
        options,
        storage_options=None,
        max_gap=64_000,
        max_block=256_000_000,
        footer_sample_size=1_000_000,
        generate_bitmasks=False,
    )
    groups = None if row_groups is None else [operator.index(group) for group in row_groups]
    if isinstance(row_groups, set | frozenset) and groups:
        groups.sort()
    return wrap(_core.from_parquet(encode_paths(path), column_list(columns), groups, bool(lazy)))


def from_feather(path: Paths, *, columns: Columns = None, **options: Any) -> Any:
    """Reads files in Arrow's IPC file or stream format, as `from_parquet` reads its own."""
    only_defaults(options, use_threads=True, memory_map=False, generate_bitmasks=False)
    return wrap(_core.from_feather(encode_paths(path), column_list(columns)))


def _write_options(
    compression: str | bool | None, level: int | None, rows: int | None, *to32: bool
) -> _core.WriteOptions:
    if not isinstance(compression, str | bool | None) or isinstance(level, dict):
        raise errors.NotImplementedError("serrate supports only one compression for all columns")
    if isinstance(rows, str):
        raise errors.NotImplementedError(f"serrate sizes a group in rows, not as {rows!r}")
    codec = compression if isinstance(compression, str) else "zstd" if compression else "none"
    return _core.WriteOptions(codec, level, _GROUP_ROWS if rows is None else rows, *to32)


def to_parquet(
    array: ArrayLike,
    destination: Path,
    *,
    list_to32: bool = False,
    string_to32: bool = True,
    bytestring_to32: bool = True,
    compression: str | bool | None = "zstd",
    compression_level: int | None = None,
    row_group_size: int | None = None,
    **options: Any,
) -> None:
    """Reads an array into a Parquet file.

    Args:
        array: Records become columns, and anything else one column with an empty name.
        destination: The file, which is replaced only once the new one is complete.
        list_to32: Whether Arrow's readers are to give lists 32-bit offsets, where they fit.
        string_to32: The same for strings.
        bytestring_to32: The same for bytestrings.
        compression: "zstd", "lz4", "snappy", "gzip", "brotli" or None.
        compression_level: By default, the codec's own.
        row_group_size: The most rows in a row group; by default 2**20.
    """
    only_plain_arrow(
        options,
        data_page_size=None,
        parquet_flavor=None,
        parquet_version="2.6",
        parquet_page_version="1.0",
        parquet_metadata_statistics=True,
        parquet_dictionary_encoding=False,
        parquet_byte_stream_split=False,
        parquet_coerce_timestamps=None,
        parquet_old_int96_timestamps=None,
        parquet_compliant_nested=True,
        parquet_extra_options=None,
        storage_options=None,
    )
    to32 = (list_to32, string_to32, bytestring_to32)
    how = _write_options(compression, compression_level, row_group_size, *to32)
    _core.to_parquet(as_handle(array), encode_path(destination), how)


def to_feather(
    array: ArrayLike,
    destination: Path,
    *,
    list_to32: bool = False,
    string_to32: bool = True,
    bytestring_to32: bool = True,
    compression: str | bool | None = "zstd",
    compression_level: int | None = None,
    chunksize: int | None = None,
    **options: Any,
) -> None:
    """Reads an array into an Arrow IPC file, with the arguments of `to_parquet`.

    `compression` is "zstd", "lz4" or None, and `chunksize` the most rows in a record batch.
    """
    only_plain_arrow(options, feather_version=2)
    to32 = (list_to32, string_to32, bytestring_to32)
    how = _write_options(compression, compression_level, chunksize, *to32)
    _core.to_feather(as_handle(array), encode_path(destination), how)
