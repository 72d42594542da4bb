"""Times an analysis that uses 10 of 1,500 columns, with and without naming them.

One file is read many times, so it comes from the page cache.
"""

import argparse
import statistics
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

import serrate as ak

USED = [f"c{number}" for number in range(0, 1500, 150)]


def write_wide(path: Path, rows: int, group_rows: int) -> None:
    """Nullable columns of reals, of which most are lists, in collections of ten."""
    random = np.random.default_rng(1)
    columns = {}
    for first in range(0, 1500, 10):
        offsets = np.concatenate([[0], np.cumsum(random.poisson(2, rows))]).astype(np.int32)
        for number in range(first, first + 10):
            is_flat = first % 450 < 150
            values = pa.array(random.random(rows if is_flat else offsets[-1], np.float32))
            columns[f"c{number}"] = values if is_flat else pa.ListArray.from_arrays(offsets, values)
    pq.write_table(pa.table(columns), path, group_rows, compression="zstd", use_dictionary=False)


def analysis(events: Any) -> list[Any]:
    """A histogram of each column that is used, after a cut on the first."""
    chosen = events[events[USED[0]] > 0.5]
    return [ak.histogram(chosen[name], 20, (0, 1))[0] for name in USED]


def main() -> None:
    """Prints a table in Markdown, and fails if the results differ or the ratio is too high."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--backend", default="auto")
    parser.add_argument("--events", type=int, default=50_000, help="in the file")
    parser.add_argument("--group-rows", type=int, default=25_000)
    parser.add_argument("--files", type=int, default=40)
    parser.add_argument("--repeats", type=int, default=9)
    parser.add_argument("--within", type=float, help="fail above this ratio")
    args = parser.parse_args()

    ways = {"named": USED, "not named": None}
    times: dict[str, list[float]] = {way: [] for way in ways}
    results = {}
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "wide.parquet")
        write_wide(path, args.events, args.group_rows)
        for _ in range(args.repeats + 1):
            for way, columns in ways.items():
                start = time.perf_counter()
                totals = ak.accumulate(
                    analysis,
                    [path] * args.files,
                    columns=columns,
                    backend=args.backend,
                    progress=False,
                )
                times[way].append(time.perf_counter() - start)
                results[way] = [counts.to_list() for counts in totals]
    if results["named"] != results["not named"]:
        sys.exit("the histograms differ")

    seconds = {way: statistics.median(runs[1:]) for way, runs in times.items()}
    ratio = seconds["not named"] / seconds["named"]
    print(f"{args.events * args.files} events on {totals[0].device}\n")
    print("| columns | seconds |\n|---|---:|")
    for way, median in seconds.items():
        print(f"| {way} | {median:.3f} |")
    print(f"\nNaming none takes {ratio:.2f} times as long.")
    sys.exit(int(args.within is not None and ratio > args.within))


if __name__ == "__main__":
    main()
