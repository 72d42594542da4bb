"""Histograms against NumPy's: counts, edges and dtypes."""

import numpy as np
import pytest

import serrate

BINS = [
    {},
    {"bins": 37},
    {"bins": 30, "range": (-1.5, 1.5)},
    {"bins": 3, "range": (1, 1)},
    {"bins": [-20, 0, 1, 1, 25]},
    {"bins": np.array([-np.inf, -0.3, 0.1, np.inf])},
]


def samples(dtype, seed):
    """Tenths, many of which lie within a rounding error of an edge."""
    tenths = np.random.default_rng(seed).integers(-30, 31, 5000)
    return (tenths / 10 if np.dtype(dtype).kind == "f" else tenths).astype(dtype)


def assert_same(found, expected):
    for part, wanted in zip(found, expected, strict=True):
        np.testing.assert_array_equal(serrate.to_numpy(part), wanted, strict=True)


@pytest.mark.parametrize("bins", BINS, ids=str)
@pytest.mark.parametrize("dtype", ["int16", "int64", "uint8", "float32", "float64"])
@pytest.mark.parametrize("weight_dtype", [None, "int64", "float32", "float64"])
def test_histogram(bins, dtype, weight_dtype, device):
    x = samples(dtype, 1)
    weights = weight_dtype and samples("int64", 2).astype(weight_dtype)
    found = serrate.histogram(serrate.Array(x, backend=device), **bins, weights=weights)
    assert_same(found, np.histogram(x, **bins, weights=weights))


@pytest.mark.parametrize("values", [[], [2.5], [2.5, 2.5]])
def test_data_without_a_range(values, device):
    x = np.array(values)
    assert_same(serrate.histogram(serrate.Array(x, backend=device), 4), np.histogram(x, 4))


@pytest.mark.parametrize(
    "bins",
    [
        {},
        {"bins": (7, 30), "range": [None, (-1.5, 1.5)]},
        {"bins": [-2, 0, 1, 3]},
        {"bins": [[-2.0, 0.1, 3.0], 4]},
    ],
    ids=str,
)
@pytest.mark.parametrize("dtypes", ["f4 f4", "f4 f8", "i4 f4", "i2 i8"])
@pytest.mark.parametrize("weighted", [False, True])
def test_histogram2d(bins, dtypes, weighted, device):
    x, y = (samples(dtype, seed) for seed, dtype in enumerate(dtypes.split()))
    weights = samples("int64", 2) if weighted else None
    found = serrate.histogram2d(serrate.Array(x, backend=device), y, **bins, weights=weights)
    assert_same(found, np.histogram2d(x, y, **bins, weights=weights))


def test_named_rules_for_bins_are_refused():
    with pytest.raises(NotImplementedError, match="auto"):
        serrate.histogram([1, 2], bins="auto")
