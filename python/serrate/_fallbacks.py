"""The record of what `accelerate` has left to another library on the host."""

import contextlib
import threading
import time
from collections.abc import Iterator
from typing import NamedTuple

from . import _core, errors


class Fallback(NamedTuple):
    """One kind of work that a line has had done on the host.

    Attributes:
        file: The caller's file.
        line: Its line.
        operation: What ran on the host.
        reason: What serrate lacks for it.
        calls: How often.
        seconds: The time in all, with the waits for the device and the copies.
    """

    file: str
    line: int
    operation: str
    reason: str
    calls: int
    seconds: float

    def __str__(self) -> str:
        place = f"{self.file}:{self.line}"
        return f"{self.seconds:8.3f} s {self.calls:6} x {self.operation} at {place}: {self.reason}"


class _Ledger:
    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.entries: dict[tuple[str, int, str, str], tuple[int, float]] = {}
        self.are_errors = False


class _Thread(threading.local):
    is_falling_back = False


_ledger = _Ledger()
_thread = _Thread()


def fallbacks() -> list[Fallback]:
    """The fallbacks of accelerated objects since `reset_stats`, by line and the dearest first."""
    with _ledger.lock:
        found = [Fallback(*key, *cost) for key, cost in _ledger.entries.items()]
    return sorted(found, key=lambda fallback: -fallback.seconds)


def set_fallback_policy(name: str) -> None:
    """Sets what accelerated objects do where serrate lacks something, in the whole process.

    Args:
        name: "count", to do it on the host, or "error", to raise NotImplementedError.
    """
    if name not in {"count", "error"}:
        raise errors.ValueError(f"the fallback policy is 'count' or 'error', not {name!r}")
    _ledger.are_errors = name == "error"


def count() -> int:
    """The number of calls that have fallen back."""
    return sum(fallback.calls for fallback in fallbacks())


def reset() -> None:
    """Forgets them."""
    with _ledger.lock:
        _ledger.entries.clear()


@contextlib.contextmanager
def on_the_host(operation: str, reason: str) -> Iterator[None]:
    """Counts and times one fallback. Others inside it are part of it."""
    if _thread.is_falling_back:
        yield
        return
    file, line = _core.caller()
    if _ledger.are_errors:
        cause = f"{operation} would fall back to the host: {reason}"
        error = errors.NotImplementedError(f"{cause}\n  called at {file}:{line}")
        error.cause, error.operation, error.called_at = cause, operation, (file, line)
        raise error
    start = time.perf_counter()
    _thread.is_falling_back = True
    try:
        yield
    finally:
        _thread.is_falling_back = False
        key = (file, line, operation, reason)
        with _ledger.lock:
            calls, seconds = _ledger.entries.get(key, (0, 0.0))
            _ledger.entries[key] = (calls + 1, seconds + time.perf_counter() - start)


def lack(what: str) -> errors.NotImplementedError:
    """The error by which accelerated code declares that it must fall back."""
    error = errors.NotImplementedError(f"serrate does not support {what}")
    error.cause = str(error)
    return error
