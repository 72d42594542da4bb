"""Exit, fork, signals, the use of the CPU, and the variables that the runtime reads."""

import contextlib
import json
import math
import os
import signal
import subprocess
import sys

import pytest
from processes import BUILD, run_script

UNRAISED = "nothing read or raised this error"
INSTRUCTION_SETS = ["baseline", "avx2", "avx512"]


def test_exit_finishes_queued_work_and_continuations(device):
    result = run_script(
        """
        import threading
        x = ak.Array([[1, 2], [3]], backend=device)
        hold = ak.current_stream(device).hold()
        hold.__enter__()
        total = ak.sum(x[x > 1])
        ak.evaluate(total).then(lambda: print(total.get()))
        threading.Thread(target=(x + 1).to_list, daemon=True).start()
        """,
        device,
    )
    assert result.stdout == "5\n"


def test_an_error_that_nothing_raised_is_logged_once_when_its_stream_ends(device):
    result = run_script(
        """
        import sys
        x = ak.Array([[1, 2], [], [3]], backend=device)
        x[:, 0]
        with ak.Stream(device):
            x[:, 1] + 1
        print("between", file=sys.stderr)
        try:
            x[:, 2].to_list()
        except IndexError:
            pass
        """,
        device,
    )
    with_stream, at_exit = result.stderr.split("between")
    assert with_stream.count(UNRAISED) == at_exit.count(UNRAISED) == 1
    assert "<string>:6" in with_stream
    assert "<string>:4" in at_exit


def test_an_exception_in_a_continuation_that_nothing_waits_for_is_logged():
    result = run_script("ak.evaluate(ak.Array([1])).then(lambda: 1 / 0)")
    assert result.stderr.count("ZeroDivisionError") == 1


def test_a_fork_gets_an_error_and_leaves_its_parent_well(device):
    result = run_script(
        """
        import os, sys
        x = ak.Array([1, 2], backend=device)
        with ak.current_stream(device).hold():
            started = ak.evaluate(x + 1)
            if os.fork() == 0:
                for use in (lambda: x * 2, started.wait, ak.synchronize, ak.Stream):
                    try:
                        use()
                    except ak.errors.DeviceError as error:
                        print("forked" in error.cause and "spawn" in error.hint)
                sys.exit()
            print(os.wait()[1])
        print(ak.sum(x))
        """,
        device,
    )
    assert result.stdout.split() == ["True"] * 4 + ["0", "3"]


def test_a_fork_before_the_first_use_works():
    result = run_script(
        """
        import os
        if os.fork():
            os.wait()
        print(ak.sum(ak.Array([1, 2])))
        """
    )
    assert result.stdout.split() == ["3", "3"]


def test_ctrl_c_ends_a_wait_but_not_the_work(device):
    result = run_script(
        """
        import os, signal, threading, time
        signal.signal(signal.SIGINT, signal.default_int_handler)

        def interrupt():
            while ak.stats()["caller_waits"] == 0:
                time.sleep(0)
            os.kill(os.getpid(), signal.SIGINT)

        for policy in ("auto", "spin", "yield", "sleep"):
            ak.set_wait_policy(policy)
            with ak.current_stream(device).hold():
                total = ak.sum(ak.Array([1, 2], backend=device))
                ak.reset_stats()
                threading.Thread(target=interrupt).start()
                try:
                    total.get()
                except KeyboardInterrupt:
                    print("interrupted")
            print(total)
        """,
        device,
    )
    assert result.stdout.split() == ["interrupted", "3"] * 4


def test_only_a_polling_wait_uses_the_cpu(device):
    # A busy machine can only delay each of these, so they are tried until they hold.
    run_script(
        """
        import time

        def shares(wait):
            for _ in range(200):
                before = time.process_time()
                wait(0.2)
                yield (time.process_time() - before) / 0.2

        stream = ak.current_stream(device)
        for policy in ("auto", "spin", "sleep"):
            stream.set_wait_policy(policy)
            with stream.hold():
                result = ak.evaluate(ak.Array([1], backend=device) + 1)
                assert any((share > 0.2) == (policy == "spin") for share in shares(result.wait))
            result.wait()
            assert any(share < 0.1 for share in shares(time.sleep)), "an idle stream is busy"
        """,
        device,
    )


def test_serrate_sync_raises_at_the_call(device):
    result = run_script(
        """
        x = ak.Array([[1, 2], [], [3]], backend=device)
        try:
            x[:, 0]
        except IndexError as error:
            print(error.called_at[1], ak.sum(x[x > 1]))
        """,
        device,
        SERRATE_SYNC="1",
    )
    assert result.stdout == "4 5\n"
    assert UNRAISED not in result.stderr


READS = """
    x = ak.Array([1, 2], backend=device)
    y = x[x > 1]
    len(y)
    ak.synchronize()
    """


