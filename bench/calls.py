"""What a call costs its Python caller, on 1,024 floats, beside PyTorch if it is there."""

import argparse
import importlib
import importlib.util
import statistics
import time
from collections.abc import Callable
from typing import Any

import numpy as np

import serrate as ak

CALLS = 200
ROUNDS = 25


def microseconds(call: Callable[[Any], Any], first: Any) -> float:
    """The median time of `call(last result)`."""
    times = []
    for _ in range(ROUNDS):
        last = first
        start = time.perf_counter()
        for _ in range(CALLS):
            last = call(last)
        times.append((time.perf_counter() - start) / CALLS)
        ak.evaluate(last).wait()
    return 1e6 * statistics.median(times)


def main() -> None:
    """Prints one line for each call."""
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
    if importlib.util.find_spec("torch"):
        torch = importlib.import_module("torch")
        tensor = torch.tensor(host, device="cpu" if x.device == "cpu" else "cuda")
        calls["PyTorch x.sum().item()"] = lambda _: tensor.sum().item()
    for name, call in calls.items():
        print(f"{x.device:8}{name:24}{microseconds(call, x):8.2f} us")


if __name__ == "__main__":
    main()
