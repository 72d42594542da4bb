"""from_parquet against pyarrow."""

import datetime

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import serrate as ak

NUMBERS = [f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)] + ["float32"]
COLUMNS = {name: pa.array([1, None, 127, 0, 5], name) for name in NUMBERS} | {
    "bool": pa.array([True, False, None, True, True]),
    "string": pa.array(["", None, "μ", "abc", "d"]),
    "bytes": pa.array([b"\0", b"", None, b"\xff", b"a"]),
    "null": pa.nulls(5),
    "lists": pa.array([[[1.5], None, []], None, [], [[None, 2.5]], [[3.5]]]),
    "fixed": pa.array([[1, 2], [3, None], [5, 6], [7, 8], [9, 0]], pa.list_(pa.int32(), 2)),
    "records": pa.array([[{"x": 1, "y": ["a"]}, None], [], None, [{"x": None, "y": None}], []]),
    "dictionary": pa.array(["e", "mu", None, "tau", "e"]).dictionary_encode(),
}


@pytest.fixture
def path(tmp_path):
    return tmp_path / "data.parquet"


@pytest.mark.parametrize("row_group_size", [5, 2])
@pytest.mark.parametrize("name", COLUMNS)
def test_a_column_reads_as_in_pyarrow(device, path, name, row_group_size):
    pq.write_table(pa.table({name: COLUMNS[name]}), path, row_group_size=row_group_size)
    array = ak.to_backend(ak.from_parquet(path), device)
    expected = pq.read_table(path).to_pylist()
    assert array.to_list() == expected
    assert array[::-2].to_list() == expected[::-2]


def test_a_file_without_rows_keeps_its_fields(path):
    pq.write_table(pa.table(COLUMNS).slice(0, 0), path)
    array = ak.from_parquet(path)
    assert (array.to_list(), array.fields) == ([], list(COLUMNS))


def test_only_a_nullable_column_has_an_option_type(path):
    schema = pa.schema([pa.field("a", "int32", nullable=False), pa.field("b", "float64")])
    pq.write_table(pa.table([[1], [2.5]], schema=schema), path)
    assert str(ak.from_parquet(path).type) == "1 * {a: int32, b: ?float64}"


def test_a_map_is_a_list_of_records(path):
    maps = pa.array([[("a", 1), ("b", None)], None, []], pa.map_(pa.string(), pa.int64()))
    pq.write_table(pa.table({"m": maps}), path)
    first = [{"key": "a", "value": 1}, {"key": "b", "value": None}]
    assert ak.from_parquet(path).m.to_list() == [first, None, []]


def test_columns_can_be_chosen_inside_records(path):
    pq.write_table(pa.table(COLUMNS), path)
    array = ak.from_parquet(path, columns=["records.x", "bool"])
    assert (array.fields, array.records.fields) == (["bool", "records"], ["x"])
    with pytest.raises(ak.errors.FieldNotFoundError, match=r"records\.z"):
        ak.from_parquet(path, columns="records.z")


def test_an_unsupported_column_is_refused_by_name(path):
    pq.write_table(pa.table({"run": [{"day": datetime.date(2012, 7, 4)}], "n": [1]}), path)
    with pytest.raises(NotImplementedError, match=r'"run\.day" has the type date32'):
        ak.from_parquet(path)
    assert ak.from_parquet(path, columns="n").to_list() == [{"n": 1}]


def test_a_missing_or_damaged_file_is_an_os_error(path):
    with pytest.raises(FileNotFoundError):
        ak.from_parquet(path)
    pq.write_table(pa.table(COLUMNS), path)
    whole = path.read_bytes()
    path.write_bytes(whole[:4] + b"\xff" * 200 + whole[204:])
    with pytest.raises(OSError, match="cannot be read as Parquet"):
        ak.from_parquet(path)
