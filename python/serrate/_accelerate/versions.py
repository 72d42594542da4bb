"""The releases of other libraries that `accelerate` works with."""

import functools
import importlib
import re

from .. import errors

#: The tests run against these, and against the newest in cmake/setup's requirements.
OLDEST = {
    "awkward": (2, 9),
    "boost_histogram": (1, 6),
    "coffea": (2026, 7),
    "correctionlib": (2, 7),
    "uproot": (5, 7),
    "vector": (1, 7),
}


def refuse_release(library: str, fault: str) -> errors.NotImplementedError:
    """The error for a release that `accelerate` cannot use."""
    version = importlib.import_module(library).__version__
    return errors.NotImplementedError(
        f"serrate.accelerate does not work with {library} {version}, which {fault}"
    )


@functools.cache
def require_release(library: str) -> None:
    """Refuses a release that is too old."""
    version = importlib.import_module(library).__version__
    oldest = OLDEST[library]
    if tuple(map(int, re.findall(r"\d+", version)[:2])) < oldest:
        raise refuse_release(library, f"is older than {oldest[0]}.{oldest[1]}")
