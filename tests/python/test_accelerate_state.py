"""What accelerated arrays and histograms keep of their inputs, of NaN and of errors."""

import copy

import awkward
import numpy as np
import pytest
from accelerated import assert_same

import serrate

hist = pytest.importorskip("hist")

SHAPES = [
    awkward.Array,
    lambda numbers: awkward.unflatten(numbers, [2, 0, 1]),
    lambda numbers: awkward.unflatten(numbers, [2, 0, 1])[[2, 1, 0]],
]


@pytest.mark.parametrize("shape", [*SHAPES, lambda x: awkward.zip({"x": x, "t": x.view("M8[s]")})])
def test_a_deep_copy_shares_no_memory(shape, device):
    numbers = np.arange(3)
    copied = copy.deepcopy(serrate.accelerate(shape(numbers), device))
    numbers[:] = 9
    assert copied.to_list() == shape(np.arange(3)).to_list()


@pytest.mark.parametrize("shape", SHAPES)
def test_a_plain_operand_may_be_written_after_the_call(shape, device):
    fast, numbers = serrate.accelerate(shape(np.arange(3.0)), device), np.ones(3)
    results = [fast * shape(numbers), awkward.where(fast < 0, 0, shape(numbers)) * fast]
    numbers[:] = 9
    assert [x.to_list() for x in results] == [fast.to_list()] * 2


def test_the_virtual_columns_of_a_plain_operand_stay_unread(device):
    numbers, reads = np.ones(2), []
    form, length, buffers = awkward.to_buffers(awkward.Array({"a": numbers, "b": [1.0, 2.0]}))
    later = buffers["node2-data"]
    buffers["node2-data"] = lambda: reads.append("b") or later
    plain = awkward.from_buffers(form, length, buffers)
    fast = serrate.accelerate(awkward.Array({"x": [0, 0]}), device)
    both = awkward.with_field(fast, plain, "y")
    numbers[:] = 9
    assert (both.y.a.to_list(), reads) == ([1, 1], [])
    assert both.y.b.to_list() == [1, 2]


def test_the_buffer_of_a_fill_may_be_used_again(device):
    ours = serrate.Hist(serrate.HistAxis.regular(3, 0, 3), backend=device)
    theirs = serrate.accelerate(hist.Hist.new.Reg(3, 0, 3).Double(), device)
    buffer = np.empty(1)
    for histogram in (ours, theirs):
        for value in (0.5, 1.5, 2.5):
            buffer[:] = value
            histogram.fill(awkward.from_numpy(buffer), weight=awkward.from_numpy(buffer))
        assert histogram.values().tolist() == [0.5, 1.5, 2.5]


@pytest.mark.parametrize("grows", [False, True])
def test_a_reset_forgets_a_fill_that_has_failed(grows, device):
    histogram = serrate.accelerate(hist.Hist.new.IntCat([1], growth=grows).Double(), device)
    histogram.fill(serrate.Array([[1], []], backend=device)[:, 0])
    with pytest.raises(IndexError):
        histogram.values()
    assert histogram.reset().fill([1]).values().tolist() == [1]


@pytest.mark.parametrize("storage", ["Double", "Int64", "Weight", "Mean"])
@pytest.mark.parametrize(
    "axis",
    [
        hist.axis.Regular(2, 0.5, 4, name="x"),
        hist.axis.Regular(2, 0.5, 4, transform=hist.axis.transform.log),
        hist.axis.Regular(2, 0, 4, circular=True),
        hist.axis.Integer(0, 2, circular=True),
    ],
)
def test_accumulate_sums_histograms_that_are_filled_on_the_host(axis, storage, tmp_path, device):
    def filled(values):
        names = hist.axis.StrCategory([], growth=True, name="parity", label="Parity")
        histogram = hist.Hist(axis, names, storage=getattr(hist.storage, storage)(), label="Hits")
        sample = values if storage == "Mean" else None
        return histogram.fill(values, [str(x % 2) for x in values], sample=sample)

    values = np.array([0, 1, 3, 2, 9, 1])
    serrate.to_parquet(serrate.Array({"x": values}), path := tmp_path / "x.parquet")
    total = serrate.accumulate(lambda c: filled(c.x.to_numpy()), path, step_size=2, backend=device)
    assert list(total.axes) == list(filled(values).axes)
    assert (total.label, total.axes["parity"].label) == ("Hits", "Parity")
    for name in "01":
        np.testing.assert_allclose(
            total[:, name].values(True), filled(values)[:, name].values(True)
        )


@pytest.mark.parametrize("axis", [None, 0, 1])
@pytest.mark.parametrize("options", [{}, {"keepdims": True}, {"mask_identity": False}])
def test_ptp_treats_nan_as_awkward_array_does(axis, options, device):
    plain = awkward.Array([[0.5, np.nan, 2.0], [], [np.nan, 1.0, 4.0], [np.nan]])
    found = awkward.ptp(serrate.accelerate(plain, device), axis, **options)
    assert_same(found, awkward.ptp(plain, axis, **options))


def test_an_overload_names_lists_that_do_not_match(device):
    behavior = {(np.add, "P", "P"): lambda a, b: a.x + b.x}
    a, b = (
        serrate.accelerate(awkward.zip({"x": x}, with_name="P", behavior=behavior), device)
        for x in ([[1, 2], [3]], [[1], [2]])
    )
    with pytest.raises(ValueError, match="lengths at axis 1 are 2 and 1"):
        (a + b).to_list()
