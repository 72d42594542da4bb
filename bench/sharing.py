"""Times serrate on cores that it must share, under its default settings and under the others.

One case is a query while a busy process runs on the same cores, and the other reads single numbers
in a process that has one core. It fails if the default takes over 1.5 times the best time.
"""

import argparse
import contextlib
import json
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator

WITHIN = 1.5
CASES = ("idle", "busy", "crowded", "one core")


def settings(cores: int) -> dict[str, dict[str, str]]:
    """The variables of each setting that is tried. POLICY is the wait policy."""
    return {
        "default": {},
        **{policy: {"POLICY": policy} for policy in ("spin", "yield", "sleep")},
        "OMP_WAIT_POLICY=passive": {"OMP_WAIT_POLICY": "passive"},
        "passive and sleep": {"OMP_WAIT_POLICY": "passive", "POLICY": "sleep"},
        "one thread fewer": {"OMP_NUM_THREADS": str(max(cores - 1, 1))},
    }


def mean_seconds(run: Callable[[], object], seconds: float) -> float:
    """The mean, since a median would hide the calls that lose a time slice."""
    run()
    start, calls = time.perf_counter(), 0
    while (elapsed := time.perf_counter() - start) < seconds:
        run()
        calls += 1
    return elapsed / calls


def measure(case: str, events: int, seconds: float) -> float:
    """Runs in a process of its own, since threads are counted at serrate's first use."""
    if case == "one core":
        os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    import serrate as ak
    from simulated import generate, q5  # type: ignore[attr-defined]

    ak.set_wait_policy(os.environ.get("POLICY", "auto"))
    if case == "one core":
        numbers = ak.Array([0.5] * 100)
        return mean_seconds(lambda: float(numbers[7]), seconds)
    data = ak.from_buffers(*ak.to_buffers(generate(events)))
    with busy_processes({"idle": 0, "busy": 1}.get(case, len(os.sched_getaffinity(0)))):
        return mean_seconds(lambda: q5(data).to_list(), seconds)


@contextlib.contextmanager
def busy_processes(count: int) -> Iterator[None]:
    """Each computes for as long as the block lasts and this process lives."""
    script = "import os\nprint(flush=True)\nwhile os.getppid() == {}: sum(range(10**6))"
    command = [sys.executable, "-c", script.format(os.getpid())]
    with contextlib.ExitStack() as stack:
        for _ in range(count):
            process = stack.enter_context(subprocess.Popen(command, stdout=subprocess.PIPE))
            stack.callback(process.kill)
            assert process.stdout is not None
            process.stdout.readline()
        yield


def compare(case: str, args: argparse.Namespace) -> dict[str, float]:
    """The median over rounds, in each of which every setting has a turn."""
    inherited = {k: v for k, v in os.environ.items() if not k.startswith(("OMP_", "GOMP_"))}
    command = [sys.executable, __file__, "--measure", case]
    command += ["--events", str(args.events), "--seconds", str(args.seconds)]
    times: dict[str, list[float]] = {}
    for _ in range(args.rounds):
        for name, variables in settings(len(os.sched_getaffinity(0))).items():
            output = subprocess.check_output(command, env=inherited | variables)
            times.setdefault(name, []).append(float(output))
    return {name: statistics.median(rounds) for name, rounds in times.items()}


def main() -> int:
    """Prints one line of JSON for each case."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--cases",
        nargs="+",
        choices=CASES,
        default=CASES,
        help="busy has one busy process, and crowded one for each core",
    )
    parser.add_argument("--events", type=int, default=1_000_000)
    parser.add_argument("--seconds", type=float, default=0.5, help="of each measurement")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--measure", choices=CASES, help=argparse.SUPPRESS)
    args = parser.parse_args()
    if args.measure:
        print(measure(args.measure, args.events, args.seconds))
        return 0
    worst = 0.0
    for case in args.cases:
        seconds = compare(case, args)
        ratio = seconds["default"] / min(seconds.values())
        micros = {name: round(value * 1e6, 1) for name, value in seconds.items()}
        result = {"case": case, "default over best": round(ratio, 2), "microseconds": micros}
        print(json.dumps(result), flush=True)
        worst = max(worst, ratio)
    return int(worst > WITHIN)


if __name__ == "__main__":
    sys.exit(main())
