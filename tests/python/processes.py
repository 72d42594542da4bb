"""Runs scripts and the built programs in processes of their own."""

import os
import subprocess
import sys
import textwrap
from pathlib import Path

from serrate import _core

#: The folder with bin, lib and python in it.
BUILD = Path(_core.__file__).parents[2]
MODULES = BUILD / "lib" / "serrate"
MOCK = BUILD / "lib" / "test-modules" / "libmock_backend.so"


def run(*command, **variables):
    """Runs a command with the same devices, and with no other setting of serrate's but these."""
    inherited = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith("SERRATE_") or name == "SERRATE_MODULE_PATH"
    }
    path = os.pathsep.join(filter(None, [str(BUILD / "python"), os.environ.get("PYTHONPATH")]))
    environment = inherited | {"PYTHONPATH": path} | variables
    return subprocess.run(command, env=environment, capture_output=True, text=True, timeout=300)


def run_script(source, device="cpu", **variables):
    """Runs a script that must succeed, with `ak` and `device` defined. Its first line is 2."""
    script = f"import serrate as ak; device = {device!r}\n" + textwrap.dedent(source).lstrip()
    result = run(sys.executable, "-c", script, **variables)
    assert result.returncode == 0, result.stderr
    return result


def with_cuda_module(folder, module, defect=""):
    """The variables for an installation that has the host's module, and `module` as CUDA's."""
    (folder / "libserrate_host.so").symlink_to(MODULES / "libserrate_host.so")
    if module:
        (folder / "libserrate_cuda.so").symlink_to(module)
    return {"SERRATE_MODULE_PATH": folder, "SERRATE_MOCK": defect}
