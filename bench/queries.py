"""Times the ADL queries with serrate and with Awkward Array, and prints the ratios.

It drives the ADL benchmark's own checker, so every timed result is also checked.
"""

import argparse
import re
import statistics
import subprocess
import sys
from pathlib import Path

QUERIES = ("q3", "q4", "q5", "q6", "q7", "q8", "dimuon")
DATA = "data/cms_singlemu_2012b_part1.parquet"


def seconds(shared: Path, module: str, backend: str, events: int) -> dict[str, float]:
    """The median time of each query."""
    command = [sys.executable, str(shared / "adl/check.py"), "--time"]
    command += ["--module", module, "--backend", backend]
    command += ["--data", str(shared / DATA), "--repeat-to", str(events)]
    run = subprocess.run(command, capture_output=True, text=True, check=False)
    if run.returncode != 0:
        sys.exit(f"{module} failed on {backend}:\n{run.stdout}{run.stderr}")
    found = re.findall(r"^PASS \S+ (\S+)\s+median (\S+) s", run.stdout, re.MULTILINE)
    return {query: float(median) for query, median in found}


def main() -> None:
    """Prints a table in Markdown."""
    parser = argparse.ArgumentParser(description=__doc__)
    default = Path(__file__).resolve().parents[2] / "shared"
    parser.add_argument("--shared", type=Path, default=default, help="holds adl/ and data/")
    parser.add_argument("--backend", default="cpu")
    parser.add_argument("--awkward-backend", help="by default, the same")
    parser.add_argument("--events", type=int, default=1_000_000)
    args = parser.parse_args()
    if not (args.shared / DATA).exists():
        parser.error(f"{args.shared / DATA} does not exist")

    ours = seconds(args.shared, "serrate", args.backend, args.events)
    theirs = seconds(args.shared, "awkward", args.awkward_backend or args.backend, args.events)
    print("| query | serrate, ms | Awkward, ms | ratio |\n|---|---:|---:|---:|")
    ratios = [theirs[query] / ours[query] for query in QUERIES]
    for query, ratio in zip(QUERIES, ratios, strict=True):
        print(f"| {query} | {1e3 * ours[query]:.2f} | {1e3 * theirs[query]:.2f} | {ratio:.1f} |")
    print(f"| geometric mean | | | {statistics.geometric_mean(ratios):.1f} |")


if __name__ == "__main__":
    main()
