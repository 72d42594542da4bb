"""Jagged arrays on CPU threads and GPUs, with Awkward Array's interface."""

import atexit as _atexit
import os as _os

from . import _core, errors
from ._array import Array, AsyncValue, Record
from ._buffers import from_buffers, is_valid, to_buffers, validity_error
from ._combinatorics import argcartesian, argcombinations, cartesian, combinations
from ._convert import (
    fields,
    from_iter,
    from_json,
    from_numpy,
    from_parquet,
    to_json,
    to_list,
    to_numpy,
    type,
)
from ._histogram import histogram
from ._reduce import all, any, argmax, argmin, count, count_nonzero, max, min, prod, sum
from ._runtime import (
    AsyncResult,
    DeviceStatus,
    Stream,
    backend,
    current_stream,
    device_report,
    devices,
    evaluate,
    is_ready,
    materialize,
    reset_stats,
    set_memory_limit,
    set_wait_policy,
    stats,
    synchronize,
    to_backend,
    to_backend_async,
    trim_memory,
    when_all,
)
from ._structure import (
    concatenate,
    drop_none,
    firsts,
    flatten,
    local_index,
    num,
    unzip,
    values_astype,
    where,
    with_field,
    zip,
)
from ._types import Type

__all__ = [
    "Array",
    "AsyncResult",
    "AsyncValue",
    "DeviceStatus",
    "Record",
    "Stream",
    "Type",
    "all",
    "any",
    "argcartesian",
    "argcombinations",
    "argmax",
    "argmin",
    "backend",
    "cartesian",
    "combinations",
    "concatenate",
    "count",
    "count_nonzero",
    "current_stream",
    "device_report",
    "devices",
    "drop_none",
    "errors",
    "evaluate",
    "fields",
    "firsts",
    "flatten",
    "from_buffers",
    "from_iter",
    "from_json",
    "from_numpy",
    "from_parquet",
    "histogram",
    "is_ready",
    "is_valid",
    "local_index",
    "materialize",
    "max",
    "min",
    "num",
    "prod",
    "reset_stats",
    "set_memory_limit",
    "set_wait_policy",
    "stats",
    "sum",
    "synchronize",
    "to_backend",
    "to_backend_async",
    "to_buffers",
    "to_json",
    "to_list",
    "to_numpy",
    "trim_memory",
    "type",
    "unzip",
    "validity_error",
    "values_astype",
    "when_all",
    "where",
    "with_field",
    "zip",
]

__version__ = _core.version()

_core.set_package_folder(_os.path.dirname(__file__) + _os.sep)
# Continuations need the interpreter, so they must end before it does.
_atexit.register(_core.shut_down)
