"""Shows how time, memory, launches and readbacks grow from 1 to 10 million lists."""

import argparse
from collections.abc import Callable
from typing import Any

import numpy as np

import serrate as ak
from libraries import least_seconds
from report import table

OPERATIONS: dict[str, Callable[[Any], Any]] = {
    "x * sum(x, -1)": lambda x: x * ak.sum(x, axis=-1),
    "std(x, -1)": lambda x: ak.std(x, axis=-1),
    "sum(x, 0)": lambda x: ak.sum(x, axis=0),
    "x[x > 0.5]": lambda x: x[x > 0.5],
    "x[::-1, 1:]": lambda x: x[::-1, 1:],
    "concatenate([x, x], 1)": lambda x: ak.concatenate([x, x], axis=1),
    "pad_none, fill_none": lambda x: ak.fill_none(ak.pad_none(x, 4), 0),
    "combinations(x, 2)": lambda x: ak.combinations(x, 2),
    "cartesian([x, x])": lambda x: ak.cartesian([x, x]),
    "sort(x)": ak.sort,
    "unique(x)": lambda x: ak.unique(x, axis=-1),
    "cumsum(x)": ak.cumsum,
}


def cost(operation: Callable[[Any], Any], x: Any) -> list[float]:
    """Milliseconds, megabytes above the input, launches and readbacks."""
    ak.evaluate(operation(x)).wait()  # A first run fills the pool, and may be too slow to repeat.
    seconds = least_seconds(lambda: ak.evaluate(operation(x)).wait())
    ak.synchronize()
    ak.reset_stats()
    before = ak.stats()["bytes_in_use"]
    ak.evaluate(operation(x)).wait()
    stats = ak.stats()
    megabytes = (stats["peak_bytes"] - before) / 1e6
    return [1e3 * seconds, megabytes, stats["launches"], stats["size_readbacks"]]


def main() -> None:
    """Prints a table in Markdown, for lists whose lengths are Poisson(3)."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--backend", default="auto")
    backend = parser.parse_args().backend
    random = np.random.default_rng(0)
    inputs = []
    for lists in (10**6, 10**7):
        counts = random.poisson(3, lists)
        values = ak.from_numpy(random.random(counts.sum(), dtype=np.float32))
        inputs.append(ak.to_backend(ak.unflatten(values, counts), backend))
    rows = []
    for name, operation in OPERATIONS.items():
        small, large = (cost(operation, x) for x in inputs)
        rows.append(
            [f"`{name}`", *(f"{a:.3g} → {b:.4g}" for a, b in zip(small, large, strict=True))]
        )
    print(table([inputs[0].device, "ms", "MB", "launches", "readbacks"], rows), end="")


if __name__ == "__main__":
    main()
