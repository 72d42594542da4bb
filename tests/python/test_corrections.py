"""Lookups, and corrections that agree with correctionlib."""

import inspect
import json
import pickle

import awkward
import numpy as np
import pytest
from accelerated import assert_same, fallen_back, is_accelerated

import serrate

correctionlib = pytest.importorskip("correctionlib")

INPUTS = {"key": "string", "x": "real", "y": "real", "n": "int"}
EDGES = [*np.linspace(-1, 1, 21).tolist(), 1 / 3, 2.5]
EXPRESSIONS = [
    "[0]*x+[1]",
    "max([0],min(x,y))/[1]",
    "(x>[0])*log(abs(y))+(x<=[0])*(y!=0)*pow(y,2)-pow(x,[1])",
    "atan2(x,[1])*exp(-[0])+tanh(y)+1.5",
]


def correction_set(nodes, compounds=(), formulas=()):
    variables = [{"name": name, "type": kind} for name, kind in INPUTS.items()]
    shared = {"inputs": variables, "output": {"name": "out", "type": "real"}}
    corrections = [
        {"name": f"c{i}", "version": 1, "generic_formulas": formulas, "data": node, **shared}
        for i, node in enumerate(nodes)
    ]
    stacks = [{**compound, **shared} for compound in compounds]
    whole = {"schema_version": 2, "corrections": corrections, "compound_corrections": stacks}
    return correctionlib.CorrectionSet.from_string(json.dumps(whole))


def formula(expression, parameters=()):
    node = {"nodetype": "formula", "parser": "TFormula", "variables": ["x", "y"]}
    return {**node, "expression": expression, "parameters": list(parameters)}


def random_node(rng, depth, is_finite):
    """Equal bins and wrapping need `is_finite`, since correctionlib has no rule for NaN there."""

    def child():
        return random_node(rng, depth - 1, is_finite)

    def bins():
        if is_finite and rng.integers(3) == 0:
            return {"n": (count := int(rng.integers(1, 5))), "low": -0.7, "high": 0.9}, count
        edges = sorted(rng.choice(EDGES, rng.integers(2, 5), replace=False).tolist())
        edges = edges if is_finite or rng.integers(3) else ["-inf", *edges, "inf"]
        return edges, len(edges) - 1

    kind = rng.integers(3) if depth == 0 else rng.integers(2, 8)
    parameters = rng.normal(size=2).round(3).tolist()
    if kind == 0:
        return parameters[0]
    if kind == 1:
        return formula(str(rng.choice(EXPRESSIONS)), parameters)
    if kind == 2:
        return {"nodetype": "formularef", "index": 0, "parameters": parameters}
    if kind == 3:
        name, keys = [("key", ["a", "b"]), ("n", [-1, 2, 3])][rng.integers(2)]
        content = [{"key": key, "value": child()} for key in keys]
        return {"nodetype": "category", "input": name, "content": content, "default": child()}
    if kind == 4:
        name = str(rng.choice(["x", "n"]))
        halves = {"nodetype": "binning", "input": "y", "edges": [-1.0, 0.0, 1.0], "flow": "clamp"}
        rule = halves | {"content": (rng.integers(-5, 6, 2) / 2).tolist()}
        return {"nodetype": "transform", "input": name, "rule": rule, "content": child()}
    flow = ["clamp", child(), "wrap"][rng.integers(3 if is_finite else 2)]
    if kind == 5:
        (first, rows), (second, columns) = bins(), bins()
        node = {"nodetype": "multibinning", "inputs": ["y", "x"], "edges": [first, second]}
        return node | {"content": [child() for _ in range(rows * columns)], "flow": flow}
    edges, count = bins()
    node = {"nodetype": "binning", "input": str(rng.choice(["x", "y", "n"])), "edges": edges}
    return node | {"content": [child() for _ in range(count)], "flow": flow}


