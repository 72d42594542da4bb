"""Refuses the integers that a float64 cannot tell from their neighbours."""

from typing import Any

import numpy as np

from . import errors

#: From here on, two integers may give the same float64.
LIMIT = 2**53


def inexact(what: str) -> errors.ValueError:
    """The error for such integers."""
    return errors.ValueError(
        f"{what} would pass through float64, which is not exact for integers of 2**53 or more; "
        "subtract an offset, or give reals"
    )


def real(number: Any, what: str) -> float:
    """The number as a float, unless it is such an integer."""
    plain = number.item() if hasattr(number, "item") else number
    if isinstance(plain, int | np.integer) and abs(int(plain)) >= LIMIT:
        raise inexact(f"{what} {plain}")
    return float(plain)
