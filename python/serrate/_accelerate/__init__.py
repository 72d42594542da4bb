"""Objects of other libraries, run by serrate. A library is imported only when one is given."""

import functools
import importlib.util
import os
from typing import Any

from .. import _core, errors
from .._foreign import is_from

#: An error or a fallback names the line that called into these.
_LIBRARIES = (
    *("awkward", "boost_histogram", "coffea", "correctionlib", "hist", "numba", "numpy", "scipy"),
    *("uproot", "vector"),
)


@functools.cache
def _look_past_libraries() -> None:
    for name in _LIBRARIES:
        spec = importlib.util.find_spec(name)
        for folder in (spec and spec.submodule_search_locations) or ():
            _core.skip_callers_in(folder + os.sep)
    _core.skip_callers_in(importlib.import_module("contextlib").__file__ or "contextlib")


def accelerate(value: Any, backend: str = "auto") -> Any:
    """The same object for its users, whose work serrate does.

    Whatever serrate lacks is done by the object's own library on the host; see `fallbacks`.

    Args:
        value: An `awkward.Array`, such as coffea's NanoEvents, which keeps its behaviours and reads
            a virtual column when that is first used; a histogram of `hist` or `boost_histogram`,
            which is copied; or correctionlib's `Correction`, `CompoundCorrection` or
            `CorrectionSet`.
        backend: The device, as for `to_backend`.
    """
    _look_past_libraries()
    if is_from(value, "awkward"):
        from .array import accelerate_array

        return accelerate_array(value, _core.device_name(backend))
    if is_from(value, "boost_histogram"):
        from .histograms import accelerate_histogram

        return accelerate_histogram(value, backend)
    if is_from(value, "correctionlib"):
        from .corrections import accelerate_correction

        return accelerate_correction(value, backend)
    raise errors.TypeError(
        "accelerate takes an awkward.Array, a hist.Hist or correctionlib's corrections, "
        f"not a {type(value).__name__}"
    )
