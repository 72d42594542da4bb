"""Refuses, while a plan is captured, the changes to outside objects that a replay would lose."""

import contextlib
import threading
from collections.abc import Callable, Iterator

from . import errors


class _Thread(threading.local):
    #: For each capture in progress, whether an object was there before it.
    captures: tuple[Callable[[object], bool], ...] = ()


_thread = _Thread()


@contextlib.contextmanager
def capturing(is_outside: Callable[[object], bool]) -> Iterator[None]:
    """The time for which a planned function runs on this thread."""
    before = _thread.captures
    _thread.captures = (*before, is_outside)
    try:
        yield
    finally:
        _thread.captures = before


def _require_inside(target: object, change: str, remedy: str) -> None:
    for is_outside in _thread.captures:
        if is_outside(target):
            raise errors.TypeError(
                f"a replay would not repeat {change} from outside the planned function; {remedy}"
            )


def before_filling(histogram: object) -> None:
    """To be called before a histogram is changed."""
    _require_inside(histogram, "a change to a histogram", "return the values, and fill it there")


def before_assigning(array: object) -> None:
    """To be called before a field is set or deleted."""
    _require_inside(array, "a change to the fields of an array", "pass it as an argument")
