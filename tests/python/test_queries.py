"""The ADL queries and the whole analysis on CMS events, if they lie beside the checkout."""

import runpy
import sys
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import serrate as ak

SHARED = Path(__file__).parents[3] / "shared"
EVENTS = SHARED / "data" / "cms_singlemu_2012b_part1.parquet"

#: The most launches on a CPU and on a GPU, and readbacks of sizes: on whole columns, and in blocks.
COSTS = {
    "q1": [(0, 0, 0), (0, 0, 0)],
    "q2": [(0, 0, 0), (0, 0, 0)],
    "q3": [(4, 5, 1), (2, 3, 1)],
    "q4": [(6, 7, 1), (2, 3, 1)],
    "q5": [(12, 16, 3), (2, 3, 1)],
    "q6": [(26, 30, 6), (4, 6, 2)],
    "q7": [(27, 32, 4), (1, 2, 1)],
    "q8": [(46, 59, 11), (2, 3, 1)],
    "dimuon": [(17, 21, 5), (2, 3, 1)],
}

pytestmark = pytest.mark.skipif(
    not EVENTS.exists(), reason="the CMS events are not beside the checkout"
)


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


@pytest.mark.parametrize("name", COSTS)
@pytest.mark.parametrize("in_blocks", [False, True])
def test_launches_and_readbacks(name, device, passes, in_blocks):
    passes("block_rows=2000" if in_blocks else "-blocks")
    run(name, EVENTS, device)
    cost = run(name, EVENTS, device)[1]
    on_cpu, on_gpu, readbacks = COSTS[name][in_blocks]
    assert cost["launches"] <= (on_cpu if device == "cpu" else on_gpu)
    assert cost["size_readbacks"] <= readbacks


@pytest.mark.parametrize(("planned", "launches"), [(False, 4), (True, 3)])
def test_the_whole_analysis_has_one_readback_and_one_wait(
    device, passes, monkeypatch, planned, launches
):
    passes()
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.syspath_prepend(SHARED / "whole")
    whole = runpy.run_path(str(SHARED / "whole" / "run.py"))
    table = whole["jittered"](pq.read_table(EVENTS), 12, np.random.default_rng(1))
    events = ak.to_backend(ak.from_arrow(table), device)

    def fill(events):
        return whole["histograms"](ak, events)

    fill = ak.plan(fill) if planned else fill
    for _ in range(3):
        ak.reset_stats()
        sums = whole["read"](ak, fill(events))
    cost = ak.stats()
    assert sums.shape[0] == 124
    assert cost["launches"] <= launches
    assert cost["size_readbacks"] == 1
    assert cost["caller_waits"] <= 1


@pytest.mark.parametrize("name", COSTS)
def test_the_caller_waits_at_most_once_for_each_result(name, device):
    results, cost = run(name, EVENTS, device)
    assert cost["caller_waits"] <= len(results)


@pytest.mark.parametrize("name", COSTS)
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
