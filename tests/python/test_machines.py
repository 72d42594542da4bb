"""Shared cores, OpenMP's and Kokkos' variables, and the limits of containers and batch jobs."""

import os

import pytest
from processes import BUILD, MOCK, run_script, with_cuda_module

CORES = os.sched_getaffinity(0)
MIB = 2**20
needs_two_cores = pytest.mark.skipif(len(CORES) < 2, reason="there is only one core")

QUERY = """
    import os
    import numpy as np
    before = os.sched_getaffinity(0)
    threads_before = set(os.listdir("/proc/self/task"))
    x = ak.Array(np.ones(2**21), backend=device)
    assert ak.sum(np.sqrt(x)).get() == 2**21
    own_threads = set(os.listdir("/proc/self/task")) - threads_before
    """


def threads_in(description):
    return int(description.split(", ")[-2].split()[0])


def usual_threads():
    script = "print(ak.device_report()[0].description)"
    return threads_in(run_script(script, OMP_NUM_THREADS="").stdout)


BINDINGS = [{"OMP_PLACES": "cores"}, {"OMP_PROC_BIND": "true"}, {"OMP_PROC_BIND": "spread"}]


@needs_two_cores
@pytest.mark.parametrize("variables", BINDINGS, ids=str)
@pytest.mark.parametrize("has_own_openmp", [False, True])
def test_openmp_s_binding_takes_no_core_and_the_caller_keeps_its_own(variables, has_own_openmp):
    # GNU's OpenMP binds the thread that loads it.
    load = "import ctypes; ctypes.CDLL('libgomp.so.1')" if has_own_openmp else ""
    result = run_script(
        f"""
    {load}
    {QUERY}
    assert os.sched_getaffinity(0) == before
    assert (before == {CORES}) != {has_own_openmp}
    assert own_threads
    assert all(os.sched_getaffinity(int(thread)) == {CORES} for thread in own_threads)
    print(ak.device_report()[0].description)
    """,
        OMP_NUM_THREADS="",
        **variables,
    )
    assert threads_in(result.stdout) == usual_threads()


def test_the_user_s_openmp_keeps_its_settings(device):
    result = run_script(
        QUERY
        + """
    import ctypes
    print(ctypes.CDLL("libgomp.so.1").omp_get_max_threads())
    """,
        device,
        OMP_NUM_THREADS="3",
    )
    assert result.stdout.split() == ["3"]


@pytest.mark.parametrize(
    "setting",
    [
        "KOKKOS_NUM_THREADS=1",
        "KOKKOS_NUM_THREADS=37",
        "KOKKOS_DEVICE_ID=1",
        "KOKKOS_DISABLE_WARNINGS=0",
        "KOKKOS_NUM_DEVICES=4",
    ],
)
def test_the_variables_of_the_user_s_kokkos_are_left_to_it(device, setting):
    name, value = setting.split("=")
    script = QUERY + f"print(os.environ[{name!r}])"
    assert run_script(script, device, **{name: value}).stdout.split() == [value]


def test_idle_kernel_threads_sleep_whatever_openmp_is_told():
    # A busy machine can only delay this, so it is tried until it holds.
    run_script(
        QUERY
        + """
    import time

    def states():
        time.sleep(0.01)
        return {open(f"/proc/self/task/{t}/stat").read().split(") ")[1][0] for t in own_threads}

    assert any(states() == {"S"} for _ in range(500))
    """,
        OMP_NUM_THREADS="2",
        OMP_WAIT_POLICY="active",
    )


def test_a_kernel_ends_without_the_threads_that_have_no_core():
    # A signal handler that never returns stands for a thread that the scheduler does not run.
    run_script(
        QUERY
        + """
    import ctypes, signal, time
    libc = ctypes.CDLL(None)
    libc.signal(signal.SIGUSR1, libc.pause)
    signal.alarm(60)

    def read(thread, file):
        return open(f"/proc/self/task/{thread}/{file}").read()

    helpers = [int(thread) for thread in own_threads if read(thread, "comm") == "serrate kernel\\n"]
    assert len(helpers) == 3
    for thread in helpers:
        while ") S " not in read(thread, "stat"):
            time.sleep(0.01)
        libc.tgkill(os.getpid(), thread, signal.SIGUSR1)
    assert ak.sum(x * 3).get() == 3 * 2**21
    os._exit(0)
    """,
        OMP_NUM_THREADS="4",
    )


def test_on_one_core_the_caller_and_the_worker_do_not_spin_against_each_other():
    # This counts CPU time, to which other processes add nothing. Spinning made it 13 times.
    run_script(
        """
        import os, time
        os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
        x = ak.Array([1.0] * 500)

        def cost(policy):
            ak.set_wait_policy(policy)
            before = time.process_time()
            assert sum(float(x[i]) for i in range(500)) == 500
            return time.process_time() - before

        assert any(cost("auto") < 2 * cost("sleep") for _ in range(3))
        """
    )


V1 = "- cgroup cgroup rw,"
V2 = "- cgroup2 cgroup2 rw"
JOB = "system.slice/slurmstepd.scope/job_7"
UNLIMITED_V1 = 9223372036854771712

