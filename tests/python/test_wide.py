"""Wide expressions, distances, plans and their accounts."""

import inspect
import itertools

import numpy as np
import pytest

import serrate as ak


def resident(data, device):
    array = ak.Array(data, backend=device)
    ak.evaluate(array).wait()
    return array


def launches_for(values):
    ak.reset_stats()
    ak.evaluate(*values).wait()
    return ak.stats()["launches"]


@pytest.mark.parametrize("term", [lambda x: x, lambda x: np.exp(-x * x)], ids=["stored", "fused"])
def test_a_thousand_sums_of_different_lengths_share_their_launches(term, device):
    random = np.random.default_rng(0)
    columns = [random.normal(size=7 * n) for n in range(1000)]
    arrays = [resident(column, device) for column in columns]
    sums = [ak.sum(term(array)) for array in arrays]
    assert launches_for(sums) <= 5
    np.testing.assert_allclose(ak.materialize(*sums), [term(c).sum() for c in columns], atol=1e-9)


def test_a_reduction_has_the_same_bits_in_a_batch_as_alone(device):
    random = np.random.default_rng(1)
    arrays = []
    for lists, dtype in [(0, "f8"), (3, "f4"), (40, "i8"), (5000, "f4"), (3000, "f8"), (900, "i4")]:
        counts = random.poisson(3, lists)
        counts[lists // 2 :: 4000] = 90_000
        values = (random.normal(size=counts.sum()) * 100).astype(dtype)
        arrays.append(resident(ak.unflatten(values, counts), device))

    def reductions():
        reducers = (ak.sum, ak.min, ak.argmax)
        return (f(x, axis=axis) for x in arrays for f in reducers for axis in (1, None))

    alone = [result.to_list() for result in reductions()]
    together = list(reductions())
    assert launches_for(together) < len(together) / 2
    assert [result.to_list() for result in together] == alone


def test_maps_of_different_lengths_share_a_launch(device):
    arrays = [resident(np.arange(n, dtype=float), device) for n in range(1, 2000, 20)]
    results = [2 * x + 1 for x in arrays]
    assert launches_for(results) == 1
    for result in results:
        np.testing.assert_array_equal(result.to_numpy(), 2 * np.arange(len(result)) + 1)


@pytest.mark.parametrize("seed", range(12))
def test_random_wide_graphs_against_numpy(seed, device):
    random = np.random.default_rng(seed)
    shapes = [(3, 11, 13), (3, 1, 13), (3, 11, 1), (11, 13), (13,), (1,)]
    dense = [random.normal(size=shape) for shape in shapes]
    pairs = [(data, ak.Array(data, backend=device)) for data in dense]
    steps = [
        lambda xp, a, b: np.sin(a + b),
        lambda xp, a, b: np.tanh(a * b) - a / 2,
        lambda xp, a, b: xp.where(a > b + 0.1, a, b / 2),
        lambda xp, a, b: np.cos(a[..., ::-1]) + b / 3,
        lambda xp, a, b: xp.mean(a, axis=-1, keepdims=True) - b / 2,
        lambda xp, a, b: np.sin(xp.sum(a, axis=0, keepdims=True)),
        lambda xp, a, b: b / (1 + xp.sum(a * a)),
    ]
    for _ in range(400):
        step = steps[random.integers(len(steps))]
        (a, lazy_a), (b, lazy_b) = (pairs[i] for i in random.integers(len(pairs), size=2))
        pairs.append((step(np, a, b), step(ak, lazy_a, lazy_b)))
    wanted = pairs[:: 1 + seed]
    del pairs
    assert launches_for([lazy for _, lazy in wanted]) < 100
    for expected, lazy in wanted:
        np.testing.assert_allclose(lazy.to_numpy(), expected, atol=1e-9)


def test_wide_work_on_filtered_lists_and_beside_a_failure(device):
    x = ak.Array([[1.0, 5.0, 9.0], [], [3.0, 7.0]], backend=device)
    sums = [ak.sum(np.sqrt(x[x > cut] ** 2), axis=1) for cut in range(100)]
    bad = ak.sum(x[:, 0])
    with pytest.raises(IndexError):
        ak.evaluate(bad, *sums).wait()
    expected = [[sum(v for v in row if v > cut) for row in x.to_list()] for cut in range(100)]
    assert [total.to_list() for total in sums] == expected


def test_wide_work_on_a_length_that_another_stream_has_found(device):
    x = ak.Array(np.arange(100.0), backend=device)
    kept = x[x >= 40]
    for _ in range(3):
        with ak.Stream(device):
            length = ak.num(kept, axis=0)
            sums = [ak.sum(kept[k:] / length) for k in range(20)]
            found = ak.materialize(length, *sums)
        assert found == pytest.approx([60, *(sum(range(40 + k, 100)) / 60 for k in range(20))])


def test_wide_work_that_runs_out_of_memory_gives_no_wrong_value(device):
    arrays = [resident(np.ones(10_000 + n), device) for n in range(20)]
    ak.synchronize()
    ak.set_memory_limit(device, ak.stats()["bytes_in_use"] + 500_000)
    try:
        sums = [ak.sum(x * 2) for x in arrays]
        assert ak.materialize(*sums) == tuple(2 * len(x) for x in arrays)
    finally:
        ak.set_memory_limit(device, None)


def test_wide_work_does_not_compute_what_a_slice_leaves_out(device):
    x = resident(np.linspace(0, 1, 1_000_000), device)
    table = x[:, None] - x[None, :]
    for _ in range(20):
        table = np.cos(table) * 0.9
    expected = np.zeros(1)
    for _ in range(20):
        expected = np.cos(expected) * 0.9
    corners = [ak.sum(table[:1, :1] + k) for k in range(10)] + [x[:n] * 2 for n in range(2, 12)]
    ak.evaluate(*corners)
    assert corners[3].get() == pytest.approx(expected[0] + 3)


def test_a_repeated_shape_reads_the_new_data_wherever_it_lies(device):
    def check(parts):
        sums = [ak.sum(a * b + 1) for a, b in itertools.pairwise(parts)]
        dense = [part.to_numpy() for part in parts]
        assert ak.materialize(*sums) == tuple(a @ b + 50 for a, b in itertools.pairwise(dense))

    def overlapping(first):
        whole = resident(np.arange(first, first + 70.0), device)
        return [resident(whole[k : k + 50], device) for k in range(20)]

    check(overlapping(0))
    for first in (1, 2):
        check([resident(np.arange(50.0) * k + first, device) for k in range(20)])
        check(overlapping(first))


def test_a_short_regular_reduction_fuses_with_broadcasts_and_slices(device):
    data = np.random.default_rng(2).normal(size=(500, 5))
    x, scale = resident(data, device), resident(data[0, :3], device)
    norms = np.sqrt(ak.sum((x[:, 1:4] * scale) ** 2, axis=-1)) + 1
    before = ak.stats()["bytes_in_use"]
    assert launches_for([norms]) == 1
    assert ak.stats()["peak_bytes"] - before <= 500 * 8
    np.testing.assert_allclose(
        norms.to_numpy(), np.linalg.norm(data[:, 1:4] * data[0, :3], axis=1) + 1
    )


@pytest.mark.parametrize("p", [1, 2])
@pytest.mark.parametrize("width", [0, 1, 3, 20])
def test_cdist_of_regular_points(p, width, device):
    random = np.random.default_rng(3)
    for first, second in [((4,), (6,)), ((3, 4), (3, 1)), ((2, 1, 4), (3, 5)), ((0,), (2, 3))]:
        a, b = random.normal(size=(*first, width)), random.normal(size=(*second, width))
        found = ak.cdist(ak.Array(a, backend=device), b, p).to_numpy()
        expected = (abs(a[..., :, None, :] - b[..., None, :, :]) ** p).sum(-1) ** (1 / p)
        np.testing.assert_allclose(found, expected, strict=True)


def test_cdist_of_jagged_points(device):
    a = ak.Array(
        [[[0, 0], [3, 4]], [], [[1, 1], None, [1, None]], None, [[1, 2, 3]]], backend=device
    )
    b = ak.Array([[[0, 4]], [[1, 1]], [[4, 5], [1, 1]], [[7]], []], backend=device)
    nothing = [None, None]
    assert ak.cdist(a, b).to_list() == [[[4], [3]], [], [[5, 0], nothing, nothing], None, [[]]]
    assert ak.cdist(a[:2], np.zeros((1, 2)), p=1).to_list() == [[[0], [7]], []]
    singles = ak.values_astype(a[:1], "float32")
    assert ak.cdist(singles, singles).typestr.endswith("float32]")


def test_cdist_refuses_bad_input(device):
    points = ak.Array(np.zeros((2, 3)), backend=device)
    with pytest.raises(ValueError, match="1 or 2, not 3"):
        ak.cdist(points, points, 3)
    with pytest.raises(ValueError, match="3 coordinates has no distance to one with 2"):
        ak.cdist(points, points[:, :2])
    with pytest.raises(ValueError, match="two dimensions"):
        ak.cdist(points, points[0])
    with pytest.raises(TypeError):
        ak.cdist(points, [[{"x": 1}]])
    uneven = ak.cdist(points, [[1, 2, 3], [4]])
    with pytest.raises(ValueError, match="3 coordinates has no distance to one with 1"):
        uneven.to_list()


def analysis(events, cut):
    jets = events.jets[events.jets.pt > cut]
    first, second = ak.unzip(ak.combinations(jets, 2))
    sums = ak.sum(first.pt * second.eta, axis=1)
    return {
        "sums": sums[sums != 0],
        "more": (ak.max(jets.pt), ak.sort(jets.pt), jets[:, :1]),
        "cut": cut,
    }


def random_events(seed, device, count=30):
    random = np.random.default_rng(seed)
    counts = random.poisson(seed, count)
    pt, eta = (ak.unflatten(random.uniform(size=counts.sum()), counts) for _ in range(2))
    return ak.Array(ak.zip({"jets": ak.zip({"pt": pt, "eta": eta})}, depth_limit=1), backend=device)


def plain(results):
    return results["sums"].to_list(), [x.to_list() for x in results["more"]], results["cut"]


def test_a_plan_is_captured_once_for_each_type_and_plain_argument(device):
    calls = []
    planned = ak.plan(lambda events, cut: calls.append(cut) or analysis(events, cut))
    for seed in (2, 0, 5, 1):
        events = random_events(seed, device)
        assert plain(planned(events, cut=0.3)) == plain(analysis(events, 0.3))
    assert calls == [0.3]
    shorter = random_events(3, device, count=1)
    filtered = [x[ak.num(x.jets) > 2] for x in (events, random_events(4, device))]
    for other, cut in [(events, 0.6), (shorter, 0.3), (filtered[0], 0.3), (filtered[1], 0.3)]:
        assert plain(planned(other, cut=cut)) == plain(analysis(other, cut))
    assert calls == [0.3, 0.6, 0.3, 0.3]


def test_a_plan_does_not_assume_that_arguments_stay_the_same_array(device):
    difference = ak.plan(lambda a, b: a - b)
    x, y, z = (ak.Array(v, backend=device) for v in ([[1], [2, 3]], [[5], [5, 5]], [[1, 1], [1]]))
    assert difference(x, x).to_list() == [[0], [0, 0]]
    assert difference(y, x).to_list() == [[4], [3, 2]]
    with pytest.raises(ValueError, match="cannot broadcast"):
        difference(x, z).to_list()


def test_an_error_in_a_replay_names_the_original_line(device):
    line = inspect.currentframe().f_lineno + 4

    @ak.plan
    def second(x):
        return x[x > 0][:, 1]

    assert second(ak.Array([[1, 2], [3, 4]], backend=device)).to_list() == [2, 4]
    ak.reset_stats()
    with ak.current_stream(device).hold():
        bad = second(ak.Array([[1, 2, 3], [-1, 4]], backend=device))
    assert ak.stats()["caller_waits"] == 0
    with pytest.raises(IndexError, match="list 1, which has 1 element") as caught:
        bad.to_list()
    assert f"{__file__}:{line}" in str(caught.value)
    assert second(ak.Array([[5, 6], [7, 8, 9]], backend=device)).to_list() == [6, 8]


def test_a_plan_that_is_captured_on_bad_data_still_replays(device):
    bad = ak.Array([[1], []], backend=device)[:, 0]
    with pytest.raises(IndexError):
        bad.to_list()
    double = ak.plan(lambda x: 2 * x)
    for fails in (double(bad), ak.plan(lambda x: x + bad)(ak.Array([1, 2], backend=device))):
        with pytest.raises(IndexError):
            fails.to_list()
    assert double(ak.Array([1, 2], backend=device)).to_list() == [2, 4]


@pytest.mark.parametrize(
    "function",
    [lambda x: x * float(x[0]), lambda x: x * len(x[x > 1]), lambda x: x if ak.any(x) else -x],
)
def test_a_plan_refuses_to_read_its_arguments(function, device):
    with pytest.raises(TypeError, match="a plan cannot read"):
        ak.plan(function)(ak.Array([1.0, 2.0], backend=device))


def test_a_replay_of_any_depth(device):
    @ak.plan
    def chain(x):
        for _ in range(50_000):
            x = x + 1
        return x[x > 0][0]

    for first in (1, 2):
        assert chain(ak.Array([first, 0], backend=device)).get() == first + 50_000


def test_plans_and_gradients_nest_both_ways(device):
    def loss(scale, x):
        return ak.sum(ak.max(x * scale, axis=1) ** 2) + ak.sum(x[x > 1] * scale[0])

    variants = [ak.plan(ak.value_and_grad(loss)), ak.value_and_grad(ak.plan(loss))]
    for k, data in enumerate(([[1.0, 2.0], [3.0]], [[], [0.5, 4.0, 2.0]], [[7.0], [1.5]])):
        arguments = ak.Array([1.0 + k, 2.0], backend=device), ak.Array(data, backend=device)
        expected = [part.to_list() for part in ak.value_and_grad(loss)(*arguments)]
        for variant in variants:
            assert [part.to_list() for part in variant(*arguments)] == expected


def test_explain_tells_what_went_into_each_launch(device, capsys):
    x = resident(np.ones(100), device)
    line = inspect.currentframe().f_lineno + 1
    total = ak.sum(np.exp(x * x * x))
    ak.explain(x / total)
    assert capsys.readouterr().out.splitlines() == [
        "1. reduce of 100 items in 1 list",
        f"     multiply x2, exp, sum at {__file__}:{line}",
        "2. map of 100 items",
        f"     divide at {__file__}:{line + 1}",
    ]
    assert not ak.explain(x)
