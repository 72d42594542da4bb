"""Previews of several lines, which read only what they show."""

from . import _core


def rows(handle: _core.Handle, limit_rows: int, limit_cols: int) -> str:
    """The first and last items of an array, one on each line."""
    length = handle.size()
    chosen: list[int | None] = [*range(min(length, limit_rows))]
    if length > limit_rows:
        chosen[limit_rows // 2 :] = [None, *range(length - (limit_rows - 1) // 2, length)]
    lines = (
        "..." if row is None else _core.preview(handle.slice((row,)), limit_cols - 2)
        for row in chosen
    )
    return "[" + ",\n ".join(lines) + "]"


def fields(handle: _core.Handle, limit_rows: int, limit_cols: int) -> str:
    """The first fields of a record, one on each line."""
    names = handle.fields()
    shown = names if len(names) <= limit_rows else names[: max(limit_rows - 1, 0)]
    lines = [
        f"{name}: {_core.preview(handle.slice((name,)), limit_cols - len(name) - 4)}"
        for name in shown
    ]
    return "{" + ",\n ".join(lines if shown is names else [*lines, "..."]) + "}"
