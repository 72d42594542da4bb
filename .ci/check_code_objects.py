"""Check that a GPU module has code for every kernel on each architecture, within limits."""

import argparse
import os
import re
import shutil
import struct
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

#: Each kernel's name, with the compiler's figures for it.
Kernels = dict[str, dict[str, int]]


class Amd:
    """Reads a HIP module."""

    launched = rb"_Z\w*hip_parallel_launch\w*serrate\w*"
    figures = ("vgpr_count", "vgpr_spill_count", "sgpr_spill_count", "private_segment_fixed_size")

    def __init__(self, readelf: str) -> None:
        self.readelf = readelf
        # Scratch is private memory in DRAM: spills, call frames and arrays that left the registers.
        self.limits = {"private_segment_fixed_size": 256}
        # With more registers, fewer than four wavefronts fit a SIMD.
        self.limits["vgpr_count"] = 128

    @staticmethod
    def code_objects(module: bytes) -> Iterator[tuple[str, bytes]]:
        """Yield the architecture and contents of each code object, one bundle per source file."""
        for bundle in re.finditer(b"__CLANG_OFFLOAD_BUNDLE__", module):
            (count,) = struct.unpack_from("<Q", module, bundle.end())
            at = bundle.end() + 8
            for _ in range(count):
                offset, size, length = struct.unpack_from("<3Q", module, at)
                target = module[at + 24 : at + 24 + length].decode()
                at += 24 + length
                if found := re.search(r"gfx\w+", target):
                    yield found[0], module[bundle.start() + offset :][:size]

    def kernels(self, code: bytes) -> Kernels:
        """Read the figures from a code object's notes."""
        with tempfile.NamedTemporaryFile() as file:
            file.write(code)
            file.flush()
            notes = subprocess.check_output([self.readelf, "--notes", file.name], text=True)
        found = {}
        for entry in re.split(r"^  - ", notes, flags=re.MULTILINE):
            fields = dict(re.findall(r"^    \.(\w+): +(\S+)$", entry, flags=re.MULTILINE))
            if "symbol" in fields:
                found[fields["name"]] = {figure: int(fields[figure]) for figure in self.figures}
        return found


class Nvidia:
    """Reads a CUDA module, without cuobjdump, which a small CUDA Toolkit lacks."""

    # Kokkos aborts when it starts, unless the kernel that tells it the architecture runs.
    launched = rb"_ZN6Kokkos4Impl\d\w*(?:cuda_parallel_launch\w*serrate|query_cuda_kernel_arch)\w*"
    figures = ("registers", "stack_bytes")

    def __init__(self) -> None:
        # For a larger stack the driver raises the limit of the whole device. It also shows that
        # each thread copies its functor, because nvcc has not inlined the kernel's body.
        self.limits = {"stack_bytes": 1024}

    @staticmethod
    def code_objects(module: bytes) -> Iterator[tuple[str, bytes]]:
        """Yield the architecture and contents of each cubin, one fat binary per source file."""
        for header in re.finditer(b"\x50\xed\x55\xba\x01\x00\x10\x00", module):
            at = header.end() + 8
            end = at + struct.unpack_from("<Q", module, header.end())[0]
            while at < end:
                kind, offset, size, capability = struct.unpack_from("<H2xIQ12xI", module, at)
                if kind == 2:  # The other kind is PTX.
                    yield f"sm_{capability}", module[at + offset : at + offset + size]
                at += offset + size

    @staticmethod
    def kernels(code: bytes) -> Kernels:
        """Read the figures from a cubin's .nv.info section."""
        if not code.startswith(b"\x7fELF"):
            sys.exit("the module's device code is compressed, and cannot be checked")
        table, count, names = struct.unpack_from("<Q12xHH", code, 40)
        headers = [struct.unpack_from("<I20xQQ", code, table + 64 * i) for i in range(count)]

        def text(strings: bytes, at: int) -> str:
            return strings[at : strings.index(0, at)].decode()

        contents = [code[offset : offset + size] for _, offset, size in headers]
        sections = {text(contents[names], h[0]): c for h, c in zip(headers, contents, strict=True)}
        attributes = {0x2F: "registers", 0x12: "stack_bytes"}
        found: Kernels = {}
        info, at = sections.get(".nv.info", b""), 0
        while at < len(info):
            form, attribute, size = struct.unpack_from("<BBH", info, at)
            if attribute in attributes:
                symbol, value = struct.unpack_from("<II", info, at + 4)
                (name,) = struct.unpack_from("<I", sections[".symtab"], 24 * symbol)
                found.setdefault(text(sections[".strtab"], name), {})[attributes[attribute]] = value
            at += 4 + (size if form == 4 else 0)  # The other forms hold their value in its place.
        return found


def short_names(symbols: list[str]) -> list[str]:
    """Each kernel's functor, out of the name of Kokkos' launcher."""
    names = subprocess.check_output(["c++filt"], input="\n".join(symbols), text=True).splitlines()
    functors = (re.search(r"serrate::kernels::(?!Wide)(\w+)", name) for name in names)
    return [found[1] if found else name for found, name in zip(functors, names, strict=True)]


def find_readelf() -> str:
    """That of a ROCm, such as the one that ./dev installs; or else Debian's."""
    roots = [os.environ.get("ROCM_PATH", "/opt/rocm"), Path(sys.prefix).parent / "rocm"]
    folders = os.pathsep.join(f"{root}/llvm/bin" for root in roots)
    return shutil.which("llvm-readelf", path=folders) or "llvm-readelf-16"


def main() -> int:
    """Print the figures, and return the exit status."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("module", type=Path)
    parser.add_argument("architectures", nargs="+", help="such as gfx90a gfx942, or sm_90 sm_120")
    parser.add_argument("--readelf", default=find_readelf(), help="LLVM's, for AMD's notes")
    args = parser.parse_args()
    module = args.module.read_bytes()
    is_cuda = args.architectures[0].startswith("sm_")
    vendor: Amd | Nvidia = Nvidia() if is_cuda else Amd(args.readelf)

    # The host code registers each kernel that it can launch under its symbol, as a string.
    device_code = list(vendor.code_objects(module))
    host_code = module
    for _, code in device_code:
        host_code = host_code.replace(code, b"")
    symbols = {name.decode() for name in re.findall(rb"\0(%b)(?=\0)" % vendor.launched, host_code)}
    wanted = sorted(name for name in symbols if "__device_stub_" not in name)
    problems = [] if wanted else ["the module launches no kernel"]

    print(f"{'':32}", *vendor.figures)
    for architecture in args.architectures:
        built: Kernels = {}
        for target, code in device_code:
            if target == architecture:
                built |= vendor.kernels(code)
        for symbol, name in zip(wanted, short_names(wanted), strict=True):
            title = f"{architecture} {name}"
            if symbol not in built:
                problems.append(f"{title} has no code")
                continue
            print(f"{title:32}", *(f"{built[symbol][f]:{len(f)}}" for f in vendor.figures))
            for figure, limit in vendor.limits.items():
                if built[symbol][figure] > limit:
                    problems.append(f"{title} has a {figure} of more than {limit}")
        most = {f: max((row[f] for row in built.values()), default=0) for f in vendor.figures}
        print(f"{architecture + ', the most':32}", *(f"{most[f]:{len(f)}}" for f in most))
    print(*problems or [f"each architecture has all {len(wanted)} kernels"], sep="\n")
    return 1 if problems else 0


if __name__ == "__main__":
    sys.exit(main())
