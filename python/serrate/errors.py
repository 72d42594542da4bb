"""serrate's exceptions. Each is also the built-in exception that Awkward Array raises."""

import builtins

import numpy as np


class Error(Exception):
    """The base of them all. Its fields repeat what the message says.

    Attributes:
        cause: The fault, in one line.
        list: The number of the list at fault, among all the lists at its depth.
        value: The offending value.
        hint: A remedy.
        operation: The operation at fault.
        arguments: The types of its arguments.
        device: Where it ran.
        called_at: The file and line that called it.
        reported_by: For an error that arrived later, the read that raised it.
        reported_at: The file and line of that read.
        file: For data from `iterate` or `accumulate`, its file.
        chunk_rows: The first row of its chunk in that file, and the row after the last.
        row: The row at fault, if it can be traced.
        rank: The process of a `Cluster` on which it happened.
    """

    cause: str = ""
    list: int | None = None
    value: int | None = None
    hint: str = ""
    operation: str = ""
    arguments: str = ""
    device: str = ""
    called_at: tuple[str, int] | None = None
    reported_by: str = ""
    reported_at: tuple[str, int] | None = None
    file: str = ""
    chunk_rows: tuple[int, int] | None = None
    row: int | None = None
    rank: int | None = None


class ValueError(Error, builtins.ValueError):
    """An argument or the data has a wrong value, or shapes do not match."""


class IndexError(Error, builtins.IndexError):
    """An index is out of range, or a slice does not fit its array."""


class TypeError(Error, builtins.TypeError):
    """An operation does not apply to that type."""


class AxisError(ValueError, np.exceptions.AxisError):
    """An array has no such axis."""

    def __str__(self) -> str:
        # NumPy's own reads slots that Dask's way of pickling exceptions leaves unset.
        return Exception.__str__(self)


class FieldNotFoundError(IndexError):
    """Records have no such field."""


class OutsideBinsError(IndexError, RuntimeError):
    """A `Lookup` has no entry for a value. correctionlib raises one or the other of these bases."""


class OverflowError(Error, builtins.OverflowError):
    """A plain integer does not fit the dtype of the array that it meets."""


class MemoryError(Error, builtins.MemoryError):
    """A result does not fit the device's memory or its limit."""


class DeviceError(Error, RuntimeError):
    """A device is unusable, or a launch or copy failed."""


class FileError(Error, OSError):
    """A file cannot be opened or is damaged."""


class FileNotFoundError(FileError, builtins.FileNotFoundError):
    """A file does not exist."""


class NotImplementedError(Error, builtins.NotImplementedError):
    """serrate does not support that type or argument."""
