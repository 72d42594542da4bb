"""Times sorts and histograms of flat arrays, beside NumPy or CuPy, and of strings beside Awkward.

It prints one line of JSON for each library and workload, and checks every result.
"""

import argparse
import functools
import importlib
import json
from collections.abc import Callable, Iterator
from importlib.util import find_spec
from typing import Any

import numpy as np

import serrate
from libraries import least_seconds

#: A label, serrate's function and the peer's. Each gives an array.
Case = tuple[str, Callable[[], Any], Callable[[], Any]]


def resident(values: Any, backend: str) -> Any:
    """The values on the device."""
    array = serrate.to_backend(values, backend)
    serrate.evaluate(array).wait()
    return array


def sorts(peer: Any, backend: str, items: int) -> Iterator[Case]:
    """Of normal reals. Each library's argsort is stable."""
    for dtype in ("float32", "float64"):
        values = np.random.default_rng(0).normal(size=items).astype(dtype)
        ours, theirs = resident(values, backend), peer.asarray(values)
        for name in ("sort", "argsort"):
            options = {"kind": "stable"} if name == "argsort" else {}
            yield (
                f"{name} of {dtype}",
                functools.partial(getattr(serrate, name), ours),
                functools.partial(getattr(peer, name), theirs, **options),
            )


def histograms(peer: Any, backend: str, items: int) -> Iterator[Case]:
    """Of uniform float32, with weights of float64 so that no library's sums are coarse."""
    random = np.random.default_rng(0)
    host = random.random(items, dtype=np.float32), random.random(items)
    ours, theirs = [resident(x, backend) for x in host], [peer.asarray(x) for x in host]

    def fill(library: Any, data: list[Any], bins: int) -> Any:
        return library.histogram(data[0], bins, (0, 1), weights=data[1])[0]

    for bins in (50, 100_000):
        repeats = {fill(serrate, ours, bins).to_numpy().tobytes() for _ in range(3)}
        if len(repeats) > 1:
            raise SystemExit("a weighted histogram has changed its bits")
        yield (
            f"weighted, {bins:,} bins",
            functools.partial(fill, serrate, ours, bins),
            functools.partial(fill, peer, theirs, bins),
        )


def string_sorts(awkward: Any, backend: str, items: int) -> Iterator[Case]:
    """Of paths that differ only in their last digits."""
    numbers = np.random.default_rng(0).integers(0, 10**9, items)
    for length in (40, 200):
        prefix = ("/store/data/Run2026/" * 10)[:length]
        theirs = awkward.Array([f"{prefix}{number}" for number in numbers])
        yield (
            f"sort, {length} bytes in common",
            functools.partial(serrate.sort, resident(theirs, backend)),
            functools.partial(awkward.sort, theirs),
        )


def compare(peer: Any, workload: str, cases: Iterator[Case]) -> None:
    """Prints serrate's line, and then the peer's."""
    on_gpu = peer.__name__ == "cupy"

    def complete_ours(function: Callable[[], Any]) -> None:
        serrate.evaluate(function()).wait()

    def complete_theirs(function: Callable[[], Any]) -> None:
        function()
        if on_gpu:
            peer.cuda.runtime.deviceSynchronize()

    seconds: dict[Any, dict[str, float]] = {serrate: {}, peer: {}}
    for label, ours, theirs in cases:
        found, expected = ours(), theirs()
        if peer.__name__ == "awkward":
            agrees = found.to_list() == expected.to_list()
        else:
            agrees = np.allclose(found.to_numpy(), expected.get() if on_gpu else expected, 1e-9, 0)
        if not agrees:
            raise SystemExit(f"{peer.__name__} and serrate differ in {label}")
        del found, expected
        seconds[serrate][label] = least_seconds(functools.partial(complete_ours, ours))
        seconds[peer][label] = least_seconds(functools.partial(complete_theirs, theirs))
    for library, times in seconds.items():
        row = {"engine": library.__name__, "version": library.__version__, "lists": workload}
        print(json.dumps(row | {"seconds": times}), flush=True)


def main() -> None:
    """Prints the results as they come."""
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--backend", default="cpu")
    parser.add_argument("--items", type=int, help="by default 2^26, or 2^24 on the CPU")
    args = parser.parse_args()
    on_cpu = args.backend == "cpu"
    items = args.items or 2 ** (24 if on_cpu else 26)
    if on_cpu or (args.backend == "cuda" and find_spec("cupy")):
        peer = importlib.import_module("numpy" if on_cpu else "cupy")
        compare(peer, f"sorts of {items} reals", sorts(peer, args.backend, items))
        compare(peer, f"histograms of {items} reals", histograms(peer, args.backend, items))
    if on_cpu and find_spec("awkward"):
        awkward = importlib.import_module("awkward")
        strings = items // 64
        compare(awkward, f"{strings} strings", string_sorts(awkward, args.backend, strings))


if __name__ == "__main__":
    main()
