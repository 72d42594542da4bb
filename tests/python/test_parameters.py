"""Parameters on nodes go where Awkward Array's go."""

import pickle
import re

import awkward
import numpy as np
import pytest

import serrate


def labelled(data):
    """An array of Awkward Array's in which each node says what it is, and how deep it lies."""

    def label(layout, depth, continuation, **_):
        if layout.parameter("__array__") in {"char", "byte"}:
            return layout
        node = continuation()
        kinds = {"L": node.is_list, "O": node.is_option, "R": node.is_record, "N": node.is_numpy}
        return node.with_parameter("is", f"{max(kinds, key=kinds.get)}{depth}")

    return awkward.transform(label, awkward.Array(data))


SAMPLES = {
    "x": labelled([[1.5, 2.5], [4.5], [3.5, 0.5]]),
    "deep": labelled([[[1, 2], [3]], [[4]], [[5], [6, 7]]]),
    "holes": labelled([[1.5, None], None, [3.5, 0.5]]),
    "square": labelled(awkward.to_regular([[1, 2], [3, 4], [5, 6]])),
    "words": labelled([["b", "a"], ["c"], ["e", "d"]]),
    "r": labelled(awkward.Array([[{"a": 1, "b": [2]}] * n for n in (2, 1, 2)], with_name="P")),
    "plain": awkward.Array([[1.5, 2.5], [4.5], [3.5, 0.5]]),
}

EXPRESSIONS = """
    x; deep; holes; square; words; r; deep[0]; square[None][0]; r[0, 0]; x[1:]; x[[2, 0]]
    holes[::-1]; r[[True, False, True]]; x[:, :1]; holes[:, 1:]; square[:, :1]; deep[:, 0]
    x[:, [0, 0]]; square[:, [1, 0]]; x[:, None]; x[plain > 2]; r[plain > 2]; deep[deep > 2]
    x[ak.local_index(plain)]; holes[ak.local_index(plain)]; words[plain > 2]; r.a; r.b; r[["b"]]
    ak.mask(x, plain > 2); ak.mask(holes, [True, True, False]); ak.with_name(r, "Q")
    ak.with_field(r, x, "c"); ak.with_field(r, 1, "a"); ak.with_field(r, r.a, "c")
    ak.without_field(r, "a"); ak.zip({"p": x, "q": x}); ak.zip({"p": x, "q": plain})
    ak.zip({"p": x, "q": holes}, depth_limit=1); ak.zip([x], parameters={"k": [1, 2.0]})
    x + 1; x * x; x + plain; -holes; x - ak.max(x); square + square; x > 2; words == "a"
    x + ak.num(plain); holes + holes; ak.where(x > 2, x, x); ak.where(plain > 2, x, plain)
    ak.concatenate([x, x]); ak.concatenate([x, plain]); ak.concatenate([holes, holes])
    ak.concatenate([holes, x]); ak.concatenate([r, r]); ak.concatenate([words, words])
    ak.concatenate([square, square]); ak.concatenate([deep, deep], axis=1)
    ak.concatenate([deep, deep], axis=2); ak.flatten(deep); ak.flatten(deep, axis=2)
    ak.flatten(x, axis=None); ak.ravel(x); ak.num(deep, axis=2); ak.num(holes); ak.firsts(r)
    ak.local_index(deep); ak.sum(deep, axis=-1); ak.sum(deep, axis=0)
    ak.sort(x); ak.sort(deep); ak.argsort(x); ak.argsort(deep); ak.is_none(holes, axis=1)
    ak.drop_none(holes); ak.drop_none(holes, axis=1); ak.singletons(x)
    ak.to_regular(x[::2]); ak.from_regular(square); ak.to_packed(r[::2]); ak.copy(r)
    ak.values_astype(holes, np.float32); ak.zeros_like(x); ak.nan_to_num(x); ak.nan_to_none(x)
    ak.unflatten(x, [2, 1]); ak.combinations(r, 2); ak.combinations(deep, 2, axis=2)
    ak.combinations(x, 2, parameters={"k": 1}); ak.cartesian([x, r])
    ak.cartesian([x, x], parameters={"k": 1}); ak.broadcast_arrays(x, plain)[0]
    ak.broadcast_arrays(x, plain)[1]; ak.without_parameters(r); ak.without_parameters(words)
    ak.with_parameter(x, "is", None); ak.with_parameter(holes, "k", {"a": [None, True]})
    ak.with_parameter(r[0], "__record__", "Q"); ak.with_parameter(r[0], "__record__", None)
    ak.with_parameter(words[0], "__array__", "string")
"""


