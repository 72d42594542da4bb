"""The data and the query of the benchmarks on files."""

import sys
from pathlib import Path
from typing import Any

import serrate as ak

sys.path.append(str(Path(__file__).resolve().parents[1] / "examples" / "python"))

from dimuon import pair_mass
from generate import generate


def write_events(path: Path, events: int, group_rows: int) -> int:
    """Writes simulated events, and gives the bytes that they take in memory."""
    data = generate(events)
    ak.to_parquet(data, path, row_group_size=group_rows)
    return sum(buffer.nbytes for buffer in ak.to_buffers(data)[2].values())


def q5(events: Any) -> Any:
    """The ADL benchmark's fifth query: MET of the events with a pair of muons near the Z mass."""
    a, b = ak.unzip(ak.combinations(events.Muon, 2))
    mass = pair_mass(a, b)
    in_window = (a.charge != b.charge) & (mass > 60) & (mass < 120)
    return ak.histogram(events.MET.pt[ak.any(in_window, axis=1)], 100, (0, 200))[0]
