"""What the tests of `accelerate` share."""

import awkward
import numpy as np

import serrate


def assert_same(found, expected):
    """The same class name, type and values, to rounding."""
    if isinstance(expected, tuple | list):
        assert len(found) == len(expected)
        for pair in zip(found, expected, strict=True):
            assert_same(*pair)
        return
    assert type(found).__name__ == type(expected).__name__
    if isinstance(expected, awkward.Array | awkward.Record):
        assert found.type == expected.type
        found, expected = found.to_list(), expected.to_list()
    assert _close(found, expected), (found, expected)


def _close(found, expected):
    if isinstance(expected, dict):
        return list(found) == list(expected) and all(_close(found[k], expected[k]) for k in found)
    if isinstance(expected, list | tuple):
        return len(found) == len(expected) and all(map(_close, found, expected))
    if isinstance(expected, float | np.floating):
        return found is not None and np.isclose(found, expected, 2e-4, 2e-4, equal_nan=True)
    return np.array_equal(found, expected)


def is_accelerated(array):
    return hasattr(type(array), "_serrate_handle_")


def fallen_back():
    """The operations that have fallen back since the last call."""
    found = sorted(fallback.operation for fallback in serrate.fallbacks())
    serrate.reset_stats()
    return found


def particles(rng, counts, **more):
    """Records with the fields of a four-vector, and `more`, each made for a number of items."""
    total = int(np.sum(counts))
    columns = {
        "pt": rng.exponential(30, total) + 5,
        "eta": rng.uniform(-2.4, 2.4, total),
        "phi": rng.uniform(-3.1, 3.1, total),
        "mass": rng.uniform(1, 5, total),
    }
    columns = {name: values.astype(np.float32) for name, values in columns.items()}
    columns |= {name: make(total) for name, make in more.items()}
    return awkward.unflatten(awkward.zip(columns), counts)


def write_nanoaod(path, rows=60, kind="TTree", seed=1):
    """A small file in the form of CMS's NanoAOD. Gives its branches."""
    import uproot

    rng = np.random.default_rng(seed)
    jets, muons = rng.poisson(3, rows), rng.poisson(1.5, rows)
    nearest = (rng.integers(0, 99, muons.sum()) % (np.repeat(jets, muons) + 1) - 1).astype(np.int32)
    collections = {
        "Jet": particles(rng, jets, btag=lambda n: rng.random(n, np.float32)),
        "Muon": particles(
            rng, muons, charge=lambda n: rng.choice(np.int32([-1, 1]), n), jetIdx=lambda _: nearest
        ),
    }
    branches = {
        "run": np.ones(rows, np.uint32),
        "luminosityBlock": np.ones(rows, np.uint32),
        "event": np.arange(rows, dtype=np.uint64),
        "MET_pt": rng.exponential(30, rows).astype(np.float32),
        "MET_phi": rng.uniform(-3, 3, rows).astype(np.float32),
    }
    for name, records in collections.items():
        branches[f"n{name}"] = awkward.to_numpy(awkward.num(records)).astype(np.int32)
        branches |= {f"{name}_{field}": records[field] for field in records.fields}
    with uproot.recreate(path) as file:
        if kind == "TTree":
            flat = {k: v for k, v in branches.items() if isinstance(v, np.ndarray) and k[0] != "n"}
            file.mktree("Events", flat | collections)
        else:
            file.mkrntuple("Events", branches)
    return awkward.Array(branches)
