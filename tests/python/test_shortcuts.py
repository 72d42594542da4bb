"""Arithmetic that is done in fewer bits, or by multiplying, gives what the plain way does."""

import numpy as np
import pytest

import serrate as ak

EDGES = [-(2**31), -(2**31) + 1, -65537, -7, -1, 0, 1, 6, 7, 65536, 2**31 - 2, 2**31 - 1]


@pytest.mark.parametrize("divisor", [1, 2, 3, 7, 379, 65537, 2**30, 2**30 + 1, 2**31 - 1, -1, -7])
def test_division_by_a_constant(device, divisor):
    random = np.random.default_rng(0).integers(-(2**31), 2**31, 1000)
    near_multiples = np.clip(random // divisor * divisor - random % 2, -(2**31), 2**31 - 1)
    values = np.concatenate([EDGES, random, near_multiples])
    x = ak.values_astype(ak.Array(values.astype(np.int32), backend=device), np.int64)
    np.testing.assert_array_equal(ak.to_numpy(x // divisor), values // divisor)


@pytest.mark.parametrize("ufunc", [np.add, np.subtract, np.multiply, np.maximum, np.less])
def test_widened_integers_do_not_overflow(device, ufunc):
    a, b = (grid.ravel() for grid in np.meshgrid(EDGES, EDGES))
    x, y = (ak.values_astype(ak.Array(np.int32(v), backend=device), np.int64) for v in (a, b))
    np.testing.assert_array_equal(ak.to_numpy(ufunc(x, y)), ufunc(a, b))
    np.testing.assert_array_equal(ak.to_numpy(ufunc(2**31, y)), ufunc(2**31, b))


def test_positions_do_not_overflow(device):
    positions = ak.local_index(ak.Array(np.zeros(70_000), backend=device))
    expected = np.arange(70_000)
    np.testing.assert_array_equal(ak.to_numpy(positions * positions), expected * expected)
    np.testing.assert_array_equal(ak.to_numpy(positions + (2**31 - 9)), expected + (2**31 - 9))


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_division_by_a_power_of_two_is_exact(device, dtype):
    info = np.finfo(dtype)
    values = np.array([0, info.smallest_subnormal, 3 * info.tiny, 0.1, -7, info.max], dtype)
    x = ak.Array(values, backend=device)
    with np.errstate(all="ignore"):
        for divisor in map(dtype, [2, -0.25, 3, info.smallest_subnormal, 2.0 ** (info.maxexp - 1)]):
            np.testing.assert_array_equal(ak.to_numpy(x / divisor), values / divisor)
