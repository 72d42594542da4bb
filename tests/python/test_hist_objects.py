"""Histogram objects agree with the `hist` package."""

import pickle

import awkward
import numpy as np
import pytest
from accelerated import fallen_back
from samples import write_events

import serrate
from serrate import Hist, HistAxis

hist = pytest.importorskip("hist")

SPECIAL = [np.nan, np.inf, -np.inf, 0.0, -0.0, 1e300]
WORDS = ["a", "bb", "", "c d", "ab"]


def random_axis(rng, name):
    """An axis, and what makes a number of values for it."""
    flow = {"underflow": bool(rng.integers(2)), "overflow": bool(rng.integers(2)), "name": name}
    kind, grows = rng.integers(6), bool(rng.integers(2))
    categories = {"growth": True} if grows else {"overflow": flow["overflow"]}
    if kind < 2:
        if kind == 0:
            axis = hist.axis.Regular(
                rng.integers(1, 12), *np.add(rng.normal(0, 3, 2).round(1), [0, 0.05]), **flow
            )
        else:
            edges = [*np.sort(rng.normal(size=rng.integers(2, 6))), *[np.inf] * rng.integers(2)]
            axis = hist.axis.Variable(edges, **flow)
        near = [np.nextafter(axis.edges, way) for way in (-np.inf, np.inf)]
        pool = np.concatenate([axis.edges, *near, SPECIAL, rng.normal(0, 2, 20)])
        return axis, lambda n: rng.choice(pool, n)
    if kind == 2:
        return hist.axis.Integer(-2, 3, **flow), lambda n: rng.integers(-5, 6, n)
    if kind == 3:
        return hist.axis.Boolean(name=name), lambda n: rng.random(n) < 0.5
    if kind == 4:
        axis = hist.axis.IntCategory([3, -1], name=name, **categories)
        return axis, lambda n: rng.integers(-2, 5, n) if rng.integers(2) else int(rng.integers(5))
    axis = hist.axis.StrCategory(["bb"], name=name, **categories)
    return (
        axis,
        lambda n: rng.choice(WORDS, n).tolist() if rng.integers(2) else str(rng.choice(WORDS)),
    )


def assert_same_hist(found, expected):
    assert list(found.axes) == list(expected.axes)
    for flow in (False, True):
        np.testing.assert_allclose(found.values(flow), expected.values(flow), 1e-9, 1e-12)
        assert (found.variances(flow) is None) == (expected.variances(flow) is None)
        if expected.variances(flow) is not None:
            np.testing.assert_allclose(found.variances(flow), expected.variances(flow), 1e-7, 1e-12)


@pytest.mark.parametrize("seed", range(120))
def test_random_histograms(seed, device):
    rng = np.random.default_rng(seed)
    axes, makers = zip(*(random_axis(rng, f"x{i}") for i in range(rng.integers(1, 4))), strict=True)
    storage = ["Double", "Int64", "Weight", "Mean", "WeightedMean"][seed % 5]
    expected = hist.Hist(
        *axes, hist.axis.Boolean(name="last"), storage=getattr(hist.storage, storage)()
    )
    fast, own = serrate.accelerate(expected, device), Hist.from_hist(expected, device)
    serrate.reset_stats()
    for _ in range(3):
        count = int(rng.integers(2, 80))
        values = [*(make(count) for make in makers), rng.random(count) < 0.5]
        options = {"sample": rng.normal(5, 1, count)} if "Mean" in storage else {}
        if "Weight" in storage or (storage != "Mean" and rng.integers(3) == 0):
            options["weight"] = (
                rng.integers(1, 4, count) if storage == "Int64" else rng.random(count)
            )
        for histogram in (fast, own):
            histogram.fill(*values, **options)
        # Given one category for all entries, hist drops them all if it drops the first.
        expected.fill(*([x] * count if np.isscalar(x) else x for x in values), **options)
        if rng.integers(3) == 0:
            assert_same_hist(fast, expected)
    assert_same_hist(fast + fast, expected + expected)
    assert_same_hist(fast, expected)
    assert_same_hist(pickle.loads(pickle.dumps(own)).to_hist(), expected)
    assert_same_hist(pickle.loads(pickle.dumps(fast)), expected)
    np.testing.assert_allclose((own + own).values(), (expected + expected).values(), 1e-9)
    if expected.variances() is not None:
        np.testing.assert_allclose(own.variances(True), expected.variances(True), 1e-7, 1e-12)
    assert fallen_back() == []


