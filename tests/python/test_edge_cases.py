"""Kinds of fault that users of jagged-array and GPU libraries have reported."""

import math

import numpy as np
import pytest

import serrate as ak


@pytest.fixture
def array(device):
    return lambda data: ak.Array(data, backend=device)


def cost_of(function):
    ak.synchronize()
    ak.reset_stats()
    return function(), ak.stats()


def test_negative_floats_and_empty_lists(array):
    x = array([[4.5, -0.5, -7.25], [], [-2.0]])
    assert ak.min(x, axis=-1).to_list() == [-7.25, None, -2.0]
    assert ak.argmin(x, axis=-1).to_list() == [2, None, 0]


def test_any_of_a_large_array(array):
    x = array([[], [1, 50], [2], []] * 20_000)
    assert ak.any(x > 40, axis=-1).to_list() == [False, True, False, False] * 20_000


def test_no_work_is_done_for_each_list_on_the_host(array):
    def cost_of_pairs(lists):
        x = array([[1, 2, 3]] * lists)
        ak.evaluate(x).wait()
        pairs, cost = cost_of(lambda: ak.to_backend(ak.flatten(ak.combinations(x, 2)), "cpu"))
        assert len(pairs) == 3 * lists
        return cost["launches"], cost["size_readbacks"]

    launches, readbacks = cost_of_pairs(100_000)
    many_launches, many_readbacks = cost_of_pairs(400_000)
    assert many_launches <= launches
    assert many_readbacks == readbacks
    # A job that fits one tile needs no kernel to join its tiles.
    few_launches, few_readbacks = cost_of_pairs(10)
    assert launches <= 2 * few_launches
    assert readbacks == few_readbacks


def test_nan_in_a_sort(array):
    x = array([[2.0, math.nan, -math.inf, 1.0]])
    np.testing.assert_array_equal(ak.sort(x).to_list(), [[math.nan, -math.inf, 1, 2]])
    assert ak.argsort(x).to_list() == [[1, 2, 3, 0]]


def test_positions_count_missing_values(array):
    x = array([[[None, None], [7, 3]], [[None], [9, None, 4]]])
    assert ak.argmin(x, axis=-1).to_list() == [[None, 1], [None, 2]]


def test_a_statistic_does_not_overflow(array):
    assert ak.std(array([4_000_000_000, 4_000_000_002])).get() == 1.0


def test_a_statistic_does_not_cancel(array):
    assert ak.var(array(np.float32([10000, 10001, 10002]))).get() == pytest.approx(2 / 3)


def test_missing_values_in_a_paired_statistic(array):
    assert ak.corr(array([1, 2, None, 4]), array([1, 2, 9, 4])).get() == pytest.approx(1.0)


def test_positions_along_an_outer_axis(array):
    assert ak.argmax(array([[], [[5]]]), axis=0).to_list() == [[1]]


def test_a_device_error_is_not_swallowed(array):
    result = abs(array([[1, 2], [], [3]])[:, 0] * 2 + 1)
    with pytest.raises(IndexError, match="list 1"):
        result.to_list()


@pytest.mark.parametrize("index", [4, 2**32, 2**32 + 1, -(2**32)])
def test_an_index_does_not_wrap_round_or_ruin_the_device(array, index):
    x = array([10, 20, 30])
    with pytest.raises(IndexError, match=f"index {index} .* length 3"):
        x[array([0, index])].to_list()
    assert x.to_list() == [10, 20, 30]
    assert ak.sum(array([[1, 2], [3]]), axis=-1).to_list() == [3, 3]


def test_a_zero_step(array):
    with pytest.raises(ValueError, match="step"):
        array([[1, 2]])[:, ::0]


def test_a_negative_count(array):
    with pytest.raises(ValueError, match="position 1"):
        ak.unflatten(array([1, 2, 3]), array([2, -1, 2])).to_list()


def test_a_sliced_input(array):
    x = array([[9, 8], [3, 1, 2], [], [7, 5], [0]])[1:4]
    assert ak.sort(x).to_list() == [[1, 2, 3], [], [5, 7]]


def test_only_empty_lists(array):
    x = ak.values_astype(array([[], [], []]), np.float64)
    assert ak.sum(x, axis=-1).to_list() == [0, 0, 0]
    assert ak.max(x, axis=-1).to_list() == [None, None, None]


def test_cumulative_sums(array):
    assert ak.cumsum(array([[2, 2, 5], [], [1, -1]])).to_list() == [[2, 4, 9], [], [1, 0]]


def test_a_mask_forces_no_wait(array):
    x = array([[1, 5, 2], [], [7]])
    total, cost = cost_of(lambda: ak.sum(x[x > 1], axis=None))
    assert cost["caller_waits"] == 0
    assert total.get() == 14
    assert ak.stats()["caller_waits"] == 1


def test_an_assignment_is_not_lost(array):
    events = array([{"Jet": [{"pt": 1}]}])
    with pytest.raises(TypeError, match=r"x\['outer', 'x'\] = value"):
        events.Jet["x"] = 2
    events["Jet", "x"] = 2
    assert events.Jet.x.to_list() == [[2]]
