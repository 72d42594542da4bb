"""Reading a Parquet column only when it is used, and the chunks of accumulate."""

import os

import awkward
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from processes import run_script
from samples import ARRAYS, COLUMNS, make_events, same, write_events

import serrate as ak


@pytest.fixture(autouse=True)
def own_streams(device):
    """The errors that a test leaves unraised end with these."""
    with ak.Stream("cpu"), ak.Stream(device):
        yield


@pytest.fixture
def path(tmp_path):
    return tmp_path / "data.parquet"


def damage(path, leaf, groups=None):
    """Overwrites the pages of the column whose path ends so."""
    footer, data = pq.read_metadata(path), bytearray(path.read_bytes())
    for group in range(footer.num_row_groups) if groups is None else groups:
        columns = map(footer.row_group(group).column, range(footer.num_columns))
        (column,) = [column for column in columns if column.path_in_schema.endswith(leaf)]
        first = column.dictionary_page_offset or column.data_page_offset
        data[first : first + column.total_compressed_size] = b"\xff" * column.total_compressed_size
    path.write_bytes(data)


def nested_table(rows):
    """Every kind of node, with nulls in all the rows, in a few, or in none."""
    random = np.random.default_rng(rows)
    picks = random.integers(0, 5, rows)
    columns = {name: column.take(picks) for name, column in COLUMNS.items()}
    columns["late"] = pa.array(np.arange(rows), mask=np.arange(rows) == rows - 3)
    columns["whole"] = pa.array([[{"x": 1.5, "s": "ab"}] * n for n in picks])
    columns["long"] = pa.array([[1] * 5000 if n == 7 else [] for n in range(rows)])
    columns["point"] = pa.StructArray.from_arrays(
        [columns["lists"], columns["int16"]], ["a", "b"], mask=pa.array(random.random(rows) < 0.2)
    )
    return pa.table(columns)


@pytest.mark.parametrize(
    "options",
    [
        {"row_group_size": 33_000},
        {"data_page_version": "2.0", "use_dictionary": False, "data_page_size": 999},
        {"row_group_size": 9_000, "write_statistics": False},
    ],
    ids=["runs", "small pages", "no statistics"],
)
def test_every_kind_of_column_reads_as_in_pyarrow(device, path, options):
    table = nested_table(70_000)
    if "write_statistics" in options:
        table = table.drop_columns("fixed")
    pq.write_table(table, path, **options)
    expected = ak.from_arrow(pq.read_table(path))
    lazy = ak.to_backend(ak.from_parquet(path, lazy=True), device)
    assert lazy.type == expected.type
    for found in (ak.from_parquet(path), lazy):
        assert ak.to_arrow_table(found).equals(ak.to_arrow_table(expected))
    for chunk, place in ak.iterate(path, backend=device, step_size=20_001, report=True):
        wanted = expected[place.start : place.stop]
        assert ak.to_arrow_table(chunk).equals(ak.to_arrow_table(wanted))


@pytest.mark.parametrize("name", ARRAYS)
def test_a_lazy_array_is_the_eager_one(device, path, name):
    ak.to_parquet(ARRAYS[name](), path, row_group_size=2)
    lazy = ak.to_backend(ak.from_parquet([path, path], lazy=True), device)
    assert same(lazy, ak.from_parquet([path, path]))


@pytest.mark.parametrize("damaged", ["pt", "charge"])
@pytest.mark.parametrize("fails_first", [True, False])
def test_a_damaged_column_fails_only_what_needs_it(device, path, damaged, fails_first):
    events = make_events(200)
    awkward.to_parquet(events, path, row_group_size=50)
    damage(path, damaged, [2])
    sound = "charge" if damaged == "pt" else "pt"
    lazy = ak.to_backend(ak.from_parquet(path, lazy=True), device)
    bad, good = ak.sum(lazy.Muon[damaged]), ak.max(lazy.Muon[sound], axis=1)
    ak.evaluate(*([bad, good] if fails_first else [good]))
    for _ in range(2):
        with pytest.raises(OSError, match=rf'data\.parquet .* group 2, column "Muon\.{damaged}"'):
            bad.get()
    assert good.to_list() == awkward.max(events.Muon[sound], axis=1).to_list()
    counts = ak.num(ak.from_parquet(path, lazy=True).Muon)
    assert counts.to_list() == awkward.num(events.Muon).to_list()


