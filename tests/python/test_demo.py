"""The dimuon example."""

import math
import re

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from processes import BUILD, run

DEMO = BUILD / "bin" / "dimuon"


def muon(phi, charge, **changes):
    return {"pt": 45.6, "eta": 0.0, "phi": phi, "mass": 0.106, "charge": charge} | changes


def write(path, **columns):
    pq.write_table(pa.table(columns), path)
    return path


def spectrum(output):
    """The count and the label of each bin."""
    return [(int(n), label) for n, label in re.findall(r"(\d+) \|#*(?: <- (\S+))?", output)]


def test_generated_events_show_the_z(device):
    result = run(DEMO, SERRATE_DEVICE=device)
    assert result.returncode == 0
    assert "generated" in result.stdout
    assert f"ms on {device}" in result.stdout
    assert max(spectrum(result.stdout)[-10:])[1] == "Z"


def test_a_file_gives_its_pairs_of_opposite_charge(device, tmp_path):
    z, same_charge = [muon(0, 1), muon(math.pi, -1)], [muon(0, 1), muon(math.pi, 1)]
    path = write(tmp_path / "events.parquet", Muon=[z, [], same_charge, None, z, z[:1]])
    result = run(DEMO, path, SERRATE_DEVICE=device)
    assert [entry for entry in spectrum(result.stdout) if entry[0]] == [(2, "Z")]
    assert "6 events" in result.stdout
    assert "generated" not in result.stdout


def truncated(path):
    path.write_bytes(write(path, Muon=[[muon(0, 1)]]).read_bytes()[:-20])


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda path: None, "does not exist"),
        (lambda path: path.mkdir(), "is a directory"),
        (lambda path: path.touch(), "cannot be read as Parquet"),
        (truncated, "truncated"),
        (lambda path: write(path, Jet=[1]), 'no column "Muon"'),
        (lambda path: write(path, Muon=[1.5]), "must hold lists of records"),
        (lambda path: write(path, Muon=[muon(0, 1)]), "must hold lists of records"),
        (lambda path: write(path, Muon=[[{"pt": 1.5}]]), "'eta'"),
        (lambda path: write(path, Muon=[[muon(0, "plus")]]), "'charge'"),
        (lambda path: write(path, Muon=[[muon([0.5], 1)]]), "'phi'"),
    ],
)
def test_a_bad_file_gives_one_line(tmp_path, make, cause):
    path = tmp_path / "events.parquet"
    make(path)
    result = run(DEMO, path)
    assert (result.returncode, result.stdout) == (1, "")
    (line,) = result.stderr.splitlines()
    assert str(path) in line
    assert cause in line
