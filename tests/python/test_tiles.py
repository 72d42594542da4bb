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