def test_the_log_names_every_wait_and_its_line(device):
    lines = run_script(READS, device, SERRATE_LOG="debug").stderr.splitlines()
    assert [line for line in lines if " waits " in line] == [
        "[serrate] debug: len waits at <string>:4",
        "[serrate] debug: synchronize waits at <string>:5",
    ]


def test_the_log_levels():
    assert run_script(READS).stderr == ""
    assert "for slice at <string>:3" in run_script(READS, SERRATE_LOG="trace").stderr
    assert "use trace, debug" in run_script(READS, SERRATE_LOG="loud").stderr


def test_the_trace_shows_caller_worker_and_device(device, tmp_path):
    run_script(READS, device, SERRATE_TRACE=tmp_path / "trace.json")
    events = json.loads((tmp_path / "trace.json").read_text())
    tracks = {e["tid"]: e["args"]["name"] for e in events if e["name"] == "thread_name"}
    spans = [e for e in events if e["ph"] == "X"]
    slices = [e for e in spans if e["name"] == "slice" and e["args"]["line"] == "<string>:3"]
    rows = {tracks[e["tid"]].split(",")[0] for e in slices}
    assert rows == {"caller", f"worker {device}", f"device {device}"}
    assert all(e["dur"] >= 0 for e in spans)


def test_a_trace_that_cannot_be_written_is_only_a_warning(tmp_path):
    assert "cannot write" in run_script(READS, SERRATE_TRACE=tmp_path / "no" / "file").stderr


def test_kokkos_tools_see_a_label_on_every_kernel(device):
    tool = BUILD / "lib" / "test-modules" / "liblabel_tool.so"
    result = run_script(READS, device, KOKKOS_PROFILE_LIBRARY=tool, KOKKOS_TOOLS_LIBS=tool)
    lines = result.stdout.splitlines()
    kernels = [line for line in lines if line.startswith("kernel") and "Kokkos::" not in line]
    assert "region slice" in lines
    assert kernels
    assert all(line.startswith("kernel serrate::") for line in kernels)


@pytest.mark.parametrize("isa", INSTRUCTION_SETS)
def test_each_instruction_set_keeps_nan_and_infinity(isa):
    result = run_script(
        """
        import numpy as np
        np.seterr(all="ignore")
        special = [np.nan, np.inf, -np.inf, 0.0, -0.0, 1.0, -1.0, 0.5, -2.5, 1e-40, 800.0]
        unary = "sqrt cbrt exp expm1 log log1p sin cos tan arcsin arctan sinh cosh tanh arcsinh"
        unary += " arccosh arctanh floor rint sign absolute isnan isinf signbit"
        binary = "add multiply divide power arctan2 hypot minimum maximum fmin less equal"
        for dtype in (np.float32, np.float64):
            a, b = (grid.ravel().astype(dtype) for grid in np.meshgrid(special, special))
            for names, inputs in ((unary, [a]), (binary, [a, b])):
                for name in names.split():
                    function = getattr(np, name)
                    found = ak.to_numpy(function(*map(ak.Array, inputs)))
                    np.testing.assert_allclose(found, function(*inputs), 1e-5, 1e-44, err_msg=name)
        print(ak.sum(ak.Array([np.inf, -np.inf])), ak.device_report()[0].description.split()[-1])
        """,
        SERRATE_CPU_ISA=isa,
    )
    total, chosen = result.stdout.split()
    assert math.isnan(float(total))
    assert INSTRUCTION_SETS.index(chosen) <= INSTRUCTION_SETS.index(isa)
    if chosen != isa:
        pytest.skip(f"this CPU has no {isa}")


def test_avx2_and_avx512_give_the_same_bits():
    script = """
        import hashlib
        import numpy as np
        random, digest = np.random.default_rng(1), hashlib.sha256()
        names = "cbrt exp exp2 expm1 log log2 log10 log1p sin cos tan arcsin arccos arctan sinh"
        names += " cosh tanh arcsinh arccosh arctanh power hypot arctan2"
        values = random.normal(size=(2, 20_000)) * 10.0 ** random.integers(-3, 7, (2, 20_000))
        for dtype in (np.float32, np.float64):
            for name in names.split():
                function = getattr(np, name)
                found = function(*map(ak.Array, values.astype(dtype)[: function.nin])).to_numpy()
                digest.update(np.where(np.isnan(found), np.nan, found).tobytes())
        for lengths in (random.poisson(3, 9000), random.poisson(30, 900), random.pareto(1.1, 9000)):
            counts = lengths.astype(int)
            lists = ak.unflatten(random.normal(size=counts.sum()).astype(np.float32), counts)
            for terms in (lists, lists * lists):
                digest.update(ak.sum(terms, axis=1).to_numpy().tobytes())
        print(digest.hexdigest(), ak.device_report()[0].description.split()[-1])
        """
    narrow, wide = (
        run_script(script, SERRATE_CPU_ISA=isa).stdout.split() for isa in ("avx2", "avx512")
    )
    if wide[1] != "avx512":
        pytest.skip("this CPU has no avx512")
    assert narrow == [wide[0], "avx2"]


