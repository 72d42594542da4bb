"""Histograms against NumPy's: counts, edges and dtypes."""

import bisect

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


def exact_counts(values, edges):
    """By Python's own integers."""
    inside = [x for x in values if edges[0] <= x <= edges[-1]]
    bins = [min(bisect.bisect_right(edges, x), len(edges) - 1) - 1 for x in inside]
    return [bins.count(i) for i in range(len(edges) - 1)]


@pytest.mark.parametrize(
    ("dtype", "start"),
    [
        ("int64", 17 * 10**17),
        ("int64", -(2**63)),
        ("int64", 2**63 - 301),
        ("int64", 2**53 - 150),
        ("uint64", 2**63 - 150),
        ("uint64", 2**64 - 301),
    ],
)
def test_large_integers_are_not_rounded(dtype, start, device):
    values = [start + step for step in range(301)]
    x = serrate.Array(np.array(values, dtype), backend=device)
    edges = [start + step for step in (1, 100, 100, 101, 299)]
    counts, found = serrate.histogram(x, edges)
    assert (counts.to_list(), found.to_list()) == (exact_counts(values, edges), edges)
    cells = serrate.histogram2d(x, x, [edges, edges])[0]
    assert np.diag(cells.to_numpy()).tolist() == exact_counts(values, edges)

    sevenths = [start - (-300 * i // 7) for i in range(8)]
    counts, found = serrate.histogram(x, 7, (start, start + 300))
    assert (counts.to_list(), found.to_list()) == (exact_counts(values, sevenths), sevenths)
    assert serrate.histogram(x, 7)[0].to_list() == exact_counts(values, sevenths)


@pytest.mark.parametrize(
    ("values", "dtype", "edges"),
    [
        ([-1, 0, 2**63 - 1], "int64", [0, 2**63 - 1, 2**63, 2**64 - 1]),
        ([-1, 2**63 - 1], "int64", [2**63, 2**64 - 1]),
        ([0, 2**62, 2**62 + 1, 2**64 - 1], "uint64", [-(2**63), -1, 0, 2**62]),
        ([0, 5], "uint64", [-(2**63), -1]),
    ],
)
def test_edges_may_lie_beyond_the_dtype(values, dtype, edges, device):
    x = serrate.Array(np.array(values, dtype), backend=device)
    counts, found = serrate.histogram(x, edges)
    assert (counts.to_list(), found.to_list()) == (exact_counts(values, edges), edges)


@pytest.mark.parametrize("dtype", ["bool", "int8", "int32", "uint32", "int64", "uint64"])
@pytest.mark.parametrize("masked", [False, True])
def test_integer_weights_are_summed_exactly(dtype, masked, device):
    most = 1 if dtype == "bool" else min(np.iinfo(dtype).max, 2**54)
    least = -most if dtype.startswith("int") else 0
    weights = np.random.default_rng(3).integers(least, most, 2000, endpoint=True).astype(dtype)
    x = serrate.Array(np.arange(2000) % 2, backend=device)
    amounts = serrate.Array(weights, backend=device)
    if masked:  # The number of weights then depends on the data.
        x, amounts = x[x >= 0], amounts[x >= 0]
    expected = [sum(weights[first::2].tolist()) for first in (0, 1)]
    assert serrate.histogram(x, 2, weights=amounts)[0].to_list() == expected


@pytest.mark.parametrize("bins", [40_000, np.arange(40_001)], ids=["equal", "edges"])
def test_small_weights_outlast_large_ones_that_cancel(bins, device):
    """So many weights, over all 84 bits that are summed exactly, need every word of a bin."""
    random = np.random.default_rng(4)
    places = random.integers(-100, 40_100, 2**21 + 1)
    large = random.integers(-1, 2, len(places)) * 2.0**45
    small = random.integers(-9, 10, len(places)) * 2.0**-38 * (large == 0)
    x, weights = (serrate.Array(part, backend=device) for part in (places + 0.5, large + small))
    expected = sum(np.bincount(places + 100, part)[100:40_100] for part in (large, small))
    found = serrate.histogram(x, bins, (0, 40_000), weights)[0]
    np.testing.assert_array_equal(serrate.to_numpy(found), expected)


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize(
    ("count", "limits"),
    [
        (50, (0, 200)),
        (7, (-0.3, 0.4)),
        (500_000, (-1, 1)),
        (1000, (1e4, 1e4 + 40)),
        (64, (1e8, 1e8 + 9)),
    ],
)
def test_the_edges_decide_for_their_neighbours(dtype, count, limits, device):
    edges = np.linspace(*limits, count + 1).astype(dtype)
    far = np.array([np.nan, np.inf, -np.inf, 3e38, -3e38], dtype)
    x = np.concatenate([edges, np.nextafter(edges, far[1]), np.nextafter(edges, far[2]), far])
    found = serrate.histogram(serrate.Array(x, backend=device), count, limits)
    assert_same(found, np.histogram(x, edges))
