"""Run clang-tidy on every file that a build directory and its backends' projects compile."""

import argparse
import json
import os
import re
import shlex
import subprocess
import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


def for_clang(compiler: str, flags: list[str]) -> list[str]:
    """Adapt another compiler's flags to clang-tidy."""
    extra = ["-Wno-unknown-warning-option", "-Wno-ignored-optimization-argument"]
    extra.append("-Wno-deprecated-declarations")  # libstdc++ 12 calls what it deprecates.
    if "-xhip" in flags:  # ROCm 5's headers use names that later versions of Clang have dropped.
        extra += ["--cuda-host-only", "-D__AMDGCN_WAVEFRONT_SIZE=64"]
        extra += [f"-D__ocml_{name}_f64=__builtin_{name}" for name in ("floor", "ceil", "rint")]
    # clang-tidy comes without omp.h and the headers of the sanitizers.
    if "-fopenmp" in flags or "-xhip" not in flags:
        headers = subprocess.check_output([compiler, "-print-file-name=include"], text=True)
        extra.append(f"-idirafter{headers.strip()}")
    return flags + extra


def entries(build: Path) -> Iterator[tuple[Path, list[str]]]:
    """Yield each file that a C++ compiler is given, with the command."""
    # HIP comes before the host, so that the shared bindings are also checked as a GPU sees them.
    modules = ("backends/hip", "backends/host", "backends/cuda", "tests/modules/wide")
    users = ("examples/q6-host", "examples/particles-host", "tests/user_kernel_tests-host")
    for project in (".", *modules, *users):
        database = build / project / "compile_commands.json"
        if not database.exists():
            print(f"{project} is not configured here; .ci/run configures every project")
            continue
        for entry in json.loads(database.read_text(encoding="utf-8")):
            command = shlex.split(entry["command"])
            if Path(command[0]).name != "nvcc":
                yield Path(entry["file"]).resolve(), command


def compilations(build: Path) -> dict[Path, list[str]]:
    """Map the project's sources, or the unity files that include them, to their first flags."""
    listed = list(entries(build))
    units: dict[Path, Path] = {}
    members: dict[Path, list[Path]] = {}
    for file, _ in listed:
        if file.parent.name == "Unity":
            names = re.findall(r'#include "(.+)"', file.read_text(encoding="utf-8"))
            members[file] = [(ROOT / name).resolve() for name in names]
            if units.keys().isdisjoint(members[file]):
                units |= dict.fromkeys(members[file], file)
    found: dict[Path, list[str]] = {}
    for file, (compiler, *flags) in listed:
        for source in members.get(file, [file]):
            unit = units.get(source, source)
            ours = source.is_relative_to(ROOT) and not source.is_relative_to(ROOT / ".deps")
            if ours and not source.is_relative_to(build) and unit not in found:
                found[unit] = for_clang(compiler, flags[: flags.index("-o")])
    return found


def tidy(program: str, source: Path, flags: list[str]) -> bool:
    """Check one file, and print its findings together."""
    command = [program, "--quiet", f"--config-file={ROOT}/.clang-tidy", str(source), "--", *flags]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    if result.returncode != 0:
        print(result.stdout or result.stderr, end="", flush=True)
    return result.returncode == 0


def main() -> int:
    """Return the exit status."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program")
    parser.add_argument("build", type=Path)
    args = parser.parse_args()
    jobs = compilations(args.build.resolve())
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        passed = list(pool.map(lambda job: tidy(args.program, *job), jobs.items()))
    print(f"{sum(passed)} of {len(passed)} files are clean")
    return 0 if passed and all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
