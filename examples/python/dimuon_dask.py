"""The dimuon spectrum on a Dask cluster, with one task for each file."""

import argparse
from pathlib import Path
from typing import Any

from distributed import Client

import serrate as ak
from dimuon import COLUMNS, describe, spectrum


def count_pairs(file: str) -> Any:
    """Runs on a worker's best device. The result goes to the CPU, which every process has."""
    counts, _ = ak.accumulate(spectrum, file, columns=COLUMNS, backend="auto", progress=False)
    return ak.to_backend(counts, "cpu")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+")
    parser.add_argument("--scheduler", help="by default, two workers are started on this machine")
    args = parser.parse_args()
    local = {
        "n_workers": 2,
        "threads_per_worker": 1,
        "host": "127.0.0.1",
        "dashboard_address": None,
    }
    with Client(args.scheduler) if args.scheduler else Client(**local) as client:
        client.upload_file(str(Path(__file__).with_name("dimuon.py")))
        total = client.submit(sum, client.map(count_pairs, args.files))
        print(describe(total.result()))
