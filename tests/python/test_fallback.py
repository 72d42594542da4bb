"""Finding the modules, and what happens when a device cannot be used."""

import os
import shutil
from pathlib import Path

import pytest
from processes import BUILD, MOCK, MODULES, run, run_script, with_cuda_module

import serrate

INFO = BUILD / "bin" / "serrate-info"

ASK_AND_FALL_BACK = """
    try:
        ak.Array([1], backend=device)
    except ak.errors.DeviceError as error:
        print(error.cause)
    for _ in range(2):
        x = ak.Array([1, 2], backend="auto")
    assert (ak.devices(), x.device, ak.sum(x).get()) == (["cpu"], "cpu", 3)
    """


@pytest.mark.parametrize(
    ("module", "defect", "reason", "remedy"),
    [
        (None, "", "libserrate_cuda.so is not in", "build that backend"),
        (__file__, "", "invalid ELF header", "rebuild the module"),
        (BUILD / "lib" / "libserrate.so", "", "is no serrate module", "reinstall it"),
        (MOCK, "release", "belongs to serrate 0.0.0", "install them together"),
        (MOCK, "interface", "interface", "install them together"),
        (MOCK, "driver", "no mock driver", "install one"),
        (MOCK, "absent", "no such GPU is visible", "use another device"),
        (MOCK, "architecture", "another architecture", "rebuild for it"),
    ],
    ids=["missing", "text", "library", "release", "interface", "driver", "absent", "architecture"],
)
def test_an_unusable_gpu_is_explained(tmp_path, module, defect, reason, remedy):
    variables = with_cuda_module(tmp_path, module, defect)
    result = run_script(ASK_AND_FALL_BACK, "cuda", **variables)
    (logged,) = result.stderr.splitlines()
    assert "falls back to the CPU" in logged
    info = run(INFO, **variables)
    assert info.returncode == 0
    (listed,) = (line for line in info.stdout.splitlines() if line.startswith("cuda:0"))
    for message in (result.stdout, logged, listed):
        assert reason in message
        assert remedy in message


@pytest.mark.parametrize("kind", ["cuda", "hip"])
def test_a_real_module_without_a_gpu_falls_back(kind):
    if not (MODULES / f"libserrate_{kind}.so").exists():
        pytest.skip(f"the {kind} module is not built")
    hidden = {f"{vendor}_VISIBLE_DEVICES": "-1" for vendor in ("CUDA", "HIP", "ROCR")}
    result = run_script(ASK_AND_FALL_BACK, kind, **hidden)
    assert result.stdout.startswith(f"{kind}:0 cannot be used")
    assert result.stderr.count("falls back to the CPU") == 1


def test_auto_passes_over_a_gpu_that_cannot_be_opened_from_any_thread(tmp_path):
    result = run_script(
        """
        from concurrent.futures import ThreadPoolExecutor
        print(*ThreadPoolExecutor(4).map(lambda _: ak.Stream("auto").device, range(4)))
        """,
        **with_cuda_module(tmp_path, MOCK, "busy"),
    )
    assert result.stdout.split() == ["cpu"] * 4
    (logged,) = result.stderr.splitlines()
    assert "it is busy" in logged


@pytest.mark.parametrize("defect", ["launch", "kernel"])
def test_a_failure_of_the_device_is_raised_at_the_read(tmp_path, defect):
    result = run_script(
        """
        x = ak.Array([1, 2], backend="cuda")
        y = x * 2
        for read in (y.to_list, y.to_list, lambda: ak.to_backend_async(y + 1, "cpu").to_list()):
            try:
                read()
            except ak.errors.DeviceError as error:
                print(error.cause, error.operation, error.called_at[1], error.device)
        ak.synchronize()
        print(ak.sum(ak.Array([1, 2])))
        """,
        **with_cuda_module(tmp_path, MOCK, defect),
    )
    assert result.stdout == f"the mock {defect} failed multiply 3 cuda:0\n" * 3 + "3\n"
    assert result.stderr == ""


def test_a_gpu_that_does_not_exist_is_refused(tmp_path):
    result = run_script(
        """
        try:
            ak.Stream("cuda:1")
        except ak.errors.DeviceError as error:
            print(error)
        """,
        **with_cuda_module(tmp_path, MOCK),
    )
    assert "cuda:1 cannot be used: this process sees 1 such device" in result.stdout


def test_rocm_s_gpus_are_refused_from_the_first_that_has_no_code(tmp_path):
    (tmp_path / "libserrate_hip.so").symlink_to(MOCK)
    result = run_script(
        """
        for index in range(4):
            try:
                print(ak.Stream(f"hip:{index}").device)
            except ak.errors.DeviceError as error:
                print(error.cause)
        """,
        **with_cuda_module(tmp_path, None, "mixed"),
    )
    before, first, behind, last = result.stdout.splitlines()
    assert before == "hip:0"
    assert "another architecture" in first
    assert "stops loading code at hip:1, Other GPU" in behind
    assert "HIP_VISIBLE_DEVICES" in behind
    assert "another architecture" in last


@pytest.mark.parametrize(("setting", "chosen"), [("", "cuda:0"), ("cpu", "cpu"), ("hip", "hip:0")])
def test_serrate_device_overrides_auto(tmp_path, setting, chosen):
    info = run(INFO, SERRATE_DEVICE=setting, **with_cuda_module(tmp_path, MOCK))
    assert info.stdout.splitlines()[-1].split() == ["auto", chosen]
    assert info.stderr == ""


def test_a_wrong_serrate_device_is_named():
    info = run(INFO, SERRATE_DEVICE="gpu")
    assert info.returncode == 1
    assert "unknown device 'gpu' in SERRATE_DEVICE" in info.stderr


def test_omp_num_threads_is_obeyed():
    script = """
        import os
        import numpy as np
        x = ak.Array(np.ones(2**21))
        assert ak.sum(np.sqrt(x)).get() == 2**21
        print(len(os.listdir("/proc/self/task")), ak.device_report()[0].description)
        """
    one, three = (
        run_script(script, OMP_NUM_THREADS=count, OPENBLAS_NUM_THREADS="1").stdout for count in "13"
    )
    assert "1 thread," in one
    assert "3 threads," in three
    assert int(three.split()[0]) - int(one.split()[0]) == 2


def test_a_moved_installation_finds_its_own_modules(tmp_path):
    (tmp_path / "bin").mkdir()
    (tmp_path / "lib" / "serrate").mkdir(parents=True)
    shutil.copy(INFO, tmp_path / "bin")
    shutil.copy(MODULES / "libserrate_host.so", tmp_path / "lib" / "serrate")
    shutil.copy(MOCK, tmp_path / "lib" / "serrate" / "libserrate_cuda.so")
    library = f"libserrate.so.{serrate.__version__.partition('.')[0]}"
    shutil.copy(BUILD / "lib" / library, tmp_path / "lib")
    folders = os.environ.get("LD_LIBRARY_PATH", "").split(":")
    others = ":".join(folder for folder in folders if not Path(folder, library).exists())
    info = run(tmp_path / "bin" / "serrate-info", LD_LIBRARY_PATH=others, SERRATE_MODULE_PATH="")
    assert "Mock GPU" in info.stdout
    assert f"libserrate_hip.so is not in {tmp_path}/lib/serrate" in info.stdout