def ours(name, device):
    return serrate.to_backend(serrate.from_awkward(SAMPLES[name]), device)


def form_of(array):
    """The type with every parameter, those of strings too."""
    return repr(array.type.content)


@pytest.mark.parametrize("expression", re.split(r"\s*[;\n]\s*", EXPRESSIONS.strip()))
def test_parameters_go_where_they_go_in_awkward(expression, device):
    expected = eval(expression, {"ak": awkward, "np": np, **SAMPLES})
    found = eval(expression, {"ak": serrate, "np": np} | {x: ours(x, device) for x in SAMPLES})
    assert found.to_list() == expected.to_list()
    given = {name: x for name, x in awkward.parameters(expected).items() if x is not None}
    assert serrate.parameters(found) == given
    assert serrate.to_awkward(found).type.is_equal_to(expected.type, all_parameters=True)
    assert str(found.type) == str(expected.type)


def test_padding_and_filling_leave_parameters_on_their_own_nodes(device):
    padded = serrate.pad_none(ours("x", device), 2, clip=True)
    number = 'float64[parameters={"is": "N2"}]'
    assert str(padded.type) == f'3 * [2 * ?{number}, parameters={{"is": "L1"}}]'
    assert str(serrate.fill_none(padded, 0).type) == str(padded.type).replace("?", "")


@pytest.mark.parametrize("name", SAMPLES)
def test_parameters_survive_pickles_buffers_moves_plans_and_iteration(name, device):
    array = ours(name, device)
    same = serrate.plan(lambda x: x[::-1][::-1])
    same(serrate.with_parameter(array, "is", "another"))
    for copy in (
        pickle.loads(pickle.dumps(array)),
        serrate.from_buffers(*serrate.to_buffers(array)),
        serrate.to_backend(array, "cpu"),
        same(array),
        same(array),
    ):
        assert form_of(serrate.to_awkward(copy)) == form_of(SAMPLES[name])
    assert form_of(serrate.to_awkward(next(iter(array)))) == form_of(SAMPLES[name][0])


def test_a_parameter_makes_lists_of_bytes_text(device):
    lists = serrate.with_parameter(serrate.Array(["ab"], backend=device), "__array__", None)
    assert lists.to_list() == [[97, 98]]
    assert serrate.with_parameter(lists, "__array__", "bytestring").to_list() == [b"ab"]


def test_an_index_passes_its_parameters_to_its_content():
    numbers = awkward.contents.NumpyArray(np.arange(3), parameters={"a": 1, "b": 1})
    index = awkward.index.Index64(np.array([2, 0]))
    indexed = awkward.contents.IndexedArray(index, numbers, parameters={"b": 2})
    assert serrate.parameters(serrate.from_awkward(indexed)) == {"a": 1, "b": 2}


def test_parameters_count_in_comparisons_unless_told_not_to(device):
    x, plain = ours("x", device), ours("plain", device)
    assert serrate.array_equal(x, x)
    assert not serrate.array_equal(x, plain)
    assert serrate.array_equal(x, plain, check_parameters=False)


def test_looking_at_parameters_reads_nothing(device):
    records = ours("r", device)
    broken = records[records.b[:, :, 5] > 0]
    assert serrate.parameters(broken) == {}
    assert serrate._core.record_name(broken._handle) == "P"
    assert serrate._core.record_parameters(broken._handle) == '{"__record__": "P", "is": "R2"}'
    assert serrate._core.purelist_parameter(broken._handle, "is") == '"R2"'
    assert serrate._core.purelist_parameter(records._handle, "is") == '"L1"'
    assert serrate._core.purelist_parameter(records._handle, "other") is None
    with pytest.raises(IndexError):
        broken.to_list()


@pytest.mark.parametrize(
    ("data", "name", "value", "error", "message"),
    [
        ([1], "k", {1, 2}, TypeError, "must be JSON"),
        ([1], "k", float("nan"), TypeError, "must be JSON"),
        ([1], 5, 1, TypeError, "name must be a string"),
        ([], "k", 1, TypeError, "unknown type"),
        ([[{"x": 1}]], "__record__", "P", TypeError, "only records can have a name"),
        ([{"x": 1}], "__record__", 5, TypeError, "must be a string, not 5"),
        ([[1.5]], "__array__", "string", TypeError, "must be a list of uint8"),
        ([1], "__array__", "other", NotImplementedError, "of the kind"),
    ],
)
def test_a_parameter_that_does_not_fit_is_refused(data, name, value, error, message):
    with pytest.raises(error, match=message):
        serrate.with_parameter(serrate.Array(data), name, value)
