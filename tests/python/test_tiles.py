"""Lists whose ends fall on, and just beside, the edges of the kernels' tiles and blocks."""

import numpy as np
import pytest

import serrate as ak

LENGTHS = [0, 0, 0, 1, 2, 14, 15, 31, 33, 127, 128, 129, 959, 1918, 1919, 1920, 3839, 5000]


@pytest.mark.parametrize("dtype", [np.float32, np.int64])
@pytest.mark.parametrize("seed", range(20))
def test_sums_running_folds_and_sorts(device, dtype, seed):
    random = np.random.default_rng(seed)
    counts = random.choice(random.choice(LENGTHS, 3), 12)
    counts = np.insert(counts, random.integers(12), np.zeros(seed % 3 * 1920, int))
    values = random.integers(-50, 50, counts.sum()).astype(dtype)
    lists = np.split(values, np.cumsum(counts)[:-1])
    x = ak.to_backend(ak.unflatten(values, counts), device)

    def check(found, function):
        expected = np.concatenate([function(items) for items in lists])
        np.testing.assert_array_equal(ak.to_numpy(ak.flatten(found)), expected)

    check(ak.sum(x, axis=1, keepdims=True), lambda items: [items.sum()])
    check(ak.cumsum(x), np.cumsum)
    check(ak.cummax(x), np.maximum.accumulate)
    check(ak.argsort(x), lambda items: np.argsort(items, kind="stable"))
    check(ak.argsort(x, ascending=False), lambda items: np.argsort(-items, kind="stable"))


@pytest.mark.parametrize("dtype", [np.float32, np.float64, np.int32, np.int64])
@pytest.mark.parametrize("longest", [3, 9, 70, 400])
@pytest.mark.parametrize("computed", [False, True])
def test_extremes_among_ties_nans_and_the_limits_of_the_dtype(device, dtype, longest, computed):
    random = np.random.default_rng(longest)
    counts = random.integers(0, longest + 1, 8000 // longest)
    is_real = np.issubdtype(dtype, np.floating)
    low, high = (-np.inf, np.inf) if is_real else (np.iinfo(dtype).min, np.iinfo(dtype).max)
    rare = np.array([low, high, np.nan if is_real else 0], dtype)
    values = random.integers(-longest, longest, counts.sum()).astype(dtype)
    places = random.choice(len(values), len(counts))
    values[places] = random.choice(rare, len(places))
    lists = np.split(values, np.cumsum(counts)[:-1])
    x = ak.to_backend(ak.unflatten(values, counts), device)
    x = x * 1 if computed else x

    for name, empty in [("min", high), ("max", low), ("argmin", -1), ("argmax", -1)]:
        expected = [getattr(np, name)(items) if len(items) else empty for items in lists]
        found = getattr(ak, name)(x, axis=1, mask_identity=False)
        np.testing.assert_array_equal(ak.to_numpy(found), expected, err_msg=name)
    for function, running in [(ak.cummin, np.minimum), (ak.cummax, np.maximum)]:
        expected = np.concatenate([running.accumulate(items) for items in lists])
        np.testing.assert_array_equal(ak.to_numpy(ak.flatten(function(x))), expected)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_a_nan_or_infinity_stays_out_of_the_neighbouring_lists(device, dtype):
    random = np.random.default_rng(0)
    counts = random.integers(0, 7, 3000)
    values = random.choice([1, 2, 3, -1, np.nan, np.inf], counts.sum()).astype(dtype)
    lists = np.split(values, np.cumsum(counts)[:-1])
    x = ak.to_backend(ak.unflatten(values, counts), device)

    np.testing.assert_array_equal(ak.to_numpy(ak.sum(x, axis=1)), [np.sum(a) for a in lists])
    np.testing.assert_array_equal(ak.to_numpy(ak.prod(x, axis=1)), [np.prod(a) for a in lists])
    running = np.concatenate([np.cumsum(items) for items in lists])
    np.testing.assert_array_equal(ak.to_numpy(ak.flatten(ak.cumsum(x))), running)


@pytest.mark.parametrize("usual", [0, 1, 3, 28, 32, 34, 64, 200])
@pytest.mark.parametrize("share", [0, 0.5, 1])
def test_masks_count_across_the_words_of_their_bits(device, usual, share):
    random = np.random.default_rng(usual)
    counts = np.full(2500, usual)
    counts[random.choice(len(counts), 40)] = random.choice([0, 1, 63, 64, 448, 511, 512], 40)
    counts[0] += -counts.sum() % 64
    values = random.random(counts.sum())
    x = ak.to_backend(ak.unflatten(values, counts), device)
    lists = np.split(values, np.cumsum(counts)[:-1])
    expected = np.array([np.sum(items < share) for items in lists])

    np.testing.assert_array_equal(ak.to_numpy(ak.num(x[x < share])), expected)
    np.testing.assert_array_equal(ak.to_numpy(ak.sum(x < share, axis=1)), expected)
    np.testing.assert_array_equal(ak.to_numpy(ak.any(x < share, axis=1)), expected > 0)


@pytest.mark.parametrize("longest", [6, 5000], ids=["even", "one long list"])
@pytest.mark.parametrize("filtered", [False, True])
def test_the_outer_axis_keeps_the_order_of_the_lists(device, longest, filtered):
    random = np.random.default_rng(1)
    counts = random.poisson(2, 3000)
    counts[1700] = longest
    values = random.integers(0, 9, counts.sum())
    lists = np.split(values, np.cumsum(counts)[:-1])
    x = ak.to_backend(ak.unflatten(values, counts), device)
    if filtered:
        x, lists = x[ak.num(x) != 1], [items for items in lists if len(items) != 1]
    columns = [[] for _ in range(counts.max())]
    for number, items in enumerate(lists):
        for column, value in zip(columns, items, strict=False):
            column.append((value, -number))

    assert ak.to_list(ak.sum(x, axis=0)) == [sum(value for value, _ in c) for c in columns]
    assert ak.to_list(ak.argmax(x, axis=0)) == [-max(column)[1] for column in columns]


def test_launches_along_the_outer_axis_do_not_grow_with_the_lists(device):
    def launches(lists):
        counts = np.arange(lists) % 5
        x = ak.to_backend(ak.unflatten(np.ones(counts.sum()), counts), device)
        ak.evaluate(x).wait()
        ak.reset_stats()
        assert ak.to_list(ak.sum(x, axis=0)) == [lists // 5 * k for k in (4, 3, 2, 1)]
        return ak.stats()["launches"]

    assert launches(800_000) <= launches(200_000)
