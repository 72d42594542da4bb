"""The asynchronous contract as Python sees it. A held stream proves that a call does not wait."""

import inspect
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from pages import failures_in

import serrate as ak


@pytest.fixture
def stream(device):
    """A new current stream, which no other test has left work or errors on."""
    with ak.Stream("cpu"), ak.Stream(device) as own:
        yield own


@pytest.fixture
def lists(stream):
    return ak.Array([[1, 2], [], [3]], backend=stream.device)


def next_line():
    return __file__, inspect.currentframe().f_back.f_lineno + 1


def test_no_operation_waits(stream, lists):
    with stream.hold():
        pairs = ak.combinations(lists[ak.num(lists) > 0], 2)
        total = ak.sum(np.sqrt(pairs["0"] + 3) * pairs["1"]) + 1
        copy = ak.to_backend_async(pairs, "cpu")
        assert not ak.is_ready(total)
        assert not ak.evaluate(copy).wait(timeout=0.001)
    assert total.get() == 5
    assert copy.to_list() == [[(1, 2)], []]


def test_an_error_of_type_raises_at_once(stream, lists):
    with stream.hold():
        with pytest.raises(np.exceptions.AxisError):
            ak.num(lists, axis=2)
        with pytest.raises(IndexError):
            lists["pt"]
        with pytest.raises(ValueError):
            lists + np.arange(2)


@pytest.mark.parametrize("read", [ak.to_list, ak.to_numpy, float, int, bool, str, "{:d}".format])
def test_an_error_in_the_data_raises_at_each_read(lists, read):
    call = next_line()
    leading = lists[:, 0]
    total = ak.sum(leading[leading > 0] * 2)
    for _ in range(2):
        with pytest.raises(IndexError, match="list 1, which has 0 elements") as caught:
            read_at = next_line()
            read(total)
        error = caught.value
        assert (error.called_at, error.reported_at) == (call, read_at)
        assert (error.list, error.value, error.device) == (1, 0, lists.device)
        assert (error.operation, error.arguments) == ("slice [:, 0]", "3 * var * int64")
    assert ak.firsts(lists).to_list() == [1, None, 3]


def test_each_call_in_a_loop_names_its_own_line(lists):
    lines = []
    for index in (7, 8, 9):
        first = lists[:, index]
        second = lists[:, -index]
        for result in (first, second):
            with pytest.raises(IndexError) as caught:
                result.to_list()
            lines.append(caught.value.called_at)
    assert lines == lines[:2] * 3
    assert lines[0] != lines[1]


def test_operators_and_ufuncs_name_the_callers_line(lists):
    other = ak.Array([[1, 2], [3], []], backend=lists.device)
    file, line = next_line()
    by_operator = lists * other
    by_ufunc = np.hypot(lists, other)
    for offset, result in enumerate([by_operator, by_ufunc]):
        with pytest.raises(ValueError, match="list 1") as caught:
            (result + 1).to_list()
        assert caught.value.called_at == (file, line + offset)


def test_synchronize_raises_a_dropped_error_once(lists):
    lists[:, 0]
    with pytest.raises(IndexError, match="reported by synchronize"):
        ak.synchronize()
    ak.synchronize()


def test_a_lazy_value_is_a_number_to_the_host_and_is_copied_once(stream, lists):
    total = ak.sum(lists)
    assert (total.ndim, total.device) == (0, lists.device)
    assert (lists * total).to_list() == [[6, 12], [], [18]]
    assert total.get() == 6
    with stream.hold():
        assert (int(total), float(total), bool(total), f"{total:03d}") == (6, 6.0, True, "006")
        assert "abcdefg"[total] == "g"


def test_a_value_that_may_be_missing_leaves_the_lists_in_place(lists):
    shifted = lists - ak.min(lists)
    assert (len(shifted), str(shifted.type)) == (3, "3 * var * int64")
    assert shifted[shifted > 0].to_list() == [[1], [], [2]]
    holes = ak.Array([[4, None], None], backend=lists.device)
    assert (holes / ak.max(holes)).to_list() == [[1, None], None]
    assert (lists + None).to_list() == [[None, None], [], [None]]


def test_the_verdict_of_array_equal_is_lazy(stream, lists):
    with stream.hold():
        verdict = ak.array_equal(lists[lists > 0], lists)
        assert not ak.is_ready(verdict)
    assert verdict.get() is True


def test_materialize_takes_anything_with_one_wait(lists):
    record = ak.zip({"n": ak.num(lists)})[0]
    ak.reset_stats()
    values = ak.materialize(ak.max(lists) > 2, ak.min(lists[lists > 9]), record, "plain")
    assert values == (True, None, {"n": 2}, "plain")
    assert ak.stats()["caller_waits"] == 1
    assert ak.stats()["host_copies"] <= 1


def test_continuations_follow_the_work_and_carry_errors(stream, lists):
    seen = []
    with stream.hold():
        doubled = lists * 2
        good = ak.evaluate(doubled).then(lambda: seen.append(doubled.to_list()))
        skipped = ak.evaluate(lists[:, 0]).then(lambda: seen.append("skipped"))
        last = skipped.always(lambda result: seen.append(result is skipped))
        assert not ak.when_all(good, last).is_ready()
    ak.when_all(good, last).wait()
    assert seen == [[[2, 4], [], [6]], True]
    with pytest.raises(IndexError):
        skipped.wait()
    with pytest.raises(ZeroDivisionError):
        good.then(lambda: 1 / 0).wait()


def test_a_wait_lets_other_threads_run(stream, lists):
    with ThreadPoolExecutor() as pool:
        with stream.hold():
            ak.reset_stats()
            reading = pool.submit((lists + 1).to_list)
            while ak.stats()["caller_waits"] == 0:
                time.sleep(0)
        assert reading.result() == [[2, 3], [], [4]]


def test_threads_share_arrays_across_their_streams(lists):
    together = threading.Barrier(4)

    def work(offset):
        with ak.Stream(lists.device):
            together.wait()
            return [int(ak.sum(lists[lists > 1] + offset + i)) for i in range(50)]

    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(work, range(4)))
    assert results == [[5 + 2 * (offset + i) for i in range(50)] for offset in range(4)]


def test_a_numpy_array_may_be_overwritten_after_the_call(stream):
    source = np.arange(5)
    with stream.hold():
        array = ak.Array(source, backend=stream.device)
        source[:] = 0
    assert array.to_list() == [0, 1, 2, 3, 4]


def test_the_memory_limit_fails_one_result(stream):
    x = ak.Array(np.ones(2**20), backend=stream.device)
    ak.evaluate(x).wait()
    ak.set_memory_limit(stream.device, 2**22)
    try:
        with pytest.raises(MemoryError, match=r"8388608 bytes .* in use"):
            ak.evaluate(x + 1).wait()
    finally:
        ak.set_memory_limit(stream.device, None)
    assert ak.sum(x + 1).get() == 2**21


@pytest.mark.usefixtures("stream")
def test_the_examples_in_the_manual(device):
    assert failures_in("asynchrony.md", device=device) == 0
