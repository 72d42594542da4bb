"""The ADL queries on CMS events, if they lie beside the checkout."""

import runpy
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import serrate as ak

SHARED = Path(__file__).parents[3] / "shared"
EVENTS = SHARED / "data" / "cms_singlemu_2012b_part1.parquet"

pytestmark = [
    pytest.mark.skipif(not EVENTS.exists(), reason="the CMS events are not beside the checkout"),
    pytest.mark.parametrize("name", ["q1", "q2", "q3", "q4", "q5", "q6", "q7", "q8", "dimuon"]),
]


def run(name, path, device):
    """The query's results, and what they cost."""
    query = runpy.run_path(str(SHARED / "adl" / "queries.py"))[name]
    events = ak.to_backend(ak.from_parquet(path), device)
    ak.evaluate(events).wait()
    ak.reset_stats()
    with ak.current_stream(device).hold():
        result = query(ak, events)
    arrays = result if isinstance(result, tuple) else (result,)
    return [ak.to_numpy(ak.to_backend(array, "cpu")) for array in arrays], ak.stats()


def nullable(kind):
    if pa.types.is_struct(kind):
        return pa.struct([(field.name, nullable(field.type)) for field in kind])
    if pa.types.is_list(kind) or pa.types.is_large_list(kind):
        return pa.list_(nullable(kind.value_type))
    return kind


def test_the_caller_waits_at_most_once_for_each_result(name, device):
    results, cost = run(name, EVENTS, device)
    assert cost["caller_waits"] <= len(results)


def test_nullable_columns_without_nulls_cost_nothing(name, device, tmp_path):
    table = pq.read_table(EVENTS)
    schema = pa.schema([(field.name, nullable(field.type)) for field in table.schema])
    pq.write_table(table.cast(schema), tmp_path / "nullable.parquet")
    expected, plain_cost = run(name, EVENTS, device)
    found, cost = run(name, tmp_path / "nullable.parquet", device)
    for ours, theirs in zip(found, expected, strict=True):
        assert not np.ma.is_masked(ours)
        np.testing.assert_array_equal(ours, theirs)
    assert cost["launches"] <= plain_cost["launches"]
    assert cost["size_readbacks"] <= plain_cost["size_readbacks"]
