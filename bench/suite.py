"""Runs every benchmark on every device, and writes the results as one JSON file."""

import argparse
import json
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import serrate
from libraries import peers_for
from queries import SHARED

HERE = Path(__file__).resolve().parent


def google_benchmark(build: Path) -> dict[str, Any]:
    """The primitives and the costs of calls, in Google Benchmark's format."""
    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder) / "results.json"
        subprocess.run([build / "bin/serrate_bench", f"--benchmark_out={output}"], check=True)
        return dict(json.loads(output.read_text(encoding="utf-8")))


def lines_from(script: str, backend: str, *arguments: object) -> list[dict[str, Any]]:
    """What a script measures, in a process of its own so that no engine disturbs another."""
    command = [sys.executable, str(HERE / script), "--backend", backend, *map(str, arguments)]
    output = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout
    return [json.loads(line) | {"backend": backend} for line in output.splitlines()]


def time_queries(args: argparse.Namespace, backend: str) -> list[dict[str, Any]]:
    """The ADL queries, with each engine that runs on a backend."""
    engines = ["serrate"]
    if (args.build / f"lib/libhandwritten_{backend}.so").exists():
        engines.append("handwritten")
    if "awkward" in peers_for(backend):
        engines.append("awkward")
    options = ["--shared", args.shared, "--build", args.build, "--events", *args.events]
    return [row for name in engines for row in lines_from("queries.py", backend, name, *options)]


def time_analysis(args: argparse.Namespace, backend: str) -> list[dict[str, Any]]:
    """The whole analysis, whose hand-written loop has no HIP version."""
    if backend == "hip":
        return []
    engines = ["serrate", *{"awkward"}.intersection(peers_for(backend))]
    options = ["--shared", args.shared, "--files", args.files]
    return [row for name in engines for row in lines_from("whole.py", backend, name, *options)]


def time_wide_model(args: argparse.Namespace, backend: str) -> list[dict[str, Any]]:
    """A step of the wide model with its gradient, beside `torch.compile` on an NVIDIA GPU."""
    engines = {"serrate": ["--module", "serrate"]}
    if backend == "cuda" and "torch" in peers_for(backend):
        engines["torch.compile"] = ["--module", "torch", "--mode", "compile"]
    rows = []
    for engine, options in engines.items():
        command = [sys.executable, args.shared / "wide/run.py", "--backend", backend, *options]
        output = subprocess.check_output([*command, "--models", "1", "20"], text=True)
        seconds = {name: float(ms) / 1e3 for name, ms in re.findall(r"(.+): (\S+) ms", output)}
        rows.append(
            {"engine": engine, "backend": backend, "lists": "the wide model", "seconds": seconds}
        )
    return rows


def main() -> None:
    """Stops at the first wrong result."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, required=True)
    parser.add_argument("--output", type=Path, required=True)
    parser.add_argument("--shared", type=Path, default=SHARED, help="holds adl/, whole/ and data/")
    parser.add_argument("--events", type=int, nargs="+", default=[8000, 10**6, 10**7])
    parser.add_argument("--items", type=int, default=2**24, help="for the Python libraries")
    parser.add_argument("--files", type=int, default=20, help="for the whole analysis")
    args = parser.parse_args()

    results: dict[str, Any] = google_benchmark(args.build)
    results |= {"queries": [], "libraries": [], "analysis": []}
    for backend in dict.fromkeys(name.split(":")[0] for name in serrate.devices()):
        results["libraries"] += lines_from("libraries.py", backend, "--items", args.items)
        results["libraries"] += lines_from("flat.py", backend) + lines_from("calls.py", backend)
        if args.shared.is_dir():
            results["libraries"] += time_wide_model(args, backend)
            results["queries"] += time_queries(args, backend)
            results["analysis"] += time_analysis(args, backend)
        else:
            print(f"leaving out the queries, analysis and model: {args.shared} does not exist")
    args.output.write_text(json.dumps(results, indent=1), encoding="utf-8")
    print(f"wrote {args.output}")


if __name__ == "__main__":
    main()