@pytest.mark.parametrize("seed", range(80))
def test_random_corrections(seed, device):
    rng, is_finite = np.random.default_rng(seed), seed % 2 == 0
    nodes = [random_node(rng, 1 + seed % 3, is_finite) for _ in range(2)]
    operations = {"input_op": "*", "output_op": ["+", "*", "/", "last"][seed // 2 % 4]}
    updated = [] if is_finite else ["x"]
    compound = {"name": "both", "stack": ["c0", "c1"], "inputs_update": updated, **operations}
    plain = correction_set(nodes, [compound], [formula("[1]*y-[0]")])
    fast = serrate.accelerate(plain, device)

    pool = [*EDGES, *rng.normal(size=10)]
    if not is_finite:
        pool += [*np.nextafter(EDGES, 9), *np.nextafter(EDGES, -9), np.nan, np.inf, -np.inf]
    counts = rng.poisson(3, 100)
    x = awkward.unflatten(rng.choice(pool, counts.sum()), counts)
    values = x.mask[x != 2.5], awkward.Array(rng.choice(pool, 100)), rng.integers(-2, 5, 100)
    serrate.reset_stats()
    for key in ("a", "z"):
        for theirs, ours in (
            (plain["c0"], fast["c0"]),
            (plain.compound["both"], fast.compound["both"]),
        ):
            found, expected = ours.evaluate(key, *values), theirs.evaluate(key, *values)
            assert is_accelerated(found)
            assert found.type == expected.type
            flat = [
                awkward.to_numpy(awkward.flatten(result, axis=None)) for result in (found, expected)
            ]
            np.testing.assert_allclose(*flat, rtol=1e-9, atol=1e-12)
    assert fallen_back() == []


def test_logical_operators(device):
    plain = correction_set([formula("(x>0&&y)+2*(x>1||y==0)")])["c0"]
    values = "", awkward.Array([[0.0, 1.0], [2.0, np.nan]]), awkward.Array([3.0, 0.0]), 0
    assert_same(serrate.accelerate(plain, device).evaluate(*values), plain.evaluate(*values))


STRICT = {"nodetype": "binning", "input": "x", "edges": [0.0, 1.0, 2.0], "content": [5.0, 6.0]}


def test_a_value_outside_is_an_error_only_where_it_is_reached(device):
    content = [{"key": 1, "value": STRICT | {"flow": "error"}}, {"key": 2, "value": 9.0}]
    node = {"nodetype": "category", "input": "n", "content": content}
    fast = serrate.accelerate(correction_set([node])["c0"], device)
    x = awkward.Array([[0.5, None], [7.25]])
    assert fast.evaluate("", x, 0.0, np.array([1, 2])).to_list() == [[5, None], [9]]
    line = inspect.currentframe().f_lineno + 1
    outside, unknown = fast.evaluate("", x, 0.0, 1), fast.evaluate("", x, 0.0, 3)
    with pytest.raises(RuntimeError, match=r"x is 7\.25") as raised:
        outside.to_list()
    assert raised.value.called_at == (__file__, line)
    with pytest.raises(IndexError, match="n is 3"):
        unknown.to_list()


def test_the_arguments_are_those_of_correctionlib(device):
    node = {"nodetype": "category", "input": "key", "content": [{"key": "a", "value": 2.0}]}
    plain = correction_set([node])["c0"]
    fast, x = pickle.loads(pickle.dumps(serrate.accelerate(plain, device))), awkward.Array([[1.0]])
    assert isinstance(fast, type(plain))
    assert [variable.name for variable in fast.inputs] == list(INPUTS)
    assert fast.evaluate("a", 1.0, 1.0, 1) == 2
    assert fast.evaluate("a", np.ones(2), 1.0, 1).tolist() == [2, 2]
    assert fast.evaluate("a", serrate.Array([[1.0]], backend=device), 1.0, 1).to_list() == [[2]]
    for arguments, error in (
        (("b", x, 1.0, 1), IndexError),
        (("a", x), ValueError),
        ((1, x, 1.0, 1), RuntimeError),
        (("a", x, 1.0, 1.5), RuntimeError),
    ):
        for correction in (plain, fast):
            with pytest.raises(error):
                correction.evaluate(*arguments)


def test_a_node_that_serrate_lacks_falls_back_alone(device):
    noise = {"nodetype": "hashprng", "inputs": ["x", "n"], "distribution": "stdflat"}
    compound = {"name": "all", "stack": ["c0", "c1", "c2"], "inputs_update": []}
    compound |= {"input_op": "*", "output_op": "+"}
    plain = correction_set([noise, formula("erf(x)"), formula("2*y")], [compound]).compound["all"]
    values = (
        "",
        awkward.Array([[0.5, None, 1.5], None, [], [2.5]]),
        1.0,
        awkward.Array([1, 2, 3, 4]),
    )
    serrate.reset_stats()
    assert_same(serrate.accelerate(plain, device).evaluate(*values), plain.evaluate(*values))
    assert fallen_back() == ["c0", "c1"]


@pytest.mark.parametrize(
    ("outside", "expected"),
    [
        ("clamp", [[1, 1, 2], None, [2, 2]]),
        ("wrap", [[2, 1, 2], None, [1, 2]]),
        ("otherwise", [[-1, 1, 2], None, [-1, -1]]),
    ],
)
@pytest.mark.parametrize("bins", [[0, 1, 2], (2, 0, 2)])
def test_the_rules_of_a_lookup(outside, expected, bins, device):
    lookup = serrate.Lookup([1.0, 2.0], [bins], outside=outside, otherwise=-1, backend=device)
    assert (
        lookup(serrate.Array([[-0.5, 0, 1], None, [2, 3.5]], backend=device)).to_list() == expected
    )


def test_a_lookup_of_several_axes(device):
    table = np.arange(8).reshape(2, 4)
    options = {"outside": ["error", "flow"], "names": ["row", "pt"], "backend": device}
    lookup = serrate.Lookup(table, [2, [0, 1, 2]], **options)
    assert lookup([1, 0], [[-1, 0.5, np.nan], [1.5]]).to_list() == [[4, 5, 7], [2]]
    with pytest.raises(IndexError, match="row is 2"):
        lookup([2], [0.5]).to_list()
    with pytest.raises(ValueError, match="does not fit the bins"):
        serrate.Lookup(table, [4, 2])
    with pytest.raises(TypeError, match="takes 2 inputs"):
        lookup([1])
