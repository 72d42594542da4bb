"""Gives the time and the peak memory of q5 over some files, and over ten times as many.

Each size runs in a process of its own. One file is read many times, from the page cache.
"""

import argparse
import multiprocessing
import statistics
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import NamedTuple

import serrate as ak
from simulated import q5, write_events


class Run(NamedTuple):
    """What one process has measured. The memory is in MiB."""

    counts: list[int]
    seconds: float
    resident: float
    counted: float


def measure(files: list[Path], backend: str, repeats: int) -> Run:
    """The first pass is not timed."""
    times = []
    for _ in range(repeats + 1):
        start = time.perf_counter()
        counts = ak.accumulate(q5, files, backend=backend, progress=False).to_list()
        times.append(time.perf_counter() - start)
    status = dict(line.split(":", 1) for line in Path("/proc/self/status").read_text().splitlines())
    resident = int(status["VmHWM"].split()[0]) / 2**10
    return Run(counts, statistics.median(times[1:]), resident, ak.stats()["peak_bytes"] / 2**20)


def main() -> None:
    """Prints a table in Markdown, and fails if the histograms are not in proportion."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--backend", default="auto")
    parser.add_argument("--events", type=int, default=2_000_000, help="in the file")
    parser.add_argument("--group-rows", type=int, default=250_000)
    parser.add_argument("--files", type=int, default=20)
    parser.add_argument("--repeats", type=int, default=3)
    args = parser.parse_args()

    runs = {}
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "events.parquet")
        write_events(path, args.events, args.group_rows)
        for files in (args.files, 10 * args.files):
            with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
                job = process.submit(measure, [path] * files, args.backend, args.repeats)
                runs[files] = job.result()
    few, many = runs.values()
    if many.counts != [10 * count for count in few.counts]:
        sys.exit("ten times the files have not given ten times the counts")

    print("| files | seconds | resident MiB | MiB of arrays |\n|---:|---:|---:|---:|")
    for files, run in runs.items():
        print(f"| {files} | {run.seconds:.3f} | {run.resident:.0f} | {run.counted:.0f} |")
    print(
        f"\nTen times the files take {many.seconds / few.seconds:.1f} times the time "
        f"and {many.resident / few.resident:.2f} times the resident memory."
    )


if __name__ == "__main__":
    main()
