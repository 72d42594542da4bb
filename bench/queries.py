"""Times the ADL queries with one engine, and prints the seconds as JSON.

The ADL benchmark's own checker loads the events, and times and checks each query.
"""

import argparse
import importlib
import json
import re
import runpy
import sys
from collections.abc import Callable
from pathlib import Path
from types import ModuleType, SimpleNamespace
from typing import Any

import handwritten

QUERIES = ("q3", "q4", "q5", "q6", "q7", "q8", "dimuon")
DATA = "cms_singlemu_2012b_part1.parquet"
SHARED = Path(__file__).resolve().parents[2] / "shared"

# To the checker, a module whose results are already NumPy arrays.
PLAIN = SimpleNamespace(to_numpy=lambda array: array, to_backend=lambda array, _: array)


def serrate_peak(ak: ModuleType, run: Callable[[], object]) -> int:
    """The most bytes that serrate holds during `run`, above what it held before."""
    ak.synchronize()
    ak.reset_stats()
    before = ak.stats()["bytes_in_use"]
    run()
    return int(ak.stats()["peak_bytes"] - before)


def cupy_peak(run: Callable[[], object]) -> int:
    """The same for CuPy's pool, from which Awkward Array takes its memory."""
    cupy = importlib.import_module("cupy")
    pool = cupy.get_default_memory_pool()
    used = [pool.used_bytes()]

    def allocate(size: int) -> Any:
        block = pool.malloc(size)
        used.append(pool.used_bytes())
        return block

    with cupy.cuda.using_allocator(allocate):
        run()
    return int(max(used) - used[0])


def measure(args: argparse.Namespace, rows: int) -> dict[str, Any]:
    """One run of the suite's results."""
    checker = runpy.run_path(str(args.shared / "adl/check.py"))
    queries = runpy.run_path(str(args.shared / "adl/queries.py"))
    dataset = json.loads((args.shared / "adl/expected.json").read_text(encoding="utf-8"))[DATA]
    copies = max(1, rows // dataset["rows"])
    is_handwritten = args.engine == "handwritten"
    ak: Any = importlib.import_module("serrate" if is_handwritten else args.engine)
    backend = "cpu" if is_handwritten else args.backend
    events = checker["load"](ak, args.shared / "data" / DATA, dataset["rows"], copies, backend)
    result: dict[str, Any] = {"engine": args.engine, "version": ak.__version__, "events": rows}

    names: tuple[str, ...] = QUERIES
    if is_handwritten:
        library = args.build / f"lib/libhandwritten_{args.backend}.so"
        run = handwritten.Handwritten(library, events).run
        ak, names = PLAIN, handwritten.QUERIES
        queries = {name: lambda _ak, _events, name=name: tuple(run(name)) for name in names}
    result["seconds"] = {}
    for name in names:
        specs = dataset["queries"][name]
        passed, text = checker["check_query"](ak, queries[name], events, specs, copies, True)
        median = re.match(r"median (\S+) s", text)
        if not passed or not median:
            sys.exit(f"{args.engine} is wrong in {name} on {args.backend}: {text}")
        result["seconds"][name] = float(median[1])
        print(args.engine, args.backend, name, text.split(";")[0], file=sys.stderr, flush=True)

    if args.engine == "serrate":
        result["q6_peak_bytes"] = serrate_peak(
            ak, lambda: ak.evaluate(*queries["q6"](ak, events)).wait()
        )
    elif args.engine == "awkward" and backend == "cuda":
        result["q6_peak_bytes"] = cupy_peak(lambda: queries["q6"](ak, events))
    return result


def main() -> None:
    """Prints one line for each number of events."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("engine", choices=["serrate", "awkward", "handwritten"])
    parser.add_argument("--backend", default="cpu")
    parser.add_argument("--events", type=int, nargs="+", default=[1_000_000])
    parser.add_argument("--shared", type=Path, default=SHARED, help="holds adl/ and data/")
    parser.add_argument("--build", type=Path, default=Path("build/dev"), help="holds lib/")
    args = parser.parse_args()
    if not (args.shared / "data" / DATA).exists():
        parser.error(f"{args.shared / 'data' / DATA} does not exist")
    for rows in args.events:
        print(json.dumps(measure(args, rows)), flush=True)


if __name__ == "__main__":
    main()
