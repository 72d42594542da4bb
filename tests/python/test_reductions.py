"""How the arguments of reducers, statistics, sorts and comparisons reach the core."""

import awkward as ak
import numpy as np
import pytest

import serrate

X = [[1.0, 4.0, 2.5], [], [float("nan"), 3.0, -1.0, 3.0]]
Y = [[2.0, 1.0, 7.0], [], [1.0, 0.5, 6.0, 2.0]]

REDUCERS = "sum prod min max argmin argmax any all count count_nonzero ptp mean var std"
NAN_REDUCERS = "sum prod min max argmin argmax mean var std"

CALLS = [
    *(f"{name}(y, axis=1)" for name in REDUCERS.split()),
    *(f"{name}(y, axis=1, keepdims=True, mask_identity=True)" for name in REDUCERS.split()),
    *(f"nan{name}(x, axis=1)" for name in NAN_REDUCERS.split()),
    "min(y, 1, initial=0.75)",
    "nanmax(x, 1, initial=3.5, highlevel=True)",
    "mean(y, y, 1)",
    "var(y, y, 1, 1)",
    "moment(y, 3, y, 1)",
    "covar(y, y * y, y, 1)",
    "corr(y, y * y, y, 1)",
    "linear_fit(y, y * y, y, 1)",
    "softmax(y, -1)",
    "sort(x, ascending=False)",
    "argsort(y, 0)",
    "run_lengths(y > 1)",
    "isclose(x, y, 0.5, 1.0)",
    "nan_to_num(x / (y - 1), nan=2.0, posinf=3.0)",
]


@pytest.mark.parametrize("call", CALLS)
def test_a_call_gives_what_awkward_does(call, device):
    def result(module, **options):
        arrays = {"x": module.Array(X, **options), "y": module.Array(Y, **options)}
        return eval(f"module.{call}", {"module": module, **arrays})

    with np.errstate(all="ignore"):
        expected = result(ak)
    found = result(serrate, backend=device)
    assert str(found.type) == str(expected.type)
    found = ak.from_buffers(*serrate.to_buffers(found))
    for part, wanted in zip(ak.unzip(found), ak.unzip(expected), strict=True):
        assert ak.all(ak.isclose(part, wanted, equal_nan=True))
        assert ak.array_equal(ak.is_none(part, -1), ak.is_none(wanted, -1), check_regular=False)


@pytest.mark.parametrize("axis", [None, 0, 1, -1])
@pytest.mark.parametrize("dtype", ["bool", "int8", "uint32", "uint64", "float32"])
def test_scans_give_what_numpy_does(axis, dtype, device):
    dense = np.random.default_rng(1).integers(0, 3, (3, 4, 2)).astype(dtype)
    lazy = serrate.Array(dense, backend=device)
    along = (dense.ravel(), 0) if axis is None else (dense, axis)
    for scan, expected in [
        (serrate.cumsum, np.cumsum(*along)),
        (serrate.cumprod, np.cumprod(*along)),
        (serrate.cummin, np.minimum.accumulate(*along)),
        (serrate.cummax, np.maximum.accumulate(*along)),
    ]:
        np.testing.assert_array_equal(serrate.to_numpy(scan(lazy, axis)), expected, strict=True)


def test_searches_and_selections(device):
    y = serrate.Array(Y, backend=device)
    assert serrate.top_k(y, 2).to_list() == [[7, 2], [], [6, 2]]
    assert serrate.argtop_k(y, 1, ascending=True).to_list() == [[1], [], [1]]
    assert serrate.unique(y, axis=None).to_list() == [0.5, 1, 2, 6, 7]
    assert serrate.searchsorted([1, 2], y).to_list() == [[1, 0, 2], [], [0, 0, 2, 1]]
    assert serrate.searchsorted(serrate.sort(y), 2, side="right").to_list() == [2, 0, 3]
    assert serrate.searchsorted(serrate.Array(["e", "mu"], backend=device), "f").get() == 1


def test_a_single_string_has_the_type_of_its_bytes(device):
    assert str(serrate.sort(serrate.Array(["μ", None, "e"], backend=device))[1].type) == "2 * char"
    assert str(serrate.Array([b"abc"], backend=device)[0].type) == "3 * byte"


def test_whole_arrays_compare_lazily(device):
    x = serrate.Array(X, backend=device)
    assert isinstance(serrate.array_equal(x, X), serrate.AsyncValue)
    assert not serrate.array_equal(x, X)
    assert serrate.array_equal(x, X, equal_nan=True)
    single = serrate.values_astype(serrate.Array(Y, backend=device) / 3, np.float32)
    assert not serrate.almost_equal(single * 3, Y)
    assert serrate.almost_equal(single * 3, Y, dtype_exact=False)


@pytest.mark.parametrize(
    ("call", "error"),
    [
        (lambda: serrate.sum(Y, highlevel=False), NotImplementedError),
        (lambda: serrate.mean(Y, ddof=1), TypeError),
        (lambda: serrate.softmax(Y, mask_identity=True), NotImplementedError),
        (lambda: serrate.nan_to_num(Y, copy=False), NotImplementedError),
        (lambda: serrate.searchsorted(Y, 1, side="middle"), ValueError),
    ],
)
def test_an_unsupported_argument_is_refused(call, error):
    with pytest.raises(error):
        call()
