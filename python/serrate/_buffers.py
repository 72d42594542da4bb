"""Arrays as Awkward Array's forms and flat buffers."""

import json
import sys
from collections.abc import Mapping, MutableMapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _core, _host, errors
from ._array import ArrayLike, as_handle, wrap
from ._options import only_defaults

_KEY = "{form_key}-{attribute}"
_NATIVE = "<" if sys.byteorder == "little" else ">"


def from_buffers(
    form: Any,
    length: int,
    container: Mapping[str, Any],
    buffer_key: str = _KEY,
    *,
    backend: str = "cpu",
    **options: Any,
) -> Any:
    """An array from a copy of flat buffers, as `to_buffers` or Awkward Array's gives them.

    A short buffer, offsets that fall or overrun and an index out of range raise ValueError
    at once, with their position.

    Args:
        form: A dict, its JSON, or an object with ``to_dict``.
        length: The number of items.
        container: NumPy arrays or other buffers, whose bytes the form interprets. A function
            in the place of one is called at once, and gives it.
        buffer_key: The pattern of the container's keys.
        backend: The device to move the array to.
    """
    only_defaults(
        options, byteorder=_NATIVE, allow_noncanonical_form=False, enable_virtualarray_caching=True
    )
    if not isinstance(buffer_key, str):
        raise errors.NotImplementedError("serrate supports only a string as buffer_key")

    def fetch(form_key: str, attribute: str) -> NDArray[np.uint8]:
        key = buffer_key.format(form_key=form_key, attribute=attribute)
        if key not in container:
            raise errors.ValueError(f"there is no buffer {key!r}")
        data = container[key]
        if callable(data):
            data = data()
        return _host.raw_bytes(np.asarray(memoryview(data) if isinstance(data, bytes) else data))

    if hasattr(form, "to_dict"):
        form = form.to_dict()
    handle = _core.from_buffers(form if isinstance(form, str) else json.dumps(form), length, fetch)
    return wrap(handle.to_backend(backend))


def to_buffers(
    array: ArrayLike,
    container: MutableMapping[str, Any] | None = None,
    buffer_key: str = _KEY,
    **options: Any,
) -> tuple[dict[str, Any], int, MutableMapping[str, Any]]:
    """Reads an array as its form (a dict), its length and read-only NumPy buffers."""
    only_defaults(options, form_key="node{id}", id_start=0, backend=None, byteorder=_NATIVE)
    form, length, buffers = _core.to_buffers(as_handle(array))
    filled = {} if container is None else container
    for key, data in buffers.items():
        form_key, _, attribute = key.partition("-")
        filled[buffer_key.format(form_key=form_key, attribute=attribute)] = data
    return json.loads(form), length, filled


def validity_error(array: ArrayLike, *, exception: bool = False) -> str:
    """Waits, and gives the message of the error that a read would raise, or ``""``.

    Invalid buffers never become an array, so only an operation can be at fault. With
    `exception`, its error is raised.
    """
    if exception:
        _core.evaluate([as_handle(array)]).wait()
    return _core.validity_error(as_handle(array))


def is_valid(array: ArrayLike, *, exception: bool = False) -> bool:
    """Whether `validity_error` finds nothing."""
    return not validity_error(array, exception=exception)
