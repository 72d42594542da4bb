"""Check that an installed serrate and pyarrow work in one process, each with its own Arrow.

The arguments are the two packages in the order of their import. They are opened with RTLD_GLOBAL,
as ROOT and some MPI libraries have it, which lets the first replace any symbol of the second.
"""

import importlib
import os
import sys
import tempfile
from pathlib import Path
from typing import Any

ROWS = [{"x": [1.5, 2.5], "name": "muon"}, {"x": [], "name": "électron"}]


def exchange(ak: Any, folder: Path) -> None:
    """Pass data both ways, in memory and in files, and use both libraries' kernels."""
    import pyarrow as pa
    import pyarrow.compute as pc
    import pyarrow.parquet as pq

    table = pa.Table.from_pylist(ROWS)
    array = ak.from_arrow(table)
    assert array.to_list() == ROWS
    assert ak.to_arrow_table(array, extensionarray=False).to_pylist() == ROWS

    (folder / "year=2026").mkdir()
    pq.write_table(table, folder / "year=2026" / "theirs.parquet", compression="zstd")
    rows = ak.from_parquet(folder, partitioning="hive").to_list()
    assert rows == [row | {"year": 2026} for row in ROWS]
    ak.to_parquet(array, folder / "ours.parquet")
    assert pq.read_table(folder / "ours.parquet").to_pylist() == ROWS

    assert ak.str.match_substring_regex(array.name, "^.l").to_list() == [False, True]
    assert pc.match_substring_regex(table["name"], "^.l").to_pylist() == [False, True]

    # Arrow throws this error, and serrate has to catch it by its type.
    (folder / "bad.parquet").write_bytes(b"PAR1" + bytes(100))
    try:
        ak.from_parquet(folder / "bad.parquet")
    except OSError as error:
        assert "bad.parquet" in str(error)
    else:
        raise AssertionError("a damaged file was read")


def main() -> None:
    """Import the packages, and use them together."""
    sys.setdlopenflags(os.RTLD_NOW | os.RTLD_GLOBAL)
    packages = {name: importlib.import_module(name) for name in sys.argv[1:]}
    with tempfile.TemporaryDirectory() as folder:
        exchange(packages["serrate"], Path(folder))


if __name__ == "__main__":
    main()