def test_a_column_that_is_not_used_is_never_read(device, path):
    events = make_events(2000)
    awkward.to_parquet(events, path, row_group_size=50)
    damage(path, "pt")
    expected = awkward.sum(events[events.number > 9].Muon.charge)

    def analysis(events):
        events = ak.with_field(events, events.number + 1, "next")
        for _ in range(150):
            events = events[events.next > 10]
        return ak.sum(events.Muon.charge)

    assert ak.accumulate(analysis, path, backend=device).get() == expected
    assert sum(ak.sum(x[x.number > 9].Muon.charge) for x in ak.iterate(path)).get() == expected
    lazy = ak.from_parquet(path, lazy=True)
    chosen = ak.with_field(lazy, lazy.number * 2, "twice")[lazy.number > 9]
    moved = ak.to_backend(ak.to_backend(chosen, device), "cpu")
    assert (ak.sum(moved.Muon.charge).get(), moved.twice[0].get()) == (expected, 20)
    with ak.Stream("cpu"):
        assert analysis(lazy).get() == expected


def test_a_column_that_only_a_late_chunk_uses_is_read(device, tmp_path):
    events = write_events(tmp_path, [400])
    chunks = ak.iterate(tmp_path, backend=device)
    sums = [ak.sum(x.Muon.charge if n == 6 else x.number).get() for n, x in enumerate(chunks)]
    assert sums[5:7] == [sum(range(250, 300)), awkward.sum(events.Muon.charge[300:350])]


def test_nulls_that_the_statistics_deny_are_refused_and_not_dropped(device, path):
    pq.write_table(pa.table({"x": [None] * 37 + [1] * 5}), path)
    whole = path.read_bytes()
    start = len(whole) - 8 - int.from_bytes(whole[-8:-4], "little")
    # In Thrift, the null count 37 is the byte 74, in the statistics and in the level histogram.
    footer = whole[start:].replace(b"\x16\x4a", b"\x16\x00").replace(b"\x26\x4a", b"\x26\x00")
    path.write_bytes(whole[:start] + footer)
    assert pq.read_metadata(path).row_group(0).column(0).statistics.null_count == 0
    assert ak.from_parquet(path).x.to_list() == [None] * 37 + [1] * 5
    with pytest.raises(OSError, match="statistics deny"):
        ak.to_backend(ak.from_parquet(path, lazy=True), device).x.to_list()


@pytest.mark.parametrize("write", [ak.to_parquet, ak.to_feather])
@pytest.mark.parametrize("is_in_place", [True, False])
@pytest.mark.parametrize("rows", [100, 300])
def test_a_file_that_changes_during_iterate_is_refused(device, tmp_path, write, is_in_place, rows):
    paths = [tmp_path / f"{number:02}" for number in range(30)]
    for path in paths:
        write(ak.Array({"x": np.zeros(100)}), path, compression=None)
    chunks = ak.iterate(paths, backend=device, readers=1)
    write(ak.Array({"x": np.ones(rows)}), tmp_path / "new", compression=None)
    if is_in_place:
        paths[-1].write_bytes((tmp_path / "new").read_bytes())
    else:
        os.replace(tmp_path / "new", paths[-1])
    with pytest.raises(OSError, match=r"29 cannot .* changed or replaced"):
        [chunk.to_list() for chunk in chunks]


def test_a_lazy_array_keeps_the_version_that_it_opened_or_refuses(device, path):
    pq.write_table(pa.table({"x": [1, 2]}), path)
    kept = ak.to_backend(ak.from_parquet(path, lazy=True), device)
    ak.to_parquet(ak.Array({"x": [3, 4]}), path)
    assert kept.x.to_list() == [1, 2]

    pq.write_table(pa.table({"x": [5, 6]}), path)
    lost = ak.to_backend(ak.from_parquet(path, lazy=True), device)
    pq.write_table(pa.table({"x": [7, 8]}), path)
    with pytest.raises(OSError, match="changed or replaced"):
        lost.x.to_list()


def test_more_files_than_descriptors_can_be_lazy(device, tmp_path):
    for number in range(300):
        pq.write_table(pa.table({"x": [number]}), tmp_path / f"{number}.parquet")
    script = f"""
        import os, resource
        resource.setrlimit(resource.RLIMIT_NOFILE, (256, 256))
        os.chdir("{tmp_path}")
        lazy, chunks = ak.from_parquet(".", lazy=True), list(ak.iterate(".", backend=device))
        os.chdir("/")
        print(ak.sum(lazy.x), sum(ak.sum(chunk.x) for chunk in chunks))
        """
    assert run_script(script, device).stdout.split() == [str(sum(range(300)))] * 2


def sizes_of_chunks(files, **options):
    sizes = []
    total = ak.accumulate(lambda x: sizes.append(len(x)) or ak.sum(x.number), files, **options)
    return sizes, total.get()


