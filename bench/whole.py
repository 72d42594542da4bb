"""Times the whole analysis with one engine, and prints the seconds as JSON.

The analysis' own runner makes the events, checks all histograms, and times its yardstick: a
hand-written loop in memory, and pyarrow's decoding from files.
"""

import argparse
import json
import re
import subprocess
import sys
from pathlib import Path
from typing import Any

from queries import SHARED

REPORT = re.compile(r"(?P<events>\d+) events: .* then (?P<own>\S+) ms, .*\((?P<yardstick>\S+) ms\)")


def measure(args: argparse.Namespace, case: str, *options: object) -> dict[str, Any]:
    """Fails if a histogram is wrong."""
    command = [sys.executable, "-B", args.shared / "whole/run.py", "--module", args.engine]
    command += ["--backend", args.backend, "--runs", args.runs, *options]
    done = subprocess.run(list(map(str, command)), stdout=subprocess.PIPE, text=True, check=False)
    print(case, done.stdout.strip().rpartition("\n")[2], file=sys.stderr, flush=True)
    found = REPORT.search(done.stdout)
    if done.returncode != 0 or not found:
        sys.exit(f"{args.engine} has failed the whole analysis {case} on {args.backend}")
    return {
        "engine": args.engine,
        "case": case,
        "events": int(found["events"]),
        "seconds": float(found["own"]) / 1e3,
        "yardstick_seconds": float(found["yardstick"]) / 1e3,
    }


def main() -> None:
    """Prints one line for each case."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("engine", choices=["serrate", "awkward"])
    parser.add_argument("--backend", choices=["cpu", "cuda"], default="cpu")
    parser.add_argument("--events", type=int, default=2_000_000, help="in memory, and in a file")
    parser.add_argument("--files", type=int, default=20)
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--shared", type=Path, default=SHARED, help="holds whole/ and data/")
    args = parser.parse_args()

    cases: dict[str, list[object]] = {"in memory": [], "from files": ["--files", args.files]}
    if args.engine == "serrate":
        cases["as a plan"] = ["--plan"]
    for case, options in cases.items():
        print(json.dumps(measure(args, case, "--events", args.events, *options)), flush=True)


if __name__ == "__main__":
    main()
