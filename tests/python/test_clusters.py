"""MPI and Dask, which are started on this machine and talk over loopback."""

import importlib.util
import json
import shutil
import sys
import textwrap
from pathlib import Path

import awkward
import numpy as np
import pytest
from accelerated import write_nanoaod
from processes import BUILD, run
from samples import write_events

import serrate as ak

EXAMPLES = Path(__file__).resolve().parents[2] / "examples" / "python"

MPI_SETTINGS = {
    "OMP_NUM_THREADS": "1",
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_pml": "ob1",
    "OMPI_MCA_btl": "self,tcp",
    "OMPI_MCA_btl_tcp_if_include": "lo",
}

needs_mpi = pytest.mark.skipif(
    not (shutil.which("mpirun") and importlib.util.find_spec("mpi4py")), reason="needs MPI"
)

PROLOGUE = """\
import json, sys, time
import serrate as ak
cluster, folder = ak.Cluster(), sys.argv[1]
def spectrum(events):
    return ak.histogram(events.Muon.pt, 10, (0, 100))
def tell(value):
    with open(f"{folder}/rank{cluster.rank}.txt", "w") as file:
        json.dump(value, file)
def tell_error(reduction):
    try:
        reduction.get()
    except ak.errors.Error as error:
        tell([type(error).__name__, error.rank, error.file, error.row, error.called_at, str(error)])
"""


def mpirun(ranks, *command):
    options = ["--oversubscribe", "--bind-to", "none", "--timeout", "120", "-n", str(ranks)]
    return run("mpirun", *options, *command, **MPI_SETTINGS)


def on_ranks(ranks, folder, source):
    """Runs a script on each rank, and gives what each has told."""
    script = folder / "script.py"
    script.write_text(PROLOGUE + textwrap.dedent(source))
    result = mpirun(ranks, sys.executable, script, folder)
    assert result.returncode == 0, result.stderr
    return [json.loads((folder / f"rank{rank}.txt").read_text()) for rank in range(ranks)]


def line_of(folder, marker):
    lines = (folder / "script.py").read_text().splitlines()
    return [str(folder / "script.py"), 1 + next(i for i, x in enumerate(lines) if marker in x)]


@needs_mpi
@pytest.mark.parametrize("ranks", [1, 2, 4])
def test_ranks_give_the_counts_of_one_process(tmp_path, ranks):
    events = write_events(tmp_path, [500, 0, 333])
    ak.to_parquet(ak.Array(events[:7]), tmp_path / "one_group")
    told = on_ranks(
        ranks,
        tmp_path,
        """
        def analysis(events):
            return {"pt": spectrum(events), "rows": len(events), "last": ak.max(events.number)}
        whole = cluster.accumulate(analysis, folder, combine={"last": "max"})
        tiny = cluster.accumulate(analysis, folder + "/one_group", combine={"last": "max"})
        tell([whole.get()["pt"][0].to_list(), whole.get()["rows"].get(), tiny.get()["last"].get(),
              cluster.device])
        """,
    )
    counts = np.histogram(awkward.flatten(events.Muon.pt).to_numpy(), 10, (0, 100))[0].tolist()
    devices = (ak.devices()[1:] + ["cpu"] * ranks)[:ranks]
    assert told == [[counts, 833, 6, device] for device in devices]


@needs_mpi
@pytest.mark.skipif(len(ak.devices()) < 2, reason="needs a GPU")
def test_a_gpu_rank_works_beside_cpu_ranks(tmp_path):
    events = write_events(tmp_path, [5000], rows_per_group=25)
    told = on_ranks(
        len(ak.devices()) + 1,
        tmp_path,
        """
        from mpi4py import MPI
        ak.sum(ak.Array([1], backend=cluster.device)).get()
        MPI.COMM_WORLD.Barrier()
        seen = set()
        def analysis(events):
            seen.add(events.device)
            time.sleep(0.01)
            return spectrum(events)
        tell([cluster.accumulate(analysis, folder).get()[0].to_list(), sorted(seen)])
        """,
    )
    counts = np.histogram(awkward.flatten(events.Muon.pt).to_numpy(), 10, (0, 100))[0].tolist()
    assert told == [[counts, [device]] for device in [*ak.devices()[1:], "cpu", "cpu"]]


