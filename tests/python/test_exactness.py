"""Inputs that could give a wrong value without a word: each is right, or refused by name."""

import bisect
import copy
import math

import awkward
import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from processes import run_script

import serrate as ak

ODD = 2**53 + 1  # The first integer that a float64 lacks.


def test_a_ufunc_is_known_by_more_than_its_name(device):
    numba = pytest.importorskip("numba")

    @numba.vectorize(["float64(float64, float64)"])
    def add(a, b):
        return (a * a + b * b) ** 0.5

    x = ak.Array([[3.0]], backend=device)
    for impostor in (add, add.ufunc):
        with pytest.raises(TypeError, match="'add' that is not NumPy's own"):
            impostor(x, 4)
    assert np.add(x, 4).to_list() == [[7]]


@pytest.mark.parametrize("index", [[[1], [0]], [[1], []], [[True, False], [False, True]]])
def test_awkward_array_never_takes_lists_for_a_tensor(device, index):
    theirs, ours = awkward.Array([[1, 2], [3, 4]]), ak.Array(index, backend=device)
    for use in (theirs.__getitem__, awkward.Array, awkward.num):
        assert use(ours).to_list() == use(awkward.Array(index)).to_list()
        assert use(ours).type == use(awkward.Array(index)).type


def test_awkward_array_takes_numbers_that_could_be_missing_and_are_not():
    theirs, ours = awkward.Array([[1, 2], [4, 3]]), ak.Array([[1, 2], [4, 3]])
    assert awkward.Array(ak.max(ours, axis=1)).to_list() == [2, 4]
    assert (theirs - ak.max(ours, axis=1, keepdims=True)).to_list() == [[-1, 0], [0, -1]]
    assert theirs[ak.argmax(ours, axis=1, keepdims=True)].to_list() == [[2], [4]]
    for use in (theirs.__getitem__, awkward.Array, awkward.num):
        with pytest.raises(ValueError, match="missing"):
            use(ak.Array([1, None]))


def test_a_lazy_integer_is_its_own_floor_and_ceiling(device):
    odd, half = ak.Array([ODD], backend=device)[0], ak.Array([-1.5], backend=device)[0]
    assert [f(odd) for f in (math.floor, math.ceil, math.trunc)] == [ODD] * 3
    assert [f(half) for f in (math.floor, math.ceil, math.trunc)] == [-2, -1, -1]


@pytest.mark.parametrize(
    "make",
    [
        lambda n: ak.HistAxis.variable([0, n]),
        lambda n: ak.HistAxis.variable(np.array([-n, 0])),
        lambda n: ak.HistAxis.regular(2, 0, n),
        lambda n: ak.Lookup([1], [[0.5, n]]),
        lambda n: ak.Lookup([1], [ak.Array([0, n])]),
        lambda n: ak.Lookup([1], [(1, 0, n)]),
        lambda n: ak.Lookup([n, None], [2], outside="otherwise"),
        lambda n: ak.Lookup([1], [1], outside="otherwise", otherwise=n),
    ],
)
def test_bins_and_tables_refuse_integers_that_would_be_rounded(make):
    with pytest.raises(ValueError, match="not exact for integers of 2"):
        make(ODD)
    make(ODD - 2)
    make(float(ODD))


def test_counts_that_would_be_rounded_are_refused(tmp_path):
    hist = pytest.importorskip("hist")

    def holding(count):
        histogram = hist.Hist.new.Reg(1, 0, 1).Int64()
        histogram[0] = count
        return histogram

    with pytest.raises(ValueError, match="a count of this histogram"):
        ak.Hist.from_hist(holding(ODD))
    ak.to_parquet(ak.Array({"x": [1, 2]}), path := tmp_path / "two.parquet")
    assert ak.accumulate(lambda _: holding(ODD - 2), path, step_size=2)[0] == ODD - 2
    with pytest.raises(ValueError, match="a count of this histogram"):
        ak.accumulate(lambda _: holding(ODD - 2), path, step_size=1)


def test_awkward_array_takes_a_tensor_for_one():
    index = np.array([[1], [0]])
    theirs = awkward.Array([[1, 2], [3, 4]])
    assert theirs[ak.Array(index)].to_list() == theirs[index].to_list()


