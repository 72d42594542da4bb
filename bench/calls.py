"""What a call costs its Python caller, on 1,024 floats, beside PyTorch if it is there."""

import argparse
import importlib
import importlib.util
import json
import statistics
import time
from collections.abc import Callable
from typing import Any

import numpy as np

import serrate as ak

CALLS = 200
ROUNDS = 25


def median_seconds(call: Callable[[Any], Any], first: Any) -> float:
    """The median time of `call(last result)`."""
    times = []
    for _ in range(ROUNDS):
        last = first
        start = time.perf_counter()
        for _ in range(CALLS):
            last = call(last)
        times.append((time.perf_counter() - start) / CALLS)
        ak.evaluate(last).wait()
    return statistics.median(times)


def main() -> None:
    """Prints one line of JSON for each library."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--backend", default="auto")
    host = np.random.default_rng(0).random(1024, dtype=np.float32)
    x = ak.to_backend(ak.from_numpy(host), parser.parse_args().backend)
    np.testing.assert_allclose(ak.sum(x).get(), host.sum(), rtol=1e-5)

    calls: dict[str, Callable[[Any], Any]] = {
        "x * 1.5": lambda last: last * 1.5,
        "np.sin(x)": np.sin,
        "sum(x)": lambda _: ak.sum(x),
        "sum(x).get()": lambda _: ak.sum(x).get(),
    }
    engines = {"serrate": calls}
    if importlib.util.find_spec("torch") and ak.backend(x) != "hip":
        torch = importlib.import_module("torch")
        tensor = torch.tensor(host, device=ak.backend(x))
        engines["torch"] = {"sum(x).get()": lambda _: tensor.sum().item()}
    for engine, timed in engines.items():
        seconds = {name: median_seconds(call, x) for name, call in timed.items()}
        print(json.dumps({"engine": engine, "lists": "calls on 1,024 floats", "seconds": seconds}))


if __name__ == "__main__":
    main()