@needs_mpi
def test_a_slow_rank_holds_up_no_other_and_collectives_do_not_block(tmp_path):
    write_events(tmp_path, [2000])
    slow, fast = on_ranks(
        2,
        tmp_path,
        """
        import os
        done, seen = folder + "/done", []
        def analysis(events):
            seen.append(len(events))
            while cluster.rank == 0 and not os.path.exists(done):
                time.sleep(0.01)
            return len(events)
        rows = cluster.accumulate(analysis, folder, backend="cpu")
        ranks = cluster.all_reduce(ak.Array([cluster.rank, 1], backend=cluster.device))
        was_ready = cluster.rank == 1 and (rows.is_ready() or ranks.wait(timeout=0.01))
        open(done, "w").close()
        ak.when_all(rows, ranks).wait()
        tell([len(seen), was_ready, rows.get().get(), ranks.get().to_list()])
        """,
    )
    assert slow[0] <= 2
    assert fast[0] >= 38
    assert slow[1:] == fast[1:] == [False, 2000, [1, 2]]


@needs_mpi
def test_a_data_error_is_raised_on_all_ranks(tmp_path):
    rows = [[] if row == 77 else [1.5] for row in range(200)]
    ak.to_parquet(ak.Array({"x": rows}), tmp_path / "a.parquet", row_group_size=10)
    told = on_ranks(
        3,
        tmp_path,
        """
        def analysis(events):
            return ak.sum(events.x[:, 0])  # at fault
        tell_error(cluster.accumulate(analysis, folder))
        assert cluster.all_reduce(1).get() == 3
        """,
    )
    assert told[0] == told[1] == told[2]
    kind, rank, file, row, called_at, message = told[0]
    assert (kind, file, row) == ("IndexError", str(tmp_path / "a.parquet"), 77)
    assert called_at == line_of(tmp_path, "at fault")
    assert f"on rank {rank}" in message


@needs_mpi
def test_whatever_goes_wrong_on_one_rank_is_raised_on_all(tmp_path):
    write_events(tmp_path, [200, 100])
    told = on_ranks(
        2,
        tmp_path,
        """
        errors = []
        tell, tell_all = errors.append, tell
        def fail(events):
            return {}["key"] if cluster.rank == 1 else 0  # at fault
        for absent_on in (0, 1):
            files = folder + ("/absent" if cluster.rank == absent_on else "")
            tell_error(cluster.accumulate(spectrum, files))
        tell_error(cluster.accumulate(fail, folder))
        tell_error(cluster.accumulate(spectrum, f"{folder}/part{cluster.rank}.parquet"))
        tell_error(cluster.all_reduce(ak.Array([[1], [2] * (1 - cluster.rank)])[:, 0]))
        tell_error(cluster.all_reduce([1, 2][: 1 + cluster.rank]))
        tell_error(cluster.all_reduce({f"name{cluster.rank}": 1}))
        tell_all(errors)
        cluster.all_reduce(1)
        """,
    )
    assert told[0] == told[1]
    assert [error[:2] for error in told[0]] == [
        ["FileNotFoundError", 0],
        ["FileNotFoundError", 1],
        ["ValueError", 1],
        ["ValueError", None],
        ["IndexError", 1],
        ["ValueError", None],
        ["ValueError", None],
    ]
    assert told[0][2][4] == line_of(tmp_path, "at fault")
    assert "KeyError: 'key'" in told[0][2][5]
    assert "different files" in told[0][3][5]


@pytest.fixture(scope="module")
def dimuon(tmp_path_factory):
    """Some files of simulated events, and what the example prints for them in one process."""
    folder = tmp_path_factory.mktemp("dimuon")
    files = [folder / f"{name}.parquet" for name in "abc"]
    generated = run(sys.executable, EXAMPLES / "generate.py", files[0], "--events", "20000")
    assert generated.returncode == 0, generated.stderr
    for file in files[1:]:
        shutil.copy(files[0], file)
    alone = run(sys.executable, EXAMPLES / "dimuon.py", *files)
    assert "peak at 90 to 92 GeV" in alone.stdout, alone.stderr
    return files, alone.stdout


@needs_mpi
def test_the_python_example_runs_under_mpi(dimuon):
    files, expected = dimuon
    result = mpirun(2, sys.executable, EXAMPLES / "dimuon_mpi.py", *files)
    assert result.stdout == expected, result.stderr


