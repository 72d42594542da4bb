"""Arrays whose positions need more than 32 bits."""

import numpy as np
import pytest

import serrate as ak

SIDE = 2**16 + 1
ITEMS = SIDE**2
COUNTS = [3, 0, 2**32 + 5, ITEMS - 2**32 - 8]


def sum_of_first(count):
    """Of the numbers `position % 100`."""
    return count // 100 * sum(range(100)) + sum(range(count % 100))


def test_more_than_2_to_the_32_items(device):
    if device == "cpu":
        pytest.skip("it takes 30 GB, and minutes on a CPU")
    side = ak.to_backend(ak.from_numpy(np.arange(SIDE)), device)
    positions = ak.flatten(side[:, np.newaxis] * SIDE + side[np.newaxis, :])
    x = ak.values_astype(positions % 100, np.int8)
    lists = ak.unflatten(x, ak.Array(COUNTS, backend=device))
    try:
        ak.evaluate(x, lists).wait()
        weighted = ak.sum(lists * ak.Array([1, 1, 2, 3], backend=device), axis=1).to_list()
    except MemoryError:
        pytest.skip("it takes 30 GB")

    sums = np.diff([sum_of_first(int(end)) for end in np.cumsum([0, *COUNTS])])
    assert len(x) == ITEMS > 2**32
    assert ak.sum(lists, axis=1).to_list() == sums.tolist()
    assert weighted == (sums * [1, 1, 2, 3]).tolist()
    far = [ITEMS - 1, 2**32 + 7, 2**31]
    assert x[ak.Array(far, backend=device)].to_list() == [position % 100 for position in far]
    assert ak.argmax(positions == 2**32 + 9).get() == 2**32 + 9
    chosen = positions[x == 99]
    assert (len(chosen), int(chosen[-1])) == (ITEMS // 100, ITEMS // 100 * 100 - 1)
    assert ak.sum(ak.num(lists[lists == 99])).get() == ITEMS // 100
    counts, _ = ak.histogram(x, 2, (0, 100))
    assert sum(counts.to_list()) == ITEMS
    with pytest.raises(IndexError, match=f"length {ITEMS}"):
        x[ak.Array([ITEMS], backend=device)].to_list()
