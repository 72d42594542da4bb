"""Times q5 over many files on one MPI rank and on several, each confined to one core."""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path


def one_cpu_of_each_core() -> list[int]:
    """Two threads of one core would not be two cores."""
    cores: dict[str, int] = {}
    for cpu in sorted(os.sched_getaffinity(0)):
        siblings = Path(f"/sys/devices/system/cpu/cpu{cpu}/topology/thread_siblings_list")
        cores.setdefault(siblings.read_text() if siblings.exists() else str(cpu), cpu)
    return list(cores.values())


def run_rank(path: str, copies: int, repeats: int) -> None:
    """Rank 0 prints the median time and the counts."""
    cpus = one_cpu_of_each_core()
    os.sched_setaffinity(0, {cpus[int(os.environ["OMPI_COMM_WORLD_LOCAL_RANK"]) % len(cpus)]})
    import serrate as ak
    from simulated import q5

    cluster = ak.Cluster()
    times = []
    for files in [[path] * cluster.size, *[[path] * copies] * repeats]:
        start = time.perf_counter()
        counts = cluster.accumulate(q5, files, backend="cpu", progress=False).get()
        times.append(time.perf_counter() - start)
    if cluster.rank == 0:
        print(json.dumps([statistics.median(times[1:]), counts.to_list()]))


def main() -> None:
    """Prints a table in Markdown, and fails if the counts differ."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--ranks", type=int, nargs="+", default=[1, 2, 4, 8])
    parser.add_argument("--events", type=int, default=2_000_000, help="in the file")
    parser.add_argument("--copies", type=int, default=20, help="how often the file is read")
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--rank-of", metavar="FILE", help=argparse.SUPPRESS)
    args = parser.parse_args()
    if args.rank_of:
        run_rank(args.rank_of, args.copies, args.repeats)
        return

    from simulated import write_events

    results = {}
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "events.parquet")
        write_events(path, args.events, 100_000)
        for ranks in args.ranks:
            command = ["mpirun", "--allow-run-as-root", "--oversubscribe", "--bind-to", "none"]
            command += ["-n", str(ranks), sys.executable, *sys.argv, "--rank-of", str(path)]
            output = subprocess.check_output(command, env=os.environ | {"OMP_NUM_THREADS": "1"})
            results[ranks] = json.loads(output.splitlines()[-1])
    first_seconds, first_counts = results[args.ranks[0]]
    print(f"{args.events * args.copies} events, {len(one_cpu_of_each_core())} cores\n")
    print("| ranks | seconds | speed |\n|---:|---:|---:|")
    for ranks, (seconds, counts) in results.items():
        if counts != first_counts:
            sys.exit(f"{ranks} ranks give other counts")
        print(f"| {ranks} | {seconds:.3f} | {first_seconds / seconds:.2f} |")


if __name__ == "__main__":
    main()
