"""Arrays of every kind of type, and events in files, for the tests of files and exchange."""

import awkward
import numpy as np
import pyarrow as pa

import serrate as ak

NUMBERS = [f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)] + ["float32"]

#: Arrow columns of five rows each, which Parquet can hold.
COLUMNS = {name: pa.array([1, None, 127, 0, 5], name) for name in NUMBERS} | {
    "bool": pa.array([True, False, None, True, True]),
    "string": pa.array(["", None, "μ", "abc", "d"]),
    "large_string": pa.array(["", None, "μ", "abc", "d"], pa.large_string()),
    "bytes": pa.array([b"\0", b"", None, b"\xff", b"a"]),
    "fixed_bytes": pa.array([b"ab", None, b"cd", b"\0\0", b"ef"], pa.binary(2)),
    "null": pa.nulls(5),
    "lists": pa.array([[[1.5], None, []], None, [], [[None, 2.5]], [[3.5]]]),
    "large_lists": pa.array([[True], None, [], [False, None], [True]], pa.large_list(pa.bool_())),
    "fixed": pa.array([[1, 2], [3, None], [5, 6], [7, 8], [9, 0]], pa.list_(pa.int32(), 2)),
    "records": pa.array([[{"x": 1, "y": ["a"]}, None], [], None, [{"x": None, "y": None}], []]),
    "dictionary": pa.array(["e", "mu", None, "tau", "e"]).dictionary_encode(),
}

#: Each makes an array on the CPU.
ARRAYS = {
    "numbers": lambda: ak.Array(np.arange(5, dtype="uint16")),
    "booleans": lambda: ak.Array([i % 3 == 0 for i in range(70)]),
    "missing": lambda: ak.Array([None if i % 7 == 0 else i / 4 for i in range(70)]),
    "only missing": lambda: ak.Array([None, None]),
    "empty": lambda: ak.Array([]),
    "empty lists": lambda: ak.Array([[], []]),
    "one list": lambda: ak.Array([[1, 2, 3]]),
    "lists": lambda: ak.Array([[[1.5], None, []], None, [], [[None, 2.5]]]),
    "regular": lambda: ak.Array(np.arange(12.0).reshape(3, 2, 2)),
    "no width": lambda: ak.Array(np.zeros((3, 0))),
    "missing regular": lambda: ak.Array(np.arange(6).reshape(3, 2)).mask[[True, False, True]],
    "strings": lambda: ak.Array([["μ", "", None], [], ['a\n"b']]),
    "bytes": lambda: ak.Array([b"\xff\0", b""]),
    "tuples": lambda: ak.Array([(1, [(2.5, "a")]), (3, [])]),
    "named": lambda: ak.Array([[{"x": 1, "y": [2]}], []], with_name="Point"),
    "events": lambda: ak.Array([{"n": 1, "a": [{"x": 1.5}]}, {"n": 2, "a": []}], with_name="Event"),
    "missing records": lambda: ak.Array([{"x": 1, "y": "a"}, None, {"x": None, "y": ""}]),
    "selected": lambda: ak.Array([{"x": [1, 2]}, {"x": []}, {"x": [3]}])[[2, 0, 0]],
    "computed": lambda: (lambda x: x[x > 1][1:] * 2)(ak.Array([[1, 2], [0], [3, 4, 1]])),
    "no rows": lambda: ak.Array([{"x": [1.5], "s": "a"}])[:0],
}


def same(found, expected):
    """Whether two arrays have one type and the same values."""
    return (str(found.type), found.to_list()) == (str(expected.type), expected.to_list())


def make_events(count, seed=0):
    """Events with a number and a list of muons, as Awkward Array's."""
    random = np.random.default_rng(seed)
    counts = random.poisson(2, count)
    total = int(counts.sum())
    muons = {
        "pt": random.exponential(30, total).astype("float32"),
        "charge": random.choice(np.array([-1, 1], "int32"), total),
    }
    lists = awkward.unflatten(awkward.zip(muons), counts)
    return awkward.Array({"number": np.arange(count), "Muon": lists})


def write_events(folder, counts, rows_per_group=50):
    """Writes a Parquet file of each count of events, and gives all the events."""
    parts = [make_events(count, seed) for seed, count in enumerate(counts)]
    for number, part in enumerate(parts):
        awkward.to_parquet(part, folder / f"part{number}.parquet", row_group_size=rows_per_group)
    return awkward.concatenate(parts)
