"""The arguments that name files and columns."""

import os
from collections.abc import Iterable, Sequence
from typing import TypeAlias

from . import errors

#: A file. For a reader, also a directory or a pattern with ``*``, ``?``, ``{a,b}`` and ``**/``.
Path: TypeAlias = str | bytes | os.PathLike[str] | os.PathLike[bytes]
Paths: TypeAlias = Path | Iterable[Path]

#: ``"Muon.pt"`` or ``("Muon", "pt")`` names a field inside a column, and ``*``, ``?`` and
#: ``{a,b}`` are wildcards.
Columns: TypeAlias = str | Iterable[str | Sequence[str]] | None


def encode_path(path: Path) -> bytes:
    """The path as the core takes it."""
    if not isinstance(path, str | bytes | os.PathLike):
        raise errors.TypeError(f"a path must be a string or a Path, not a {type(path).__name__}")
    return os.path.expanduser(os.fsencode(path))


def encode_paths(paths: Paths) -> list[bytes]:
    """One path or several as the core takes them."""
    if isinstance(paths, str | bytes | os.PathLike):
        return [encode_path(paths)]
    if hasattr(paths, "read") or not isinstance(paths, Iterable):
        raise errors.TypeError(f"files are named by paths, not by a {type(paths).__name__}")
    return [encode_path(path) for path in paths]


def column_list(columns: Columns) -> list[str] | None:
    """The chosen columns, or None for all."""
    if columns is None:
        return None
    names = [columns] if isinstance(columns, str) else list(columns)
    paths = [name if isinstance(name, tuple | list) else (name,) for name in names]
    if not all(isinstance(part, str) for path in paths for part in path):
        raise errors.TypeError('columns are named by strings, such as "Muon.pt"')
    return [".".join(path) for path in paths]
