"""Time the CPU's maths functions: the CPU time of `sum(f(x))`, in nanoseconds for each item."""

import time

import numpy as np

import serrate as ak

ITEMS = 1 << 19
RUNS = 9
# Each function's arguments are drawn evenly from a range.
RANGES = {
    (-3.2, 3.2): "negative sin cos tan sinh cosh tanh exp exp2 expm1",
    (-9, 9): "arctan arctan2 arcsinh hypot cbrt",
    (-1, 1): "arcsin arccos arctanh",
    (1, 9): "log log2 log10 log1p arccosh power",
}


def nanoseconds(function: np.ufunc, values: np.ndarray) -> float:
    """Return the least of several runs."""
    operands = [ak.Array(row, backend="cpu") for row in values[: function.nin]]
    times = []
    for _ in range(RUNS):
        start = time.process_time_ns()
        float(ak.sum(function(*operands)))
        times.append(time.process_time_ns() - start)
    return min(times) / ITEMS


def main() -> None:
    """Print a row for each function. That of `negative` is the cost of the load and the sum."""
    ak.set_wait_policy("sleep")
    print(ak.device_report()[0].description)
    print(f"{'':10}{'float32':>9}{'float64':>9}")
    for (low, high), names in RANGES.items():
        values = np.random.default_rng(1).uniform(low, high, (2, ITEMS))
        for name in names.split():
            function = getattr(np, name)
            narrow, wide = (nanoseconds(function, values.astype(t)) for t in ("f4", "f8"))
            print(f"{name:10}{narrow:9.2f}{wide:9.2f}")


if __name__ == "__main__":
    main()
