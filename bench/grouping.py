"""Times `group_by` with a mean of each group against Polars.

    ./dev python bench/grouping.py [--backend cuda] [--rows 10000000]

Every result is checked against the other library's. Each time is the best of several runs, from
inputs that are on the device to results that are complete there.
"""

import argparse
import dataclasses
import time
import timeit
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

import serrate

GROUP_COUNTS = (100, 10_000, 1_000_000)


@dataclasses.dataclass(frozen=True)
class Timer:
    """Gives the milliseconds of the shortest of several runs, after one that is not timed."""

    runs: int
    clock: Callable[[], float]

    def __call__(self, function: Callable[[], Any]) -> float:
        """Times a function."""
        function()
        return 1e3 * min(timeit.repeat(function, timer=self.clock, repeat=self.runs, number=1))


def finished(*arrays: Any) -> tuple[Any, ...]:
    """The arrays, once the device has computed them."""
    serrate.evaluate(*arrays)
    serrate.synchronize()
    return arrays


def tables(rows: int) -> Iterator[tuple[str, Any]]:
    """Polars tables of a key and a float64, with keys in random order."""
    import polars

    random = np.random.default_rng(0)
    values = random.normal(size=rows)
    for count in GROUP_COUNTS:
        choice = random.integers(0, count, rows)
        keys = {
            "small integers": choice,
            "random int64": random.integers(-(2**63), 2**63, count)[choice],
            "strings": polars.Series([f"id{i:010}" for i in range(count)]).gather(choice),
        }
        for kind, key in keys.items():
            yield f"{count:,} {kind}", polars.DataFrame({"key": key, "x": values})


def time_groups(frame: Any, backend: str, best: Timer) -> tuple[float, float]:
    """Both libraries give each group's key and mean. Only serrate's are in order."""
    table = serrate.to_backend(serrate.from_arrow(frame), backend)
    finished(table)

    def ours() -> tuple[Any, ...]:
        groups: Any = serrate.group_by(table, "key")
        return finished(serrate.mean(groups.x, axis=1), groups[:, 0].key)

    def theirs() -> Any:
        return frame.group_by("key").mean()

    means, keys = ours()
    expected = theirs().sort("key")
    if keys.to_list() != expected["key"].to_list():
        raise SystemExit("the keys differ from those of Polars")
    np.testing.assert_allclose(means.to_numpy(), expected["x"].to_numpy(), rtol=0, atol=1e-12)
    del means, keys
    return best(ours), best(theirs)


def show(case: str, ours: float, theirs: float) -> None:
    """Prints one row."""
    print(f"{case:32}{ours:10.2f}{theirs:10.2f}{ours / theirs:8.2f}", flush=True)


def main() -> None:
    """Prints a table."""
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--backend", default="cpu")
    parser.add_argument("--rows", type=int, default=10_000_000)
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--cpu-time", action="store_true", help="of all threads, for busy cores")
    options = parser.parse_args()
    best = Timer(options.runs, time.process_time if options.cpu_time else time.perf_counter)
    print(f"{f'{options.rows:,} rows by keys, ms':32}{'serrate':>10}{'Polars':>10}{'ratio':>8}")
    for case, frame in tables(options.rows):
        show(case, *time_groups(frame, options.backend, best))


if __name__ == "__main__":
    main()