def test_weights_that_are_not_finite_stay_in_their_bins(device):
    expected = hist.Hist.new.Reg(5, 0, 5).StrCat([], growth=True).Weight()
    fast = serrate.accelerate(expected, device)
    for histogram in (expected, fast):
        histogram.fill(
            [0, 1, 2, 2, 3, 4], "a", weight=[np.nan, np.inf, np.inf, -np.inf, 1e-99, 1e99]
        )
        histogram.fill([0], "b")
    np.testing.assert_allclose(fast.values(), expected.values(), rtol=1e-12)


def test_jagged_fills(device):
    x = serrate.Array([[0.5, None, 1.5], None, [], [1.5]], backend=device)
    weight = serrate.Array([2.0, 1.0, 1.0, 3.0], backend=device)
    own = Hist(HistAxis.regular(2, 0, 2, name="x"), storage="weights", backend=device)
    plain = hist.Hist.new.Reg(2, 0, 2, name="x").Weight()
    for histogram in (own, serrate.accelerate(plain, device), plain):
        histogram.fill_flattened(x, weight=weight)
        histogram.fill_flattened(serrate.zip({"x": x, "y": 1}), weight=weight)
        assert histogram.values().tolist() == [4, 10]
        assert histogram.variances().tolist() == [8, 26]
    with pytest.raises(ValueError, match="use fill_flattened"):
        own.fill(x)


def test_fills_do_not_wait(device):
    x = serrate.Array([0.5, 1.5, 7.0], backend=device)
    axes = HistAxis.regular(2, 0, 2), HistAxis.integer_categories(grows=True)
    own = Hist(*axes, backend=device)
    model = hist.Hist.new.Reg(2, 0, 2).IntCat([], growth=True).Double()
    fast = serrate.accelerate(model, device)
    serrate.reset_stats()
    for histogram in (own, fast):
        histogram.fill(x[x < 5], 9)
        histogram.fill(x, serrate.values_astype(x * 2, int))
    assert serrate.stats()["caller_waits"] == serrate.stats()["launches"] == 0
    assert own.axes[1].categories == tuple(fast.axes[1]) == (9, 1, 3, 14)
    assert own.values().tolist() == fast.values().tolist() == [[1, 1, 0, 0], [1, 0, 1, 0]]


def test_a_category_is_added_by_its_first_entry(device):
    expected = hist.Hist.new.Reg(2, 0, 2).StrCat([], growth=True, name="s").Double()
    fast, x = serrate.accelerate(expected, device), awkward.Array([0.5, 1.5])
    for histogram, values in ((expected, x), (fast, serrate.accelerate(x, device))):
        assert len(histogram.fill(values[values > 9], s="never").axes[1]) == 0
        histogram.fill(values[values > 9], s="second").fill(values, s="first")
        histogram.fill(values[1:], "second").fill([], s="never")
    assert_same_hist(fast, expected)


def test_many_fills_hold_little_memory(device):
    histogram = Hist(HistAxis.regular(1000, 0, 1), backend=device)
    x = serrate.to_backend(np.linspace(0, 1, 100, endpoint=False), device)
    serrate.reset_stats()
    before = serrate.stats()["peak_bytes"]
    for _ in range(3000):
        histogram.fill(x)
    assert histogram.values().sum() == 300_000
    assert serrate.stats()["peak_bytes"] - before < 3000 * 8000 / 2


