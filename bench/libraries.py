"""Times operations on each list with serrate and with the Python libraries that have them.

It prints one line of JSON for each library, and checks every result against serrate's.
"""

import argparse
import importlib
import json
import time
from collections.abc import Callable, Iterator
from importlib.util import find_spec
from typing import Any

import numpy as np
from numpy.typing import NDArray

import serrate

# Each operation has a function that ends once the result is complete, and one that reads that.
Operations = dict[str, Callable[[], Any]]
Library = tuple[Operations, Callable[[Any], Any]]
Values = NDArray[np.float32]
Offsets = NDArray[np.int64]


def with_awkward_api(ak: Any, values: Values, offsets: Offsets, backend: str) -> Library:
    """serrate or Awkward Array."""
    lists = ak.to_backend(ak.unflatten(ak.from_numpy(values), np.diff(offsets)), backend)

    def completed(result: Any) -> Any:
        if ak is serrate:
            serrate.evaluate(result).wait()
        elif backend == "cuda":
            importlib.import_module("cupy").cuda.Device().synchronize()
        return result

    operations: Operations = {
        "sum": lambda: completed(ak.sum(lists, axis=1)),
        "max": lambda: completed(ak.max(lists, axis=1, mask_identity=False)),
        "argmax": lambda: completed(ak.argmax(lists, axis=1, mask_identity=False)),
        "mask": lambda: completed(lists[lists > 0.5]),
        "sort": lambda: completed(ak.sort(lists, axis=1)),
    }
    if ak is serrate:
        operations["cumsum"] = lambda: completed(ak.cumsum(lists))
    return operations, lambda result: ak.to_numpy(ak.to_backend(ak.ravel(result), "cpu"))


def with_torch(torch: Any, values: Values, offsets: Offsets, backend: str) -> Library:
    """PyTorch reduces segments, and has none of the other operations."""
    items, bounds = (torch.from_numpy(array).to(backend) for array in (values, offsets))

    def reduce(kind: str) -> Any:
        result = torch.segment_reduce(items, kind, offsets=bounds, unsafe=True)
        if backend != "cpu":
            torch.cuda.synchronize()
        return result

    operations: Operations = {"sum": lambda: reduce("sum"), "max": lambda: reduce("max")}
    return operations, lambda result: result.cpu().numpy()


def with_polars(polars: Any, values: Values, offsets: Offsets, _backend: str) -> Library:
    """Polars' operations on a column of lists."""
    arrow = importlib.import_module("pyarrow")
    lists = polars.Series(arrow.LargeListArray.from_arrays(offsets, values)).list
    operations: Operations = {
        "sum": lists.sum,
        "max": lambda: lists.max().fill_null(-np.inf),
        "argmax": lambda: lists.arg_max().cast(polars.Int64).fill_null(-1),
        "mask": lambda: lists.filter(polars.element() > 0.5),
        "sort": lists.sort,
        "cumsum": lambda: lists.eval(polars.element().cum_sum()),
    }

    def read(result: Any) -> Any:
        return result.to_arrow().flatten() if result.dtype.is_nested() else result

    return operations, read


LIBRARIES: dict[str, Callable[[Any, Values, Offsets, str], Library]] = {
    "serrate": with_awkward_api,
    "awkward": with_awkward_api,
    "torch": with_torch,
    "polars": with_polars,
}


def least_seconds(operation: Callable[[], Any]) -> float:
    """The least time of a few runs."""
    times: list[float] = []
    while len(times) < 5 and sum(times) < 1:
        start = time.perf_counter()
        operation()
        times.append(time.perf_counter() - start)
    return min(times)


def measure(names: list[str], backend: str, items: int, mean: int) -> Iterator[dict[str, Any]]:
    """The times of each library, on lists whose lengths are Poisson with this mean."""
    random = np.random.default_rng(0)
    offsets = np.append(0, np.cumsum(random.poisson(mean, items // mean)))
    values = random.random(offsets[-1], dtype=np.float32)
    expected: dict[str, Any] = {}
    for name in ["serrate", *names]:
        module = importlib.import_module(name)
        operations, read = LIBRARIES[name](module, values, offsets, backend)
        seconds = {}
        for label, operation in operations.items():
            start = time.perf_counter()
            result = operation()
            first = time.perf_counter() - start
            found = np.asarray(read(result))
            if not np.allclose(found, expected.setdefault(label, found), rtol=1e-5):
                raise SystemExit(f"{name} and serrate differ in {label}")
            # On a GPU a first run also compiles, and on the CPU a long one can stand by itself.
            is_enough = backend == "cpu" and first > 2
            seconds[label] = first if is_enough else least_seconds(operation)
        yield {
            "engine": name,
            "version": module.__version__,
            "lists": f"{items} items, Poisson({mean})",
            "seconds": seconds,
        }


def peers_for(backend: str) -> list[str]:
    """The installed libraries that run on a backend."""
    on_gpu = ["torch", "awkward"] if find_spec("cupy") else ["torch"]
    names = {"cpu": ["awkward", "polars", "torch"], "cuda": on_gpu}.get(backend, [])
    return [name for name in names if find_spec(name)]


def main() -> None:
    """Prints the results as they come."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--backend", default="cpu")
    parser.add_argument("--items", type=int, default=2**24)
    parser.add_argument("--means", type=int, nargs="+", default=[3, 30])
    args = parser.parse_args()
    for mean in args.means:
        for result in measure(peers_for(args.backend), args.backend, args.items, mean):
            print(json.dumps(result), flush=True)


if __name__ == "__main__":
    main()
