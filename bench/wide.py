"""Times work that is bound by launches and by the host: many sums, a gradient, and its plan."""

import argparse
import statistics
import sys
import time
from collections.abc import Callable, Iterable
from importlib import import_module
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np

import serrate as ak


def report(name: str, build: Callable[[], Iterable[Any]], repeats: int) -> None:
    """Prints the time of the first pass, and the medians of the others."""
    calls, totals = [], []
    for _ in range(1 + repeats):
        ak.reset_stats()
        start = time.perf_counter()
        work = ak.evaluate(*build())
        calls.append(time.perf_counter() - start)
        work.wait()
        totals.append(time.perf_counter() - start)
    stats = ak.stats()
    total, calling = (1e3 * statistics.median(times[1:]) for times in (totals, calls))
    print(
        f"{name:32} first {1e3 * totals[0]:8.2f} ms, then {total:8.2f} ms ({calling:.2f} calling);"
        f" {stats['launches']} launches, peak {stats['peak_bytes'] / 2**20:.0f} MiB",
        flush=True,
    )


def report_gradient(
    name: str, loss: Callable[[Any], Any], at: dict[str, Any], repeats: int
) -> None:
    """Reports a value with its gradient, without a plan and with one."""
    gradient = ak.value_and_grad(loss)

    def step(variables: dict[str, Any]) -> list[Any]:
        value, slopes = gradient(variables)
        return [value, *slopes.values()]

    planned = ak.plan(step)
    report(name, lambda: step(at), repeats)
    report(f"{name}, as a plan", lambda: planned(at), repeats)


def resident(data: Any, backend: str) -> Any:
    array = ak.to_backend(data, backend)
    ak.evaluate(array).wait()
    return array


def report_covariance(folder: Path, models: int, backend: str, repeats: int) -> None:
    sys.path.insert(0, str(folder))
    model = import_module("model")
    features, parameters = model.make_inputs(models)
    x = resident(features, backend)
    functions = SimpleNamespace(exp=np.exp, cdist=ak.cdist)
    report_gradient(
        f"{models} covariances",
        lambda p: ak.sum(model.covariance(functions, x, p)),
        {name: resident(value, backend) for name, value in parameters.items()},
        repeats,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--backend", default="auto")
    parser.add_argument("--repeats", type=int, default=20)
    parser.add_argument("--model", type=Path, help="a folder whose model.py has a covariance")
    parser.add_argument("--models", type=int, nargs="*", default=[1, 20], help="its batch sizes")
    args = parser.parse_args()

    for models in args.models if args.model else ():
        report_covariance(args.model, models, args.backend, args.repeats)

    random = np.random.default_rng(0)
    arrays = [resident(random.normal(size=n), args.backend) for n in range(10, 10_010, 10)]
    report("1,000 sums", lambda: [ak.sum(x) for x in arrays], args.repeats)
    report("1,000 sums of squares", lambda: [ak.sum(x * x) for x in arrays], args.repeats)

    counts = random.poisson(3, 1_000_000)
    data = resident(ak.unflatten(random.normal(size=counts.sum()), counts), args.backend)

    def likelihood(p: dict[str, Any]) -> Any:
        density = np.exp(-0.5 * ((data - p["mean"]) / p["width"]) ** 2) / p["width"]
        return -ak.sum(np.log(ak.sum(density, axis=1) + 0.1))

    start = {"mean": resident(0.1, args.backend), "width": resident(1.2, args.backend)}
    report_gradient("jagged likelihood", likelihood, start, args.repeats)


if __name__ == "__main__":
    main()