@pytest.mark.parametrize("readers", [1, 3])
def test_accumulate_joins_row_groups_across_files(device, tmp_path, readers):
    total = awkward.sum(write_events(tmp_path, [500, 0, 470, 300]).number)
    options = {"backend": device, "readers": readers}
    assert sizes_of_chunks(tmp_path, **options) == ([50, 50, 50, 1120], total)
    assert sizes_of_chunks(tmp_path, step_size=500, **options) == (
        [50] * 3 + [500, 470, 150],
        total,
    )
    assert max(sizes_of_chunks(tmp_path, step_size=30, **options)[0]) == 30


def test_accumulate_splits_a_large_row_group(device, path):
    rows = 9_000_000
    pq.write_table(pa.table({"number": np.ones(rows, "int8")}), path, row_group_size=rows)
    assert sizes_of_chunks(path, backend=device) == ([rows // 3] * 3, rows)


def test_files_of_other_types_are_not_joined(device, tmp_path):
    for name, dtype in {"a": "int8", "b": "int8", "c": "int64"}.items():
        table = pa.table({"number": np.ones(50, dtype)})
        pq.write_table(table, tmp_path / f"{name}.parquet", row_group_size=10)
    assert sizes_of_chunks(tmp_path, backend=device) == ([10, 10, 10, 70, 50], 150)


@pytest.mark.parametrize(
    ("fault", "row"),
    [(lambda x: x[x.n % 2 == 1].a[:, 0, 0], 23), (lambda x: ak.flatten(x.a)[:, 0], None)],
)
def test_an_error_in_a_joined_chunk_names_its_file(device, tmp_path, fault, row):
    for name in "abcd":
        rows = [{"n": n, "a": [[1.5], [2.5]]} for n in range(40)]
        rows[23]["a"] = [[]] if name == "c" else [[0.5]]
        ak.to_parquet(ak.Array(rows), tmp_path / f"{name}.parquet", row_group_size=10)
    with pytest.raises(IndexError) as caught:
        ak.accumulate(lambda x: ak.sum(fault(x)), tmp_path, backend=device)
    error = caught.value
    assert (error.file, error.row, error.chunk_rows) == (str(tmp_path / "c.parquet"), row, (0, 40))


@pytest.mark.parametrize("rule", ["sum", "max"])
def test_signed_and_unsigned_results_are_combined_exactly(device, tmp_path, rule):
    def total(unsigned):
        pq.write_table(pa.table({"x": np.array([unsigned], "uint64")}), tmp_path / "a.parquet")
        pq.write_table(pa.table({"x": np.array([2**60 + 3])}), tmp_path / "b.parquet")
        return ak.accumulate(lambda x: ak.sum(x.x), tmp_path, backend=device, combine=rule).get()

    assert total(2**60 + 2) == (2**61 + 5 if rule == "sum" else 2**60 + 3)
    with pytest.raises(ValueError, match="uint64 above"):
        total(2**63 + 1)


@pytest.mark.parametrize("write", [ak.to_parquet, ak.to_feather])
def test_with_one_thread_nothing_is_read_ahead(tmp_path, write):
    write(ak.Array({"x": np.random.default_rng(1).random(100_000)}), tmp_path / "x")
    script = f"""
        import time
        def bytes_read():
            return int(open("/proc/self/io").read().split()[1])
        chunks = ak.iterate(["{tmp_path}/x"] * 6)
        ak.sum(ak.Array([1.5])).get()
        before = bytes_read()
        ak.sum(next(chunks).x).get()
        time.sleep(0.2)
        print(bytes_read() - before)
        """
    read = int(run_script(script, "cpu", OMP_NUM_THREADS="1").stdout)
    assert 1 <= read / (tmp_path / "x").stat().st_size + 0.01 < 1.5


def test_a_footer_is_read_once_for_all_its_row_groups(tmp_path, path):
    table = pa.table({f"x{i}": np.arange(200, dtype="int8") for i in range(20)})
    pq.write_table(table, path, row_group_size=1)
    script = f"""
        def bytes_read():
            return int(open("/proc/self/io").read().split()[1])
        ak.from_parquet("{path}", row_groups=[0]).to_list()
        before = bytes_read()
        backwards = ak.from_parquet("{path}", columns="x1", row_groups=range(199, -1, -1))
        assert backwards.x1.to_list()[-3:] == [2, 1, 0]
        print(bytes_read() - before)
        """
    assert int(run_script(script, "cpu").stdout) < 3 * path.stat().st_size