@needs_mpi
@pytest.mark.skipif(not (BUILD / "bin" / "dimuon_mpi").exists(), reason="was built without MPI")
def test_the_cpp_example_runs_under_mpi(dimuon):
    files, _ = dimuon
    # A GPU may round a mass into the next bin.
    program = ("env", "SERRATE_DEVICE=cpu", BUILD / "bin" / "dimuon_mpi")
    plots = [mpirun(ranks, *program, *files).stdout for ranks in (1, 2, 4)]
    assert "Z" in plots[0]
    assert plots[0] == plots[1] == plots[2]
    failed = mpirun(2, *program, "absent.parquet")
    assert failed.returncode == 1
    assert "absent.parquet does not exist" in failed.stderr


def test_the_dask_example_gives_the_same_spectrum(dimuon):
    pytest.importorskip("distributed")
    files, expected = dimuon
    result = run(sys.executable, EXAMPLES / "dimuon_dask.py", *files)
    assert result.stdout == expected, result.stderr


def test_a_dask_task_that_returns_a_failed_array_raises_its_error(tmp_path):
    pytest.importorskip("distributed")
    script = tmp_path / "script.py"
    script.write_text(
        textwrap.dedent("""
        import distributed
        import serrate as ak

        if __name__ == "__main__":
            options = {"host": "127.0.0.1", "dashboard_address": None, "protocol": "tcp://"}
            with distributed.Client(n_workers=1, processes=False, **options) as client:
                for nest in (lambda x: x, lambda x: {"a": [ak.sum(x)]}):
                    try:
                        client.submit(lambda: nest(ak.Array([[1], []])[:, 0]), pure=False).result()
                    except IndexError as error:
                        print(error.list, error.called_at[1])
        """)
    )
    result = run(sys.executable, script)
    assert result.stdout == "1 10\n" * 2, result.stderr


@needs_mpi
def test_a_reduction_through_collectives_that_read_their_arguments_late(tmp_path):
    script = tmp_path / "script.py"
    source = "tell(cluster.all_reduce(ak.Array([cluster.rank] * 3)).get().to_list())"
    script.write_text(PROLOGUE + source)
    ucc = ["--mca", "coll_ucc_enable", "1", "--mca", "coll_ucc_priority", "100"]
    result = mpirun(4, *ucc, "-x", "UCX_TLS=self,sm", sys.executable, script, tmp_path)
    assert result.returncode == 0, result.stderr
    assert [(tmp_path / f"rank{rank}.txt").read_text() for rank in range(4)] == ["[6, 6, 6]"] * 4


@needs_mpi
@pytest.mark.parametrize("kind", ["KeyboardInterrupt", "SystemExit"])
def test_an_interrupt_stays_what_it_is_and_stops_the_other_ranks(tmp_path, kind):
    write_events(tmp_path, [2000])
    other, interrupted = on_ranks(
        2,
        tmp_path,
        f"""
        import os
        def analysis(events):
            if cluster.rank == 1:
                open(folder + "/.started", "w").close()
                raise {kind}
            while not os.path.exists(folder + "/.started"):
                time.sleep(0.01)
            return len(events)
        try:
            tell_error(cluster.accumulate(analysis, folder + "/*.parquet", backend="cpu"))
        except {kind} as error:
            tell(type(error).__name__)
        """,
    )
    assert interrupted == kind
    assert other[:2] == ["ValueError", 1]
    assert kind in other[-1]


@needs_mpi
def test_ranks_merge_the_histograms_of_root_files(tmp_path):
    pytest.importorskip("uproot")
    events = write_nanoaod(tmp_path / "events.root", 90)
    told = on_ranks(
        2,
        tmp_path,
        """
        def analysis(events):
            sizes = ak.Hist(ak.HistAxis.integer_categories(grows=True), backend=cluster.device)
            return sizes.fill(events.nJet)
        total = cluster.accumulate(analysis, folder + "/events.root", step_size=4).get()
        own = ak.Hist(ak.HistAxis.string_categories(grows=True)).fill(f"rank {cluster.rank}")
        try:
            name = ["events", "absent"][cluster.rank]
            cluster.accumulate(analysis, f"{folder}/{name}.root").get()
        except FileNotFoundError as error:
            failed = error.rank
        tell([sorted(zip(total.axes[0].categories, total.values())), failed,
              cluster.all_reduce(own).get().axes[0].categories])
        """,
    )
    counts = np.stack(np.unique(events.nJet.to_numpy(), return_counts=True), 1).tolist()
    assert told == [[counts, 1, ["rank 0", "rank 1"]]] * 2
