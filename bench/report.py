"""Merges the benchmark suite's JSON from several machines into a performance-portability report."""

import argparse
import json
import statistics
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

# For each operation, its share of the floor on each device.
Shares = dict[str, dict[str, float]]
Results = dict[str, Any]


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """A table in Markdown, with numbers in all but its first column."""
    rule = ["---", *["---:"] * (len(header) - 1)]
    return "".join(f"| {' | '.join(row)} |\n" for row in [header, rule, *rows])


def device_name(results: Results, device: str) -> str:
    """What the machine says that a device such as cuda:0, or a backend's first device, is."""
    context = results["context"]
    return str(context.get(device) or context.get(f"{device}:0", device))


def floor_shares(machines: Iterable[Results]) -> Shares:
    """A later measurement of the same operation and device replaces an earlier one."""
    shares: Shares = defaultdict(dict)
    for results in machines:
        for run in results["benchmarks"]:
            device, *operation = run["name"].split("/iterations")[0].split("/")
            if "floor_share" in run:
                shares["/".join(operation)][device_name(results, device)] = run["floor_share"]
    return dict(sorted(shares.items()))


def devices_in(shares: Shares) -> list[str]:
    """In the order in which they first appear."""
    return list(dict.fromkeys(device for found in shares.values() for device in found))


def portability(found: dict[str, float], devices: Sequence[str]) -> float:
    """Pennycook's metric: the harmonic mean, which is 0 unless every device has a result."""
    return float(statistics.harmonic_mean([found.get(device, 0) for device in devices]))


def share_table(shares: Shares) -> str:
    """Each operation's share of the floor."""
    devices = devices_in(shares)
    rows = [
        [
            operation,
            *(f"{found[device]:.0%}" if device in found else "" for device in devices),
            f"{portability(found, devices):.0%}",
        ]
        for operation, found in shares.items()
    ]
    return table(["operation", *devices, "harmonic mean"], rows)


def engine_table(runs: Sequence[Results]) -> str:
    """Milliseconds, and how many times serrate's time each other engine takes."""
    ours = next(run["seconds"] for run in runs if run["engine"] == "serrate")
    rows = [["serrate", *(f"{1e3 * seconds:.3g}" for seconds in ours.values()), ""]]
    for run in runs:
        if run["engine"] == "serrate":
            continue
        ratios = {name: seconds / ours[name] for name, seconds in run["seconds"].items()}
        cells = [
            f"{1e3 * run['seconds'][name]:.3g} ({ratios[name]:.3g})" if name in ratios else ""
            for name in ours
        ]
        rows.append([run["engine"], *cells, f"{statistics.geometric_mean(ratios.values()):.3g}"])
    return table(["ms (over serrate's)", *ours, "geometric mean"], rows)


def engine_sections(results: Results) -> Iterable[str]:
    """One table for each device and workload."""
    groups: dict[tuple[str, str], list[Results]] = defaultdict(list)
    for run in results.get("queries", []):
        groups[run["backend"], f"queries, {run['events']:,} events"].append(run)
    for run in results.get("libraries", []):
        groups[run["backend"], run["lists"]].append(run)
    for run in results.get("analysis", []):
        runs = groups[run["backend"], "the whole analysis"]
        if not runs or runs[-1]["engine"] != run["engine"]:
            runs.append({"engine": run["engine"], "seconds": {}})
        runs[-1]["seconds"][f"{run['events']:,} events {run['case']}"] = run["seconds"]
    for (backend, workload), runs in groups.items():
        yield f"## {device_name(results, backend)}: {workload}\n\n{engine_table(runs)}"


def draw(shares: Shares, path: Path) -> None:
    """A dot for each operation on each device, and a tick for their harmonic mean."""
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    devices = devices_in(shares)
    figure = Figure(figsize=(8, 1.5 + 0.19 * len(shares)), layout="constrained")
    axes = figure.subplots()
    for device in devices:
        points = [100 * found.get(device, float("nan")) for found in shares.values()]
        axes.plot(points, list(shares), "o", label=device)
    means = [100 * portability(found, devices) for found in shares.values()]
    axes.plot(means, list(shares), "k|", label="harmonic mean")
    axes.set(xlabel="share of the memory floor, %", xlim=(0, None), ylim=(len(shares), -1))
    axes.grid(alpha=0.3)
    figure.legend(loc="outside upper center")
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": "serrate"}):
        figure.savefig(path, metadata={"Date": None, "Creator": None})


def read(path: Path) -> Results:
    """The results of one machine."""
    try:
        results = json.loads(path.read_text(encoding="utf-8"))
    except (OSError, ValueError) as error:
        raise SystemExit(f"cannot read {path}: {error}") from error
    if not isinstance(results, dict) or not {"context", "benchmarks"} <= results.keys():
        raise SystemExit(f"{path} does not hold results of the benchmark suite")
    return results


def main() -> None:
    """Writes the report, with its chart beside it."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", type=Path, nargs="+")
    parser.add_argument("--output", type=Path, default=Path("portability.md"))
    args = parser.parse_args()
    machines = [read(path) for path in args.files]
    shares = floor_shares(machines)
    chart = args.output.with_suffix(".svg")
    draw(shares, chart)
    parts = ["# Performance portability\n", f"![Shares of the floor]({chart.name})\n"]
    parts.append(share_table(shares))
    parts += [section for results in machines for section in engine_sections(results)]
    args.output.write_text("\n".join(parts), encoding="utf-8")
    print(f"wrote {args.output} and {chart}")


if __name__ == "__main__":
    main()
