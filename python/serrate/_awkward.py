"""Exchange with Awkward Array, and so with uproot, on the CPU and on CUDA."""

import json
from typing import Any

from . import _core, _foreign
from ._array import ArrayLike, as_handle, wrap
from ._tensors import to_cupy


def from_awkward(array: Any) -> Any:
    """An array or record that shares the memory of Awkward Array's, on the same device.

    Invalid offsets raise ValueError: at once on the CPU, and at a read on a GPU.
    """
    return wrap(_foreign.from_awkward(array))


def to_awkward(array: ArrayLike) -> Any:
    """Reads an array, record or value as Awkward Array's, which shares its memory.

    An array on CUDA stays there. Awkward Array has no HIP backend, so one on HIP is copied to the
    CPU.
    """
    import awkward

    handle = as_handle(array)
    if handle.ndim() == 0:
        return to_awkward(wrap(handle.slice((None,))))[0]
    if not handle.device().startswith("cuda"):
        form, length, on_host = _core.to_buffers(handle)
        return awkward.from_buffers(json.loads(form), length, on_host)
    form, length, handles = _core.to_buffer_arrays(handle)
    _core.evaluate(list(handles.values()))
    buffers = {key: to_cupy(wrap(data)) for key, data in handles.items()}
    return awkward.from_buffers(json.loads(form), length, buffers, backend="cuda")
