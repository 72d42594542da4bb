"""Check that a HIP module has code for every kernel on each architecture, with little scratch."""

import argparse
import re
import struct
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

BUNDLE = b"__CLANG_OFFLOAD_BUNDLE__"
# Scratch is private memory in DRAM: spills, call frames and arrays that left the registers.
MOST_SCRATCH_BYTES = 256
FIGURES = ("vgpr_count", "vgpr_spill_count", "sgpr_spill_count", "private_segment_fixed_size")


def code_objects(module: bytes) -> Iterator[tuple[str, bytes]]:
    """Yield the architecture and contents of each code object, one bundle per source file."""
    for bundle in re.finditer(BUNDLE, module):
        (count,) = struct.unpack_from("<Q", module, bundle.end())
        at = bundle.end() + 8
        for _ in range(count):
            offset, size, length = struct.unpack_from("<3Q", module, at)
            target = module[at + 24 : at + 24 + length].decode()
            at += 24 + length
            if found := re.search(r"gfx\w+", target):
                yield found[0], module[bundle.start() + offset :][:size]


def kernels(readelf: str, code: bytes) -> Iterator[tuple[str, dict[str, int]]]:
    """Yield the name and the compiler's figures of each kernel of a code object."""
    with tempfile.NamedTemporaryFile() as file:
        file.write(code)
        file.flush()
        notes = subprocess.check_output([readelf, "--notes", file.name], text=True)
    for entry in re.split(r"^  - ", notes, flags=re.MULTILINE):
        fields = dict(re.findall(r"^    \.(\w+): +(\S+)$", entry, flags=re.MULTILINE))
        if "symbol" in fields:
            yield fields["name"], {figure: int(fields[figure]) for figure in FIGURES}


def short_name(symbol: str) -> str:
    """The kernel's functor, out of the name of Kokkos' launcher."""
    name = subprocess.check_output(["c++filt", symbol], text=True)
    functors = re.findall(r"serrate::kernels::(?!Wide)(\w+)", name)
    return str(functors[0]) if functors else symbol


def main() -> int:
    """Print the figures, and return the exit status."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("module", type=Path)
    parser.add_argument("architectures", nargs="+")
    parser.add_argument("--readelf", default="llvm-readelf-16")
    args = parser.parse_args()
    module = args.module.read_bytes()

    # The host code registers each kernel that it can launch under its symbol, as a string.
    device_code = list(code_objects(module))
    host_code = module
    for _, code in device_code:
        host_code = host_code.replace(code, b"")
    pattern = rb"\0(_Z\w*hip_parallel_launch\w*serrate\w*)(?=\0)"
    wanted = {name.decode() for name in re.findall(pattern, host_code)}
    wanted = {name for name in wanted if "__device_stub__" not in name}
    problems = [] if wanted else ["the module launches no kernel"]

    print(f"{'':32}", *FIGURES)
    for architecture in args.architectures:
        built = {
            name: figures
            for target, code in device_code
            if target == architecture
            for name, figures in kernels(args.readelf, code)
        }
        for symbol in sorted(wanted):
            title = f"{architecture} {short_name(symbol)}"
            if symbol not in built:
                problems.append(f"{title} has no code")
                continue
            print(f"{title:32}", *(f"{built[symbol][name]:{len(name)}}" for name in FIGURES))
            if built[symbol]["private_segment_fixed_size"] > MOST_SCRATCH_BYTES:
                problems.append(f"{title} uses more than {MOST_SCRATCH_BYTES} bytes of scratch")
    print(*problems or [f"each architecture has all {len(wanted)} kernels"], sep="\n")
    return 1 if problems else 0


if __name__ == "__main__":
    sys.exit(main())