def test_a_jagged_index_makes_a_regular_dimension_variable(device):
    x = ak.to_regular(ak.Array([[[1], [2, 3]]], backend=device))
    assert x[x > 1].typestr == "1 * var * var * int64"


@pytest.mark.parametrize(
    ("value", "dtype"), [(ODD, "int64"), (np.float32(0.5), "float32"), (True, "bool")]
)
def test_a_choice_of_none_takes_the_other_s_dtype(device, value, dtype):
    flags = ak.Array([True, False], backend=device)
    for nothing in (ak.Array([None, None], backend=device), None):
        for chosen in (ak.where(flags, value, nothing), ak.where(~flags, nothing, value)):
            assert (chosen.to_list(), chosen.typestr) == ([value, None], f"2 * ?{dtype}")


def test_a_choice_between_none_and_none_has_no_dtype(device):
    nothing = ak.Array([None], backend=device)
    assert ak.where([True], nothing, nothing).typestr == "1 * ?unknown"


def test_a_missing_flag_is_not_true(device):
    flags = ak.Array([True, None, False], backend=device)
    x = ak.Array([1, 2, 3], backend=device)
    for chosen in (ak.where(flags, x, 0), np.where(flags, x, 0)):
        assert chosen.to_list() == [1, None, 0]
    assert (x[flags].to_list(), x.mask[flags].to_list()) == ([1, None], [1, None, None])
    assert (ak.count_nonzero(flags), ak.sum(flags), ak.any(flags[1:])) == (1, 1, False)
    assert not flags[1]
    for function in (np.nonzero, np.flatnonzero, np.argwhere, lambda c: np.compress(c, [1, 2, 3])):
        for missing in (flags, ak.Array([1.0, None, 0.0], backend=device)):
            with pytest.raises(ValueError, match="missing values"):
                function(missing)


@pytest.mark.parametrize("dtype", ["int64", "uint64"])
@pytest.mark.parametrize("decimals", [-1, -3, -18, -25])
def test_integers_are_rounded_exactly(device, dtype, decimals):
    values = [0, 5, 15, 25, 1500, 2501, ODD, 2**62 + 15, 2**62 + 21, 8 * 10**18 + 5]
    values += [-x for x in values] if dtype == "int64" else [2**63 + 7]
    rounded = ak.round(ak.Array(np.array(values, dtype), backend=device), decimals)
    assert rounded.to_list() == [round(x, decimals) for x in values]


@pytest.mark.parametrize("side", ["left", "right"])
def test_signed_and_unsigned_integers_are_searched_exactly(device, side):
    shared = [0, 2**60, 2**60 + 1, 2**60 + 3, 2**63 - 1]
    signed, unsigned = np.array([-(2**63), -1, *shared]), np.array([*shared, 2**63], np.uint64)
    search = getattr(bisect, f"bisect_{side}")
    for known, sought in ((signed, unsigned), (unsigned, signed)):
        found = ak.searchsorted(ak.Array(known, backend=device), sought, side)
        assert found.to_list() == [search(known.tolist(), x) for x in sought.tolist()]


def test_the_span_of_large_unsigned_integers(device):
    x = ak.Array(np.array([[2**63 + 1, 2**63 + 4]], np.uint64), backend=device)
    assert ak.ptp(x, axis=1, mask_identity=False).to_list() == [3]


def test_integers_that_no_dtype_holds_together_are_refused():
    for make in (lambda: ak.Array([-1, 2**63 + 1]), lambda: ak.from_json(f"[{2**63 + 1}, -1]")):
        with pytest.raises(OverflowError, match="no integer dtype"):
            make()
    assert ak.Array([-1, 2**63 + 1, 0.5]).to_list() == [-1, 2.0**63, 0.5]


LENDERS = {
    "dlpack": ak.from_dlpack,
    "a slice": lambda a: ak.from_dlpack(a)[::-1][::-1],
    "an expression": lambda a: ak.from_dlpack(a) + 0,
    "a field": lambda a: ak.zip({"x": ak.from_dlpack(a)}).x,
    "an item of a loop": lambda a: next(iter(ak.from_dlpack(a.reshape(1, 5)))),
    "awkward": lambda a: ak.from_awkward(awkward.from_numpy(a)),
    "arrow": lambda a: ak.from_arrow(pa.array(a)),
}


