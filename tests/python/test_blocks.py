"""Whole analyses, which run in blocks of rows."""

import inspect
import math
import re
from pathlib import Path

import awkward
import numpy as np
import pytest
from processes import run_script

import serrate as ak

ROWS = 20_000


def particles(random, counts):
    total = int(counts.sum())
    fields = {
        "pt": random.exponential(30, total),
        "eta": random.normal(0, 2, total),
        "phi": random.uniform(-3, 3, total),
    }
    columns = {name: values.astype("float32") for name, values in fields.items()}
    return awkward.unflatten(awkward.zip(columns), counts)


def make_events(rows=ROWS, seed=0, longest=None):
    random = np.random.default_rng(seed)
    jets = random.poisson(3, rows)
    if longest:
        jets[rows // 2] = longest
    return awkward.Array(
        {
            "weight": random.normal(1, 0.5, rows),
            "Jet": particles(random, jets),
            "Muon": particles(random, random.poisson(0.8, rows)),
            "Electron": particles(random, random.poisson(0.5, rows)),
        }
    )


def load(events, device):
    loaded = ak.to_backend(ak.from_awkward(events), device)
    ak.evaluate(loaded).wait()
    return loaded


def observables(ak, events, scales=(1.0, 0.97, 1.04)):
    """Values between 0 and 300 with their weights, in float32 arithmetic that has one result."""
    leptons = ak.concatenate([events.Muon, events.Electron], axis=1)
    leptons = leptons[leptons.pt > 10]
    jet, lepton = ak.unzip(ak.cartesian([events.Jet, leptons], nested=True))
    clean = ak.all(abs(jet.eta - lepton.eta) > 0.3, axis=2)
    for scale in scales:
        jets = ak.with_field(events.Jet, events.Jet.pt * np.float32(scale), "pt")
        jets = jets[clean & (jets.pt > 20)]
        jets = jets[ak.argsort(jets.pt, ascending=False)]
        weight = events.weight * ak.prod(ak.where(jets.pt > 50, 0.5, 1.25), axis=1)
        region = (ak.num(jets) >= 2) & (ak.num(leptons) >= 1)
        chosen = jets[region]
        a, b = ak.unzip(ak.combinations(chosen, 2))
        best = ak.argmin(abs(a.phi - b.phi), axis=1, keepdims=True)
        yield chosen.pt[:, 1], weight[region]
        yield ak.max(chosen.pt, axis=1, mask_identity=False), weight[region]
        yield ak.flatten((a.pt + b.pt)[best], axis=None), weight[region]
        yield leptons.pt[region][:, 0], weight[region] * 2


def histograms(events, **options):
    return [ak.histogram(x, 30, (0, 300), w)[0] for x, w in observables(ak, events, **options)]


def read(results):
    ak.evaluate(*results)
    return np.array([ak.to_numpy(ak.to_backend(result, "cpu")) for result in results])


def expected_histograms(events, **options):
    return np.array(
        [
            np.histogram(np.asarray(x), 30, (0, 300), weights=np.asarray(w))[0]
            for x, w in observables(awkward, events, **options)
        ]
    )


def counted(work):
    """What `work` gives, and what its second run costs."""
    work()
    ak.synchronize()
    ak.reset_stats()
    result = work()
    return result, ak.stats()


def test_an_analysis_takes_a_few_launches_and_one_wait(device, passes):
    passes()
    events = make_events()
    loaded = load(events, device)
    found, cost = counted(lambda: read(histograms(loaded)))
    np.testing.assert_allclose(found, expected_histograms(events), rtol=1e-9, atol=1e-9)
    assert cost["launches"] <= 8
    assert cost["size_readbacks"] == 1
    assert cost["caller_waits"] <= 1


def test_histograms_that_are_read_one_by_one_share_their_work(device, passes):
    passes()
    loaded = load(make_events(), device)
    found, cost = counted(lambda: [result.to_list() for result in histograms(loaded)])
    assert found == read(histograms(loaded)).tolist()
    assert cost["launches"] <= 8
    assert cost["size_readbacks"] == 1
    assert cost["caller_waits"] <= 1


@pytest.mark.parametrize(
    "setting", ["", "-narrow", "-keep", "-cache", "block_rows=7", "block_rows=3000"]
)
def test_blocks_change_no_bit(device, passes, setting):
    loaded = load(make_events(), device)

    def results():
        arrays = [array for pair in observables(ak, loaded) for array in pair]
        sums = [ak.sum(array) for array in arrays]
        ak.evaluate(*arrays, *sums, *(counts := histograms(loaded)))
        return [result.to_list() for result in (*arrays, *sums, *counts)]

    passes("-blocks")
    expected = results()
    passes(setting)
    assert "blocks of" in ak.explain(histograms(loaded))
    assert results() == expected


def test_a_plan_serves_other_lengths_and_constants(device, passes):
    passes()
    for rows, scales in [(ROWS, (1.0, 0.9)), (ROWS + 777, (1.1, 0.8)), (3 * ROWS, (0.7, 1.3))]:
        events = make_events(rows, seed=rows)
        found = read(histograms(load(events, device), scales=scales))
        np.testing.assert_allclose(found, expected_histograms(events, scales=scales), atol=1e-9)


def test_a_replay_runs_in_blocks(device, passes):
    passes()
    planned = ak.plan(histograms)
    for seed in range(2):
        loaded = load(events := make_events(seed=seed), device)
        found, cost = counted(lambda loaded=loaded: read(planned(loaded)))
        np.testing.assert_allclose(found, expected_histograms(events), atol=1e-9)
        assert cost["size_readbacks"] == 1


@pytest.mark.parametrize("longest", [65, 400, 3000])
def test_one_long_list_changes_no_result(device, passes, longest):
    passes()
    events = make_events(longest=longest)
    loaded = load(events, device)
    expected = expected_histograms(events, scales=[1.0])
    for _ in range(2):
        np.testing.assert_allclose(read(histograms(loaded, scales=[1.0])), expected, rtol=1e-9)


@pytest.mark.parametrize("evaluated", ["rows", "items", "mask", "count", "slice"])
def test_what_was_evaluated_earlier_is_read_in_blocks(device, passes, evaluated):
    passes("block_rows=500")

    def prepared(ak, events, evaluate):
        if evaluated == "slice":
            return events[1234:-55]
        if evaluated == "items":
            return ak.with_field(events, evaluate(events.Jet[events.Jet.eta > -1]), "Jet")
        mask = ak.sum(events.Jet.pt, axis=1) > 30
        chosen = events[evaluate(mask) if evaluated == "mask" else mask]
        assert evaluated != "count" or len(chosen) > 0
        return evaluate(chosen) if evaluated == "rows" else chosen

    events = make_events(5000)
    loaded = prepared(ak, load(events, device), lambda x: ak.evaluate(x).wait() and x)
    results = histograms(loaded)
    assert "blocks of" in ak.explain(results)
    expected = expected_histograms(prepared(awkward, events, lambda x: x))
    np.testing.assert_allclose(read(results), expected, atol=1e-9)


ACROSS_ROWS = [
    "n[1:] - n[:-1]",
    "n[::-1] + n",
    "ak.local_index(n, axis=0) * 2 + n",
    "n[(ak.local_index(n, axis=0) + 1) % len(n)]",
    "ak.sort(n, axis=0) + n",
    "ak.argsort(n, axis=0, stable=True) + n",
    "n * ak.max(n) + ak.sum(n)",
    "ak.run_lengths(n)",
    "ak.run_lengths(ak.flatten(x > 40))",
    "ak.concatenate([n, n + 1])",
    "ak.where(n > 1)[0]",
    "ak.sum(x > 30, axis=0)",
    "ak.flatten(x)[n]",
    "x[ak.argsort(n, stable=True)][:, :1]",
    "ak.unflatten(ak.flatten(x), n[::-1])",
    "ak.num(x[n > 0][1::2])",
    "n[n > 1] + n[::-1][n[::-1] > 1]",
    "n[n > 1] + n[ak.local_index(n) == 7]",
    "ak.zip([n[ak.local_index(n) == 7], n[n > 1]])['0']",
    "n[n > 1] + ak.flatten(x[n > 1][:, 1:2])",
]


@pytest.mark.parametrize("expression", ACROSS_ROWS)
def test_work_across_rows_is_not_cut(device, passes, expression):
    passes("block_rows=16")

    def run(ak, events):
        x = events.Jet.pt[events.Jet.pt > 20]
        return ak.to_list(eval(expression, {"ak": ak, "x": x, "n": ak.num(x)}))

    events = make_events(300)
    assert run(ak, load(events, device)) == run(awkward, events)


def test_domains_that_are_equally_long_by_chance_stay_apart(device, passes):
    passes("block_rows=16")
    random = np.random.default_rng(1)
    counts = random.permutation(np.repeat([0, 1, 2], 100))
    events = awkward.Array({"a": particles(random, counts), "b": particles(random, counts[::-1])})

    def run(ak, e):
        crossed = ak.flatten(e.a.pt) + ak.flatten(e.b.pt) + ak.sum(e.a.pt > 20, axis=1)
        return [ak.to_list(x) for x in (crossed[crossed > 50], ak.cartesian([e.a.pt, e.b.pt]))]

    assert run(ak, load(events, device)) == run(awkward, events)


def test_lists_that_lie_in_another_order_are_read_where_they_lie(device, passes):
    passes("block_rows=3")
    x = make_events(200).Jet.pt
    shuffled = x[np.random.default_rng(2).permutation(len(x))]
    found = ak.to_backend(ak.from_awkward(shuffled), device)
    assert ak.max(found[found > 20], axis=1).to_list() == (
        awkward.max(shuffled[shuffled > 20], axis=1).to_list()
    )


@pytest.mark.parametrize("step", ["x[x > 0]", "ak.sort(x)", "x + ak.min(x, axis=1)", "x[:, ::-1]"])
@pytest.mark.parametrize("use", ["y", "y * 2 + ak.max(y, axis=1)", "regrouped(y)"])
def test_positions_from_an_earlier_request_may_leave_their_block(device, passes, step, use):
    """There are as many items as rows, and other lists divide as many items in another way."""
    random = np.random.default_rng(3)
    counts = [np.bincount(random.integers(0, 60, 60), minlength=60) for _ in range(2)]
    lists = [awkward.unflatten(random.integers(-9, 9, 60) * 1.0, n) for n in counts]

    def run(ak, x, other):
        def regrouped(y):
            return other + ak.unflatten(ak.flatten(y), ak.num(other)) if "> 0" not in step else y

        passes("-blocks")
        y = eval(step, {"ak": ak, "x": x})
        ak.to_list(ak.sum(y, axis=1))
        passes("block_rows=4")
        z = eval(use, {"ak": ak, "y": y, "regrouped": regrouped})
        return ak.to_list(ak.max(z, axis=1))

    assert run(ak, *(load(x, device) for x in lists)) == run(awkward, *lists)


def test_an_error_is_the_same_as_without_blocks(device, passes):
    loaded = load(make_events(), device)

    def errors():
        sound = histograms(loaded)
        jets = loaded.Jet[loaded.Jet.pt > 20][ak.num(loaded.Jet) > 8]
        line = inspect.currentframe().f_lineno + 1
        broken = ak.histogram(jets.pt[:, 2], 10, (0, 100))[0]
        ak.evaluate(*sound, broken)
        with pytest.raises(IndexError, match=f"test_blocks.py:{line}") as caught:
            broken.to_list()
        return str(caught.value), read(sound).tolist()

    passes("-blocks")
    expected = errors()
    passes()
    assert errors() == expected


def test_results_that_join_many_checks_meet_their_plan_again(device, passes):
    passes()
    jets = load(make_events(100_000), device).Jet

    def work():
        pts = [jets.pt * (1 + number / 1000) for number in range(20)]
        pairs = [ak.unzip(ak.combinations(pt[pt > 20], 2)) for pt in pts]
        return sum(ak.histogram(a + b, 50, (0, 400))[0] for a, b in pairs).to_list()

    work()
    # A new plan would guess its memory anew, and run its blocks a second time.
    assert [counted(work)[1]["size_readbacks"] for _ in range(3)] == [1, 1, 1]


def test_many_variations_take_the_memory_of_few(device, passes):
    passes()
    jets = load(make_events(100_000), device).Jet

    def peak(variations):
        def work():
            total = 0
            for number in range(variations):
                pt = jets.pt * (1 + number / 1000)
                a, b = ak.unzip(ak.combinations(pt[pt > 20], 2))
                total = total + ak.histogram(a + b, 50, (0, 400))[0]
            return total.to_list()

        cost = counted(work)[1]
        return cost["peak_bytes"] - cost["bytes_in_use"]

    # A GPU computes one variation on whole columns, in less memory than its many blocks take.
    assert peak(100) <= 3 * peak(1 if device == "cpu" else 10)


def test_a_memory_limit_is_kept(device, passes):
    passes()
    events = make_events()
    loaded = load(events, device)
    ak.reset_stats()
    limit = ak.stats()["bytes_in_use"] + (24 << 20)
    ak.set_memory_limit(device, limit)
    try:
        found = read(histograms(loaded))
    finally:
        ak.set_memory_limit(device, None)
    np.testing.assert_allclose(found, expected_histograms(events), atol=1e-9)
    assert ak.stats()["peak_bytes"] <= limit


def test_no_result_depends_on_the_number_of_threads():
    script = f"""
        import sys
        sys.path.append({str(Path(__file__).parent)!r})
        from test_blocks import *
        print(read(histograms(load(make_events(), device))).tolist())
    """
    outputs = {run_script(script, OMP_NUM_THREADS=count).stdout for count in ("1", "2", "5")}
    assert len(outputs) == 1
    assert len(outputs.pop()) > 1000


def test_explain_shows_the_graph_before_and_after_the_passes(device, passes):
    passes("block_rows=5000")
    x = load(make_events(), device).Jet.pt

    def account():
        hard = x[x > 20]
        region = ak.num(hard) > 1
        counts = ak.histogram(hard[region][:, 1], 5, (0, 99), ak.prod(hard, axis=1)[region])[0]
        return ak.explain(counts, graph=True).split("after the passes:")

    before, after = account()
    assert re.search(r"= selection %\d+ : int64\[items\d+\] into selection\d+", before)
    assert re.search(r"= fold.product .* float32\[rows\d+\]", before)
    assert re.search(r"= tally .* across rows", before)
    assert re.search(r"= fold.product .* float32\[selection\d+\]", after)
    passes("block_rows=5000,-narrow")
    assert re.search(r"= fold.product .* float32\[rows\d+\]", account()[1])
    passes("-blocks")
    assert re.search(r"reduce of .*\n.*\n +prod at .*\n +computes %\d+", account()[1])


def test_an_unknown_pass_is_refused():
    with pytest.raises(ValueError, match=r'unknown setting "-blox"'):
        ak.set_passes("-blox")


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("length", [3, 12, 31, 64])
@pytest.mark.parametrize("computed", [False, True])
def test_a_short_list_has_one_sum_wherever_it_lies(device, dtype, length, computed):
    random = np.random.default_rng(length)
    items = random.uniform(0.5, 1.5, length).astype(dtype)
    others = [random.random(count).astype(dtype) for count in random.integers(0, 90, 1500)]
    lists = [part for other in others for part in (other, items)]
    x = ak.to_backend(ak.unflatten(np.concatenate(lists), [len(part) for part in lists]), device)
    ak.evaluate(x).wait()
    x = abs(x) if computed else x
    assert set(ak.sum(x, axis=1)[1::2].to_list()) == {np.cumsum(items)[-1]}
    assert set(ak.prod(x, axis=1)[1::2].to_list()) == {np.cumprod(items)[-1]}


@pytest.mark.parametrize("bins", [3, 5000])
def test_weights_have_one_sum_in_any_order(device, bins):
    random = np.random.default_rng(bins)
    places = random.integers(0, 3, 30_000)
    # Each bin has its own scale, from the least normal numbers to nearly the greatest.
    weights = random.normal(0.5, 1, len(places)) * np.array([1e-305, 1.0, 1e300])[places]
    weights *= 10.0 ** -random.integers(0, 12, len(places))

    def sums(order):
        x, w = (ak.Array(column[order], backend=device) for column in (places, weights))
        return ak.histogram(x, bins, (0, bins), w)[0].to_list()[:3]

    found = sums(np.arange(len(places)))
    assert found == sums(np.argsort(abs(weights))) == sums(random.permutation(len(places)))
    assert found == pytest.approx([math.fsum(weights[places == i]) for i in range(3)], 1e-14, 0)


def test_weights_that_are_not_finite_spoil_only_their_bins(device):
    x = ak.Array([0, 0, 1, 1, 2, 2, 3, 3, 4, 4], backend=device)
    weights = [np.inf, 1, -np.inf, 1, np.inf, -np.inf, np.nan, 1, -3, 2**-40]
    found = ak.to_numpy(ak.to_backend(ak.histogram(x, 6, (0, 6), weights)[0], "cpu"))
    np.testing.assert_array_equal(found, [np.inf, -np.inf, np.nan, np.nan, -3 + 2**-40, 0])


@pytest.mark.parametrize("megabytes", [96, 112, 128, 144])
def test_a_chunk_that_is_large_for_the_memory_runs_in_blocks(device, passes, tmp_path, megabytes):
    """With some limit, the chunk and the operations on it are together more than may be pending."""
    passes("block_rows=20000")
    events = make_events(100_000)
    awkward.to_parquet(events, tmp_path / "x", compression=None)
    files = [tmp_path / "x"] * 6
    ak.synchronize()
    ak.set_memory_limit(device, ak.stats()["bytes_in_use"] + (megabytes << 20))
    try:
        ak.reset_stats()
        found = read(ak.accumulate(histograms, files, backend=device, step_size=len(events)))
    finally:
        ak.set_memory_limit(device, None)
    np.testing.assert_allclose(found, len(files) * expected_histograms(events), atol=1e-7)
    assert ak.stats()["launches"] <= 8 * len(files)
