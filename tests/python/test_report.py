"""The report that merges the benchmarks of several machines."""

import importlib.util
import json
from pathlib import Path

import pytest

spec = importlib.util.spec_from_file_location(
    "report", Path(__file__).parents[2] / "bench/report.py"
)
report = importlib.util.module_from_spec(spec)
spec.loader.exec_module(report)


def machine(device, name, **shares):
    runs = [{"name": f"{device}/{op}/iterations:7", "floor_share": s} for op, s in shares.items()]
    return {"context": {device: name}, "benchmarks": runs}


def test_the_metric_is_the_harmonic_mean_or_zero():
    machines = [machine("cpu", "A", sum=0.25, sort=0.5), machine("cuda:0", "B", sum=1.0)]
    lines = report.share_table(report.floor_shares(machines)).splitlines()
    assert lines[0] == "| operation | A | B | harmonic mean |"
    assert lines[2:] == ["| sort | 50% |  | 0% |", "| sum | 25% | 100% | 40% |"]


def test_peers_are_compared_by_their_geometric_mean():
    runs = [
        {"engine": "serrate", "seconds": {"q3": 0.001, "q4": 0.002}},
        {"engine": "awkward", "seconds": {"q3": 0.002, "q4": 0.016}},
    ]
    assert report.engine_table(runs).splitlines()[-1] == "| awkward | 2 (2) | 16 (8) | 4 |"


@pytest.mark.parametrize("text", ["{", json.dumps([1])])
def test_another_file_is_refused_by_name(tmp_path, text):
    (tmp_path / "other.json").write_text(text)
    with pytest.raises(SystemExit, match=r"other\.json"):
        report.read(tmp_path / "other.json")


def test_the_whole_analysis_has_one_row_for_each_engine():
    cases = [
        ("serrate", "in memory", 0.5),
        ("serrate", "from files", 2),
        ("awkward", "from files", 8),
    ]
    runs = [
        {"engine": engine, "case": case, "seconds": seconds, "events": 1000, "backend": "cpu"}
        for engine, case, seconds in cases
    ]
    (section,) = report.engine_sections({"context": {"cpu": "A"}, "analysis": runs})
    assert "| 1,000 events in memory | 1,000 events from files |" in section
    assert "| awkward |  | 8e+03 (4) | 4 |" in section