#: Each has /proc/self/cgroup, the mounts as (root, folder, type), and the groups' files. All allow
#: one core and 256 MiB.
MACHINES = {
    "a Slurm job": (
        f"0::/{JOB}/step_0/task_0",
        [("/", "unified", V2)],
        {
            "unified/system.slice/memory.max": 1024 * MIB,
            f"unified/{JOB}/memory.max": 256 * MIB,
            f"unified/{JOB}/cpu.max": "400000 100000",
            f"unified/{JOB}/step_0/cpu.max": "50000 100000",
            f"unified/{JOB}/step_0/task_0/memory.max": "max",
            f"unified/{JOB}/step_0/task_0/cpu.max": "max 100000",
            "unified/system.slice/slurmstepd.scope/job_8/memory.max": MIB,
        },
    ),
    "a container": (
        "0::/",
        [("/", "a folder", V2)],
        {"a folder/memory.max": 256 * MIB, "a folder/cpu.max": "100000 100000"},
    ),
    "a Slurm job under version 1": (
        "5:cpuset:/other\n4:memory:/slurm/job_7/step_0\n3:cpu,cpuacct:/slurm/job_7\n0::/",
        [
            ("/", "cpuset", V1 + "cpuset"),
            ("/", "memory", V1 + "memory"),
            ("/", "cpu,cpuacct", V1 + "cpu,cpuacct"),
            ("/", "unified", V2),
        ],
        {
            "memory/memory.limit_in_bytes": UNLIMITED_V1,
            "memory/slurm/job_7/memory.limit_in_bytes": 256 * MIB,
            "memory/slurm/job_7/step_0/memory.limit_in_bytes": UNLIMITED_V1,
            "cpu,cpuacct/slurm/cpu.cfs_quota_us": 100000,
            "cpu,cpuacct/slurm/cpu.cfs_period_us": 100000,
            "cpu,cpuacct/slurm/job_7/cpu.cfs_quota_us": -1,
            "cpu,cpuacct/slurm/job_7/cpu.cfs_period_us": 100000,
        },
    ),
    "a container under version 1": (
        "4:memory:/docker/1f/inner\n3:cpu:/docker/1f",
        [("/docker/1f", "memory", V1 + "memory"), ("/docker/1f", "cpu", V1 + "cpu")],
        {
            "memory/inner/memory.limit_in_bytes": 256 * MIB,
            "cpu/cpu.cfs_quota_us": 20000,
            "cpu/cpu.cfs_period_us": 50000,
        },
    ),
}


def machine(folder, groups, mounts, files):
    """Writes the folder tree, and gives the variables under which a process sees it."""
    lines = ["22 1 8:1 / / rw shared:1 - ext4 /dev/sda1 rw"]
    for root, name, kind in mounts:
        point = str(folder / name).replace(" ", r"\040")
        lines.append(f"30 22 0:26 {root} {point} rw,nosuid shared:4 {kind}")
    for name, content in {"cgroup": groups, "mountinfo": "\n".join(lines), **files}.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(f"{content}\n")
    preloaded = BUILD / "lib" / "test-modules" / "libmoved_proc.so"
    return {"LD_PRELOAD": preloaded, "MOVED_PROC": folder, "OMP_NUM_THREADS": ""}


ALLOCATE = """
    import numpy as np

    def fits(mebibytes):
        side = ak.Array(np.ones(2**9))
        try:
            ak.evaluate(side[:, None] * ak.Array(np.ones((1, mebibytes * 2**8)))).wait()
        except MemoryError:
            return False
        return True

    cpu = ak.device_report()[0]
    """


@pytest.mark.parametrize("name", MACHINES)
def test_the_limits_of_every_enclosing_control_group_apply(tmp_path, name):
    script = ALLOCATE + "print(cpu.memory, fits(32), fits(300), cpu.description, sep='\\n')"
    lines = run_script(script, **machine(tmp_path, *MACHINES[name])).stdout.splitlines()
    assert lines[:3] == [str(256 * MIB), "True", "False"]
    assert threads_in(lines[3]) == 1


def test_without_limits_the_whole_machine_is_used(tmp_path):
    files = {"all/memory.max": "max", "all/cpu.max": "max 100000"}
    script = ALLOCATE + "print(cpu.memory, cpu.description)"
    result = run_script(script, **machine(tmp_path, "0::/job", [("/", "all", V2)], files))
    assert int(result.stdout.split()[0]) == os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGESIZE")
    assert threads_in(result.stdout) == len(CORES)


@pytest.mark.parametrize(
    ("name", "file", "used", "cached"),
    [
        ("a Slurm job", f"unified/{JOB}/memory.stat", "anon", "file"),
        ("a Slurm job under version 1", "memory/slurm/job_7/memory.stat", "total_rss", "cache"),
    ],
)
def test_memory_that_the_rest_of_the_job_uses_is_not_taken(tmp_path, name, file, used, cached):
    script = (
        ALLOCATE
        + f"""
    for kind in ("{used}", "{cached}"):
        with open("{tmp_path / file}", "w") as counts:
            print(kind, 240 * 2**20, file=counts)
        print(fits(32))
    """
    )
    result = run_script(script, **machine(tmp_path, *MACHINES[name]))
    assert result.stdout.split() == ["False", "True"]


SHARE_256_MIB = """
    import numpy as np

    def hold(mebibytes, device):
        try:
            array = ak.to_backend(ak.Array(np.ones(mebibytes * 2**17)), device)
            ak.evaluate(array).wait()
        except MemoryError as error:
            print("shared" if "share one memory" in str(error) else "full")
            return None
        print("fits")
        return array

    on_gpu = [hold(50, "cuda") for _ in range(3)]
    hold(150, "cpu")
    on_gpu.clear()
    ak.synchronize()
    on_cpu = hold(150, "cpu")
    hold(60, "cuda")
    """


@pytest.mark.parametrize(("gpu", "beyond"), [("discrete", "fits"), ("integrated", "shared")])
def test_a_gpu_that_uses_the_host_s_memory_shares_its_limit(tmp_path, gpu, beyond):
    variables = machine(tmp_path, *MACHINES["a container"]) | with_cuda_module(tmp_path, MOCK, gpu)
    result = run_script(SHARE_256_MIB, **variables)
    assert result.stdout.split() == ["fits", "fits", "fits", beyond, "fits", beyond]
