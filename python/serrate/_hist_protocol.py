"""The functions through which a plain `hist.Hist` fills from serrate's jagged arrays."""

import importlib
from collections.abc import Sequence
from typing import Any


def unpack(array: Any) -> dict[str, Any] | None:
    """The fields of records, or None for other arrays."""
    return {name: array[name] for name in array.fields} or None


def broadcast_and_flatten(values: Sequence[Any]) -> tuple[Any, ...]:
    """Reads the values side by side as NumPy arrays, without the entries that have a None."""
    package = importlib.import_module("serrate")
    rows = package.zip(list(values), optiontype_outside_record=True, right_broadcast=True)
    while (rows := package.drop_none(rows)).ndim > 1:
        rows = package.flatten(rows)
    columns = package.unzip(rows)
    if any(column.fields for column in columns):
        raise package.errors.ValueError("records cannot be filled into an axis; select a field")
    package.evaluate(*columns)
    return tuple(column.to_numpy(allow_missing=False) for column in columns)