POOL = """
    import multiprocessing
    x = ak.Array([[1, 2], []], backend=device)

    def total(x):
        return float(ak.sum(x))

    def firsts(lists):
        return ak.Array(lists)[:, 0]

    context = multiprocessing.get_context("fork")
    """


@pytest.mark.parametrize("argument", ["x", "ak.sum(x)", "ak.Record({'x': x})"])
def test_a_forked_pool_that_is_given_an_array_raises_in_the_caller(device, argument):
    script = f"""
    with context.Pool(1) as pool:
        try:
            pool.map_async(total, [{argument}]).get(60)
        except ak.errors.DeviceError as error:
            print(error.cause)
    """
    assert "forked after its first use" in run_script(POOL + script, device).stdout


def test_an_array_that_has_failed_comes_back_from_a_pool_with_its_error():
    script = """
    with context.Pool(1) as pool:
        good, bad = pool.map_async(firsts, [[[1]], [[]]]).get(60)
    try:
        bad.to_list()
    except IndexError as error:
        print(good, error.list)
    """
    without_first_use = POOL.replace("x = ak.Array", "# ")
    assert run_script(without_first_use + script).stdout == "[1] 0\n"


def test_a_forked_pool_that_is_given_a_histogram_raises_in_the_caller(device):
    script = """
    from operator import methodcaller
    histogram = ak.Hist(ak.HistAxis.regular(1, 0, 1), backend=device).fill([0.5])
    with context.Pool(1) as pool:
        try:
            pool.map_async(methodcaller("values"), [histogram]).get(60)
        except ak.errors.DeviceError as error:
            print(error.cause)
    """
    assert "forked after its first use" in run_script(POOL + script, device).stdout


@pytest.mark.parametrize(
    "result",
    [
        "x",
        "ak.Hist(ak.HistAxis.regular(1, 0, 1)).fill(x)",
        "ak.accelerate(hist.Hist.new.Reg(1, 0, 1).Double(), 'cpu').fill(x)",
    ],
)
def test_any_result_that_has_failed_comes_back_from_a_pool_with_its_error(result):
    pytest.importorskip("hist")
    script = f"""
    import multiprocessing, awkward, hist

    def task(lists):
        x = ak.accelerate(awkward.Array(lists), "cpu")[:, 0]
        return {result}

    with multiprocessing.get_context("fork").Pool(1) as pool:
        good, bad = pool.map_async(task, [[[1.0]], [[1.0], []]]).get(60)
    try:
        good + bad
    except IndexError as error:
        print(error.list)
    """
    assert run_script(script).stdout == "1\n"


def test_a_script_finds_the_packages_that_its_caller_does(tmp_path, monkeypatch):
    (tmp_path / "elsewhere.py").write_text("print('found')")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=":")
    assert run_script("import elsewhere").stdout == "found\n"


def test_ctrl_c_ends_a_process_that_is_finishing_its_work_at_exit(device):
    script = f"""
import serrate as ak, time
x = ak.Array([2, 1], backend={device!r})
ak.evaluate(ak.sort(x)).then(lambda: time.sleep(600))
print("queued", flush=True)
time.sleep(600)
"""
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    options["preexec_fn"] = lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
    options["env"] = os.environ | {"PYTHONPATH": str(BUILD / "python")}
    with subprocess.Popen([sys.executable, "-c", script], **options) as process:
        process.stdout.readline()
        for _ in range(100):
            process.send_signal(signal.SIGINT)
            with contextlib.suppress(subprocess.TimeoutExpired):
                process.wait(0.3)
        process.kill()
    assert process.returncode == -signal.SIGINT


@pytest.mark.parametrize("result", ["x + i", "x[x >= 0] + i"])
def test_slow_continuations_hold_the_caller_back_before_memory_runs_out(device, result):
    run_script(
        f"""
        import time
        import numpy as np
        x = ak.Array(np.zeros(2**19), backend=device)
        ak.set_memory_limit(device, 2**27)
        seen = []
        for i in range(100):
            y = {result}
            last = ak.evaluate(y).then(lambda y=y: time.sleep(0.01) or seen.append(float(y[0])))
        last.wait()
        assert seen == list(range(100))
        """,
        device,
    )


def test_light_continuations_are_bounded_too_and_may_add_more():
    run_script(
        """
        import time
        started, done = ak.evaluate(ak.Array([1])), []
        started.wait()
        for i in range(600):
            started.then(lambda: time.sleep(0.001) or done.append(0))
            assert i - len(done) <= 256
        started.then(lambda: [started.then(lambda: None) for _ in range(600)]).wait()
        """
    )