def test_an_error_in_a_fill_is_raised_by_each_read(device):
    bad = serrate.Array([[1.0], []], backend=device)[:, 0]
    fast = serrate.accelerate(hist.Hist.new.Reg(2, 0, 2).Double(), device).fill(bad)
    other = Hist(HistAxis.regular(2, 0, 2), backend=device).fill(0.5)
    for _ in range(2):
        with pytest.raises(IndexError, match="out of range"):
            fast.values()
    assert other.values().tolist() == [1, 0]


def test_an_accelerated_histogram_is_still_a_hist(device):
    plain = hist.Hist.new.Reg(4, 0, 4, name="x").Bool(name="b").Double().fill([0.5], [True])
    fast = serrate.accelerate(plain, device)
    assert isinstance(fast, hist.Hist)
    for histogram in (plain, fast):
        histogram.fill(b=[True, False], x=[1.5, 3.5])
        histogram[0, 0] = 5
        histogram.fill(2.5, True)
        histogram *= 2
    assert fast == plain
    assert fast[::2j, sum] == plain[::2j, sum]
    assert fast.project("x").fill(0.5) == plain.project("x").fill(0.5)
    assert fast.fill(1, True).reset().sum() == 0


def test_an_axis_that_serrate_lacks_falls_back(device):
    plain = hist.Hist(hist.axis.Regular(4, 0, 4, circular=True))
    fast = serrate.accelerate(plain, device)
    serrate.reset_stats()
    assert fast.fill(serrate.accelerate(awkward.Array([5.5]), device)) == plain.fill([5.5])
    assert fallen_back() == ["Hist.fill"]


def test_histograms_in_accumulate(tmp_path, device):
    write_events(tmp_path, [300, 200])

    def analyse(events):
        own = Hist(
            HistAxis.regular(5, 0, 99), HistAxis.integer_categories(grows=True), backend=device
        )
        plain = hist.Hist.new.Reg(5, 0, 99).Double().fill_flattened(events.Muon.pt)
        return own.fill_flattened(events.Muon.pt, serrate.num(events.Muon)), plain

    own, plain = serrate.accumulate(analyse, tmp_path, step_size=7, backend=device)
    whole, expected = analyse(serrate.to_backend(serrate.from_parquet(tmp_path), device))
    assert own.axes == whole.axes
    assert own.values(True).tolist() == whole.values(True).tolist()
    assert_same_hist(plain, expected)


@pytest.mark.parametrize(
    ("make", "error", "message"),
    [
        (lambda: Hist(HistAxis.regular(0, 0, 1)), ValueError, "at least one bin"),
        (lambda: Hist(HistAxis.regular(2, 0, np.inf)), ValueError, "finite"),
        (lambda: Hist(HistAxis.variable([1, 1])), ValueError, "ascend"),
        (lambda: Hist(HistAxis.string_categories("aa")), ValueError, "twice"),
        (lambda: Hist(*[HistAxis.regular(10**6, 0, 1)] * 4), MemoryError, "bins"),
        (lambda: Hist(HistAxis.boolean()).fill([0.5]), TypeError, "takes integers"),
        (lambda: Hist(HistAxis.boolean()).fill("a"), TypeError, "does not take the string"),
        (lambda: Hist(HistAxis.boolean()).fill(1, 1), TypeError, "one value each"),
        (lambda: Hist(HistAxis.boolean()).fill([1, 1], weight=[1, 2, 3]), ValueError, "broadcast"),
        (lambda: Hist(HistAxis.boolean(), storage="means").fill(1), TypeError, "needs a sample"),
        (lambda: Hist(HistAxis.boolean()) + Hist(HistAxis.integer(0, 2)), ValueError, "different"),
    ],
)
def test_bad_arguments(make, error, message):
    with pytest.raises(error, match=message):
        make()