@pytest.mark.parametrize("duplicate", [ak.copy, copy.deepcopy, np.copy])
@pytest.mark.parametrize("lender", LENDERS)
def test_a_copy_outlasts_a_write_to_lent_memory(lender, duplicate):
    source = np.arange(5)
    kept = duplicate(LENDERS[lender](source))
    source[:] = -9
    assert kept.to_list() == [0, 1, 2, 3, 4]


def test_a_copy_waits_for_an_upload_of_lent_memory(device):
    source = np.arange(5)
    moved = ak.to_backend(ak.from_dlpack(source), device)
    ak.reset_stats()
    kept = ak.copy(moved)
    assert ak.stats()["caller_waits"] == (device != "cpu")
    source[:] = -9
    assert kept.to_list() == [0, 1, 2, 3, 4]


def test_a_copy_waits_only_if_it_must(device):
    own = ak.Array([1, 2], backend=device)
    kept = ak.copy(ak.from_dlpack(own))
    ak.reset_stats()
    with ak.current_stream(device).hold(), ak.current_stream("cpu").hold():
        copies = [ak.copy(own + 0), ak.copy(kept + 0), ak.copy(ak.from_dlpack(np.array([1, 2])))]
    assert ak.stats()["caller_waits"] == 0
    assert ak.to_list(copies) == [[1, 2]] * 3


def test_a_copy_of_lent_memory_is_made_before_it_returns_and_raises_nothing(device):
    lent = ak.from_dlpack(ak.Array([1, 2], backend=device))
    ak.reset_stats()
    failed = ak.copy(lent[[5]])
    assert ak.stats()["caller_waits"] == 1
    with pytest.raises(IndexError):
        failed.to_list()


def test_a_record_keeps_the_types_of_its_arrays(device):
    fields = {"hits": np.array([1, 2], np.float32), "grid": np.ones((2, 3), np.int8), "n": 1}
    fields |= {"lists": [[1], []], "name": "a", "nothing": None}
    ours, theirs = ak.Record(fields, backend=device), awkward.Record(fields)
    assert (ours.typestr, ours.to_list()) == (str(theirs.type), theirs.to_list())
    inner = ak.Record({"inner": {"x": ak.Array(np.uint8([7]), backend=device)}, "n": 1})
    assert (inner.typestr, inner.device) == ("{inner: {x: 1 * uint8}, n: int64}", device)


def test_a_data_frame_gives_its_rows(device):
    frame = pd.DataFrame({"x": np.float32([1, 2]), "s": ["a", "b"]}, index=[5, 9])
    frame["n"] = pd.array([ODD, None], "Int64")
    rows = [{"x": 1, "s": "a", "n": ODD}, {"x": 2, "s": "b", "n": None}]
    array = ak.Array(frame, backend=device)
    assert (array.to_list(), array.x.typestr) == (rows, "2 * float32")
    assert ak.from_iter(frame).to_list() == ak.from_iter(pa.table(array)).to_list() == rows
    assert ak.Array([frame]).to_list() == [rows]
    with pytest.raises(TypeError, match="names must be strings"):
        ak.Array(pd.DataFrame([[1, 2]]))


@pytest.mark.parametrize("isa", ["baseline", "avx2", "avx512"])
def test_the_maths_functions_are_as_accurate_as_the_manual_says(device, isa):
    if device != "cpu" and isa != "baseline":
        pytest.skip("only a CPU has instruction sets")
    run_script(
        """
        import numpy as np
        unit = np.random.default_rng(1).uniform(0.01, 0.99, 20_000)
        inputs = dict.fromkeys("arcsin arccos arctanh".split(), unit) | {"arccosh": 1 / unit}
        names = "cbrt exp exp2 expm1 log log2 log10 log1p sin cos tan arctan sinh cosh tanh arcsinh"
        inputs |= dict.fromkeys([*names.split(), "power", "hypot", "arctan2"], 20 * unit)
        for name, values in inputs.items():
            for dtype in (np.float32, np.float64):
                function, x = getattr(np, name), values.astype(dtype)
                operands = [x, x[::-1]][: function.nin]
                exact = function(*(x.astype(np.longdouble) for x in operands))
                found = function(*(ak.Array(x, backend=device) for x in operands)).to_numpy()
                assert np.max(abs(found - exact) / np.spacing(abs(found))) <= 4, (name, dtype)
        """,
        device,
        SERRATE_CPU_ISA=isa,
    )
