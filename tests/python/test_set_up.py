"""How a build decides on its GPU architectures."""

import os
from pathlib import Path

import pytest
from processes import run

ROOT = Path(__file__).parents[2]


@pytest.fixture
def choose(tmp_path):
    """Runs ./dev's choice of backends on a machine with some GPUs, and builds nothing."""

    def program(name, body):
        (tmp_path / name).write_text(f"#!/bin/sh\n{body}\n")
        (tmp_path / name).chmod(0o755)

    def chosen(gpus="", **variables):
        program("nvidia-smi", f"printf '%s\\n' {gpus}")
        program("nvcc", "printf 'sm_%s\\n' 75 80 86 90 100 120")
        script = """set -euo pipefail
            source "$root/cmake/setup/common.sh"
            source "$root/cmake/setup/kokkos.sh"
            provide_cuda_kokkos() { kokkos=for-$1; }
            add_cuda
            printf '%s\\n' "${backend_arguments[@]}"
        """
        path = f"{tmp_path}:{os.environ['PATH']}"
        return run("bash", "-c", script, root=str(ROOT), CXX="g++", PATH=path, **variables)

    return chosen


@pytest.mark.parametrize(
    ("gpus", "variables", "architectures"),
    [
        ("9.0 12.0 8.0 9.0", {}, "80,90,120"),
        ("6.1 9.0", {}, "90"),
        ("", {"SERRATE_BACKENDS": "host,cuda"}, "90"),
        ("9.0", {"SERRATE_CUDA_ARCHITECTURE": "80"}, "80"),
        ("9.0", {"SERRATE_CUDA_ARCHITECTURES": "120;80, 100,80"}, "80,100,120"),
    ],
)
def test_the_architectures_are_those_named_or_present(choose, gpus, variables, architectures):
    arguments = choose(gpus, **variables).stdout.split()
    assert f"-DSERRATE_CUDA_ARCHITECTURES={architectures}" in arguments
    assert f"-DSERRATE_KOKKOS_CUDA=for-{architectures}" in arguments


def test_a_gpu_that_nvcc_does_not_know_leaves_the_backend_out(choose):
    result = choose("6.1")
    assert "-DSERRATE_KOKKOS_CUDA=" in result.stdout.split()
    assert "leaving out the cuda backend" in result.stderr


@pytest.mark.parametrize(
    ("variables", "message"),
    [
        ({"SERRATE_CUDA_ARCHITECTURES": "90,130"}, "75,80,86,90,100,120, and not 130"),
        ({"SERRATE_CUDA_ARCHITECTURES": "sm_90"}, "and not sm_90"),
        ({"SERRATE_CUDA_ARCHITECTURES": "80,90", "SERRATE_CUDA_ARCHITECTURE": "90"}, "set one"),
    ],
)
def test_a_wrong_list_is_an_error(choose, variables, message):
    result = choose(**variables)
    assert result.returncode == 1
    assert message in result.stderr


@pytest.mark.parametrize(
    ("wanted", "version", "options", "outcome"),
    [
        ("", "3.4.1", "-gencode=arch=compute_120,code=sm_120 -arch=sm_80", "80;120 on 80;120"),
        ("86,80", "3.4.1", "-arch=sm_80", "80;86 on 80"),
        ("80,90,120", "4.6.1", "-arch=sm_80", "80;90;120 on 80"),
        ("80,90", "3.4.1", "-arch=sm_80", "has 90, on which the Kokkos"),
        ("80,90", "4.6.1", "-arch=sm_90", "has 80, on which the Kokkos"),
        ("", "4.6.1", "", "Set SERRATE_CUDA_ARCHITECTURES"),
    ],
)
def test_kokkos_must_start_on_every_architecture(tmp_path, wanted, version, options, outcome):
    (tmp_path / "script.cmake").write_text(f"""
        cmake_minimum_required(VERSION 3.25)
        include("{ROOT}/cmake/CudaArchitectures.cmake")
        serrate_cuda_architectures("{wanted}" {version} "{options}" "")
        message("${{module_architectures}} on ${{kokkos_architectures}}")
    """)
    assert outcome in " ".join(run("cmake", "-P", tmp_path / "script.cmake").stderr.split())
