"""Streams several times a device's memory limit through q5, and times each stage alone.

One file is read many times, so it comes from the page cache and reading means decoding.
"""

import argparse
import math
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import serrate as ak
from simulated import q5, write_events


def median_seconds(work: Callable[[], object], repeats: int) -> float:
    """After one run that is not counted."""
    times = []
    for _ in range(repeats + 1):
        start = time.perf_counter()
        work()
        ak.synchronize()
        times.append(time.perf_counter() - start)
    return statistics.median(times[1:])


def time_stages(files: list[Path], device: str, args: argparse.Namespace) -> dict[str, float]:
    """Each stage handles all the data, with its input ready."""
    options = {"readers": args.readers, "progress": False}
    whole = ak.from_parquet(files[0])
    on_host = [
        ak.copy(whole[first : first + args.group_rows])
        for first in range(0, len(whole), args.group_rows)
    ]
    on_device = [ak.to_backend(chunk, device) for chunk in on_host]

    def read() -> None:
        for chunk in ak.iterate(files, **options):
            ak.evaluate(chunk)

    def upload() -> None:
        for chunk in on_host * len(files):
            ak.to_backend(chunk, device)

    def compute() -> None:
        total: Any = 0
        for chunk in on_device * len(files):
            total = total + q5(chunk)
            ak.evaluate(total)

    return {work.__name__: median_seconds(work, args.repeats) for work in (read, upload, compute)}


def main() -> None:
    """Prints a table in Markdown, and fails if the histogram is wrong or the limit is exceeded."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--backend", default="auto")
    parser.add_argument("--limit", type=int, default=2048, help="in MiB")
    parser.add_argument("--times", type=int, default=4, help="the data's size, in limits")
    parser.add_argument("--events", type=int, default=4_000_000, help="in the file")
    parser.add_argument("--group-rows", type=int, default=500_000)
    parser.add_argument("--readers", type=int)
    parser.add_argument("--repeats", type=int, default=3)
    args = parser.parse_args()

    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "events.parquet")
        size = write_events(path, args.events, args.group_rows)
        files = [path] * math.ceil(args.times * args.limit * 2**20 / size)
        whole = q5(ak.to_backend(ak.from_parquet(path), args.backend))
        device, expected = whole.device, (whole * len(files)).to_list()
        stages = time_stages(files, device, args)

        def stream() -> None:
            counts = ak.accumulate(q5, files, backend=device, readers=args.readers, progress=False)
            if counts.to_list() != expected:
                sys.exit("the streamed histogram is not that of the whole file")

        ak.set_memory_limit(device, args.limit * 2**20)
        together = median_seconds(stream, args.repeats)

    print(f"{size * len(files) / 2**30:.2f} GiB on {device}, with a limit of {args.limit} MiB\n")
    print("| stage | seconds |\n|---|---:|")
    for name, seconds in (stages | {"all three, streamed": together}).items():
        print(f"| {name} | {seconds:.3f} |")
    print(f"\nStreaming takes {together / max(stages.values()):.2f} times the slowest stage.")


if __name__ == "__main__":
    main()
