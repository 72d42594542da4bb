"""A file for another library to read, which gives the bytes of one version or an error."""

import os
import threading

from . import errors


def changed(path: str) -> errors.FileError:
    """The error for a file that is no longer the one that was opened."""
    error = errors.FileError(
        f"cannot read {path}: it has been changed or replaced since it was opened"
    )
    error.cause, error.file = str(error), path
    return error


def _version(status: os.stat_result) -> tuple[int, ...]:
    return status.st_dev, status.st_ino, status.st_size, status.st_mtime_ns


class FileVersion:
    """Holds no descriptor between reads, so any number of these may be kept."""

    closed = False

    def __init__(self, path: str) -> None:
        self._name, self._path = path, os.path.abspath(path)
        self._version = _version(os.stat(path))
        self._positions: dict[int, int] = {}

    def seek(self, position: int) -> None:
        """Sets where this thread's next read starts."""
        self._positions[threading.get_ident()] = position

    def read(self, size: int) -> bytes:
        """Raises FileError unless the file is still as it was, once these bytes are read."""
        position = self._positions.get(threading.get_ident(), 0)
        try:
            with open(self._path, "rb") as file:
                file.seek(position)
                data = file.read(size)
                is_same = _version(os.fstat(file.fileno())) == self._version
        except FileNotFoundError:
            is_same = False
        if not is_same:
            raise changed(self._name)
        self.seek(position + len(data))
        return data

    def __repr__(self) -> str:
        return self._name
