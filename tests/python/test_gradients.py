"""Every gradient rule against central differences, with empty lists and missing values."""

import copy
import functools
import math
import operator
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import serrate as ak

JAGGED = [[0.31, 0.82, 0.57], [], [0.44], [0.73, 0.18, 0.66, 0.25], []]
MISSING = [[0.31, None, 0.57], [], None, [0.73, 0.18, None, 0.25], [None], [0.44]]
NESTED = [[[0.31, 0.82], [], [0.57]], [], [[0.44, None, 0.73], [0.18]], [[0.66, 0.25]]]
CUBE = np.random.default_rng(0).uniform(0.1, 0.9, (2, 3, 4))


def numbers_in(tree):
    if isinstance(tree, list | dict | tuple):
        items = tree.values() if isinstance(tree, dict) else tree
        return [number for item in items for number in numbers_in(item)]
    return [] if tree is None else [tree]


def shifted(tree, shifts):
    if isinstance(tree, dict):
        return {name: shifted(item, shifts) for name, item in tree.items()}
    if isinstance(tree, list):
        return [shifted(item, shifts) for item in tree]
    return None if tree is None else tree + next(shifts)


def total(y):
    """A sum that gives each number a weight of its own, so that no mix-up can cancel."""
    flat = ak.flatten(y, axis=None) if y.ndim else y[None]
    return ak.sum(flat * np.cos(1.0 + ak.local_index(flat)))


def check(function, data, device, most=40):
    """`data` is a NumPy array or nested lists. At most `most` of its numbers are moved."""

    def load(shifts):
        is_dense = isinstance(data, np.ndarray)
        moved = data + shifts.reshape(data.shape) if is_dense else shifted(data, iter(shifts))
        return ak.Array(moved, backend=device)

    def loss(x):
        return total(function(x))

    count = data.size if isinstance(data, np.ndarray) else len(numbers_in(data))
    x = load(np.zeros(count))
    value, gradient = ak.value_and_grad(loss)(x)
    assert gradient.type == x.type
    assert value.get() == pytest.approx(loss(x).get(), rel=1e-12)
    found = numbers_in(gradient.to_list())
    assert len(found) == count
    for i in np.random.default_rng(1).permutation(count)[:most]:
        shift = 1e-6 * (np.arange(count) == i)
        slope = (loss(load(shift)) - loss(load(-shift))).get() / 2e-6
        assert found[i] == pytest.approx(slope, rel=1e-5, abs=1e-6), i


def gradient_of(function, data, device):
    return ak.value_and_grad(function)(ak.Array(data, backend=device))[1].to_list()


UNARY = """negative positive absolute fabs sign square reciprocal floor ceil trunc rint sqrt cbrt
    exp exp2 expm1 log log2 log10 log1p sin cos tan arcsin arccos arctan sinh cosh tanh arcsinh
    arctanh deg2rad rad2deg conjugate"""
BINARY = """add subtract multiply divide floor_divide remainder fmod power float_power minimum
    maximum fmin fmax hypot copysign arctan2 logaddexp logaddexp2 heaviside"""


@pytest.mark.parametrize("name", UNARY.split())
def test_unary_ufuncs(name, device):
    check(getattr(np, name), MISSING, device)


@pytest.mark.parametrize("name", BINARY.split())
def test_binary_ufuncs(name, device):
    ufunc = getattr(np, name)
    check(lambda x: ufunc(x, 0.9 - 2.1 * x[:, ::-1]), MISSING, device)
    check(lambda x: ufunc(x, 0.4) + ufunc(1.7, x) + ufunc(x, ak.sum(x)), JAGGED, device)


def pair_products(x, n=2, **options):
    return math.prod(
        np.exp(part * k) for k, part in enumerate(ak.unzip(ak.combinations(x, n, **options)), 1)
    )


def assigned(x):
    records = ak.zip({"a": x, "b": x * x})
    records["c"] = records.a / records.b
    chosen = records[ak.fill_none(records.a > 0.3, False)]
    return chosen.c * chosen.b + chosen.a


LIST_FUNCTIONS = {
    "arccosh": lambda x: np.arccosh(x + 1),
    "powers": lambda x: x**2 + x**3 + x**0.5 + x**-1 + x**0 + 2**x + abs(x - 0.5),
    "where": lambda x: ak.where(x > 0.5, x * x, -3 * x),
    "nan_to_num": lambda x: ak.nan_to_num(np.sqrt(x - 0.5)),
    "per list": lambda x: x * ak.sum(x, axis=1),
    "one value": lambda x: x / ak.mean(x) - ak.max(x),
    "tail": lambda x: x[:, 1:],
    "head": lambda x: x[:, :2],
    "steps": lambda x: x[::-2, ::-1],
    "rows": lambda x: x[2:],
    "repeated rows": lambda x: x[[3, 0, 3, 1]],
    "one list": lambda x: x[3],
    "one number": lambda x: x[3, 1] * x[0, 0] * x[3, -1],
    "mask": lambda x: x[x > 0.3],
    "row mask": lambda x: x[ak.num(x) > 1][:, 0],
    "mask to missing": lambda x: ak.mask(x, x > 0.3),
    "nothing kept": lambda x: ak.sum(x[x > 9], axis=1),
    "argmax": lambda x: x[ak.argmax(x, axis=1, keepdims=True)],
    "sort": lambda x: ak.sort(x),
    "argsort": lambda x: x[ak.argsort(x, ascending=False)],
    "top_k": lambda x: ak.top_k(x, 2),
    "firsts": lambda x: np.log(ak.firsts(x)),
    "pad": lambda x: ak.fill_none(np.log(ak.pad_none(x, 3, clip=True)), 2.0),
    "fill with a variable": lambda x: ak.fill_none(ak.firsts(x), ak.sum(x)),
    "drop_none": lambda x: ak.drop_none(x),
    "flatten": lambda x: ak.flatten(x),
    "unflatten": lambda x: ak.sum(ak.unflatten(ak.flatten(x, axis=None), 2), axis=1) ** 2,
    "two joined": lambda x: ak.concatenate([x, x[1:] ** 2]),
    "three joined": lambda x: ak.concatenate([x[x > 0.3], np.sin(x), x[:2]]),
    "two joined inside": lambda x: ak.concatenate([x, x[:, :1] ** 2], axis=1),
    "three joined inside": lambda x: ak.concatenate([x, x[x > 0.5], -x], axis=1),
    "pairs": pair_products,
    "triples": lambda x: pair_products(x, 3, replacement=True),
    "cartesian": lambda x: np.arctan2(*ak.unzip(ak.cartesian([x, x[:, 1:] * 2]))),
    "records": assigned,
    "copy": lambda x: copy.deepcopy(x * x),
    "cumsum": lambda x: ak.cumsum(x),
    "outer cumsum": lambda x: ak.cumsum(x, axis=0),
    "flat cumsum": lambda x: ak.cumsum(x, axis=None),
    "softmax": lambda x: ak.softmax(3 * x),
    "outer softmax": lambda x: ak.softmax(x, axis=0),
    "std": lambda x: ak.std(x[ak.count(x, axis=1) > 1], axis=1),
    "weighted mean": lambda x: ak.mean(x, weight=x * x),
    "weights of a histogram": lambda x: ak.histogram(ak.stop_gradient(x), 3, (0.2, 0.8), x * x)[0],
}


@pytest.mark.parametrize("data", [JAGGED, MISSING], ids=["jagged", "missing"])
@pytest.mark.parametrize("name", LIST_FUNCTIONS)
def test_operations_on_lists(name, data, device):
    check(LIST_FUNCTIONS[name], data, device)


@pytest.mark.parametrize("name", ["sum", "prod", "min", "max", "mean", "ptp", "var", "nansum"])
@pytest.mark.parametrize("axis", [None, 0, 1, -1])
def test_reducers(name, axis, device):
    reducer = getattr(ak, name)
    for data in (MISSING, NESTED, CUBE):
        check(lambda x: ak.nan_to_num(reducer(x, axis=axis, keepdims=True)), data, device, most=12)


REGULAR_FUNCTIONS = {
    "slice": lambda x: x[:, 1:, 1:3],
    "steps": lambda x: x[::-1, ::2, ::-3],
    "positions": lambda x: x[:, 1, :] * x[:, :, 2][:, :1],
    "outer product": lambda x: x[:, :, None, :] * x[:, None, :, :],
    "leading axis": lambda x: x * x[0] + x[1, 2],
    "middle axis": lambda x: x / x[:, :1, :],
    "inner axis": lambda x: x - x[:, :, 3:],
    "fancy": lambda x: x[[1, 1, 0], [2, 2, 0]],
    "filtered": lambda x: (lambda y: y * y[:, :, :1] + y[:, :1])(x[x[:, 0, 0] > 0]),
    "pairs": lambda x: pair_products(x, axis=2),
    "joined": lambda x: ak.concatenate([x, x[:, :, :2] ** 2], axis=2),
}


@pytest.mark.parametrize("name", REGULAR_FUNCTIONS)
def test_operations_on_regular_axes(name, device):
    check(REGULAR_FUNCTIONS[name], CUBE, device)


def random_view(random, shape):
    """A slice of an array of that shape, which may add axes."""
    items = []
    for length in shape:
        start, stop = sorted(random.integers(length + 1, size=2))
        ranges = [slice(None), slice(start, stop + 1), slice(start, None, 2), slice(stop, None, -3)]
        items.append(ranges[random.integers(4)] if length == 0 or random.random() < 0.8 else -1)
        items += [None] * int(random.random() < 0.15)
    return tuple(items)


@pytest.mark.parametrize("seed", range(4))
def test_random_slices_and_broadcasts_give_each_number_the_weights_of_its_copies(seed, device):
    random = np.random.default_rng(seed)
    for _ in range(100):
        shape = random.choice([1, 2, 3, 6, 12], size=3)
        sources = np.arange(shape.prod()).reshape(shape)
        views = []
        while len(views) < 2 and sources.ndim:
            views.append(random_view(random, sources.shape))
            sources = sources[views[-1]]
        stretched = [random.choice([1, 4, 10]) if n == 1 else n for n in (1, *sources.shape)]
        weights = random.integers(9, size=stretched).astype(float)

        def loss(x, views=views, weights=weights):
            return ak.sum(functools.reduce(operator.getitem, views, x) * weights)

        copies = np.broadcast_to(sources, stretched).ravel()
        expected = np.bincount(copies, weights.ravel(), shape.prod()).reshape(shape)
        assert gradient_of(loss, np.zeros(shape), device) == expected.tolist(), (shape, views)


@pytest.mark.parametrize("name", LIST_FUNCTIONS)
def test_a_plan_replays_each_rule_on_lists_of_other_lengths(name, device):
    step = ak.value_and_grad(lambda x: total(LIST_FUNCTIONS[name](x)))
    planned = ak.plan(step)
    other = [[0.9, 0.2], None, [0.6, None, 0.35, 0.7, None], [0.1, 0.8, 0.45], [], [0.55, 0.4]]
    for data in (MISSING, other):
        x = ak.Array(data, backend=device)
        found, expected = ([part.to_list() for part in call(x)] for call in (planned, step))
        assert numbers_in(found) == pytest.approx(numbers_in(expected), rel=1e-12, abs=1e-14)


@pytest.mark.parametrize("rows", [1, 5, 21, 2500])
def test_a_broadcast_along_a_middle_axis_of_any_length(rows, device):
    data = ak.Array(np.random.default_rng(2).uniform(size=(2, rows, 3)), backend=device)
    check(lambda x: np.sin(x[:, None, :] * data), CUBE[:, :, 0], device)


@pytest.mark.parametrize("p", [1, 2])
def test_cdist(p, device):
    points = [[[0.1, 0.9], [0.5, 0.3], None], [], [[0.7, 0.2], [0.4, None], [0.8, 0.6]]]
    check(lambda x: ak.cdist(x, x[:, ::-1] ** 2, p), points, device)
    for width in (1, 3, 11):
        data = np.random.default_rng(3).uniform(size=(2, 10, width))
        check(lambda x: ak.cdist(x, x, p), data, device, most=8)
        check(lambda x: ak.cdist(x[0, :3], x * x, p), data, device, most=8)


def test_ties_and_zeros(device):
    def per_list(reducer):
        return lambda x: ak.sum(reducer(x, axis=1))

    assert gradient_of(per_list(ak.max), [[2.0, 1.0, 2.0], []], device) == [[0.5, 0, 0.5], []]
    assert gradient_of(per_list(ak.min), np.ones((2, 4)), device) == [[0.25] * 4] * 2
    zeros = [[2.0, 0.0, 3.0], [0.0, 0.0, 5.0]]
    assert gradient_of(per_list(ak.prod), zeros, device) == [[0, 6, 0], [0, 0, 0]]
    assert gradient_of(lambda x: ak.sum(abs(x)), [-2.0, 0.0], device) == [-1, 0]
    assert gradient_of(lambda x: ak.max(x[x > 9]), [1.0], device) == [0]


@pytest.mark.parametrize(
    "function",
    [
        lambda x: ak.where(x > 0, np.log(x), 0),
        lambda x: np.log(x)[x > 0],
        lambda x: ak.mask(np.log(x), x > 0),
        lambda x: np.log(x)[2:],
    ],
)
def test_what_is_left_out_has_no_gradient_even_if_its_own_is_infinite(function, device):
    assert gradient_of(lambda x: ak.sum(function(x)), [0.0, -1.0, 4.0], device) == [0, 0, 0.25]


def test_what_is_left_out_has_a_plain_zero_under_any_factor(device):
    kept = ak.Array([True, False, True, False], backend=device)
    x = ak.Array(np.float32([1, 2, 0.5, 3]), backend=device)

    def overflowing(x):
        return ak.sum(functools.reduce(lambda y, _: y * y, range(128), x[kept]))

    for function in (lambda x: -ak.sum(x[kept]) - ak.sum((x * x)[kept]), overflowing):
        left_out = ak.value_and_grad(function)(x)[1].to_numpy()[1::2]
        assert left_out.tobytes() == np.zeros(2, np.float32).tobytes()


def test_an_item_that_one_term_keeps_is_not_left_out_by_another(device):
    first = ak.Array([True, False], backend=device)

    def function(x):
        y = np.sqrt(x)
        return ak.sum(y[first]) + ak.sum(ak.where(x >= 0, y * y, 0))

    slopes = ak.value_and_grad(function)(ak.Array([1.0, 0.0], backend=device))[1].to_list()
    assert slopes[0] == 1.5
    assert math.isnan(slopes[1])


def test_variables_in_dicts_records_and_float32(device):
    x = ak.Array(np.float32([1, 2]), backend=device)
    records = ak.zip({"u": x, "v": x})

    def loss(p, scale):
        both = ak.values_astype(p["a"], "float64") * p["b"] ** 2
        return scale * ak.sum(both + x * p["more"]["r"].v)

    variables = {"a": x, "b": x, "more": {"r": records, "unused": ak.sum(x)}}
    value, gradient = ak.value_and_grad(loss)(variables, scale=2)
    assert value.get() == 28
    assert gradient["a"].type == x.type
    assert gradient["a"].to_list() == [2, 8]
    assert gradient["b"].to_list() == [4, 16]
    assert gradient["more"]["r"].to_list() == [{"u": 0, "v": 2}, {"u": 0, "v": 4}]
    assert gradient["more"]["unused"].get() == 0


def test_nothing_waits(device):
    masses = ak.Array(MISSING, backend=device)
    start = ak.Array([0.5, 0.2], backend=device)

    def likelihood(p):
        density = np.exp(-0.5 * ((masses[masses > 0.2] - p[0]) / p[1]) ** 2) / p[1]
        return -ak.sum(np.log(ak.sum(density, axis=1) + 0.1))

    ak.reset_stats()
    with ak.current_stream(device).hold():
        _, ones = ak.value_and_grad(lambda x: ak.sum(1 - x))(masses)
        value, slopes = ak.value_and_grad(likelihood)(start)
        assert not ak.evaluate(ones, value, slopes).is_ready()
    assert ak.stats()["caller_waits"] == 0
    assert set(numbers_in(ones.to_list())) == {-1}
    check(likelihood, [0.5, 0.2], device)


def test_a_chain_of_any_depth_with_parts_started_on_the_way(device):
    def loss(x):
        for i in range(20_000):
            x = np.sin(x) * 1.0001 if i % 1000 == 0 else x * 1.0001
        return ak.sum(x)

    assert gradient_of(loss, [0.0], device) == [pytest.approx(1.0001**20_000)]


@pytest.mark.parametrize(
    ("name", "function"),
    [
        ("cumprod", ak.cumprod),
        ("cummax", ak.cummax),
        ("values_astype", lambda x: x * ak.values_astype(x, "int64")),
        ("histogram", lambda x: ak.histogram(x, 3, (0, 1))[0] * 1.0),
        ("histogram", lambda x: ak.histogram(x, [0, 0.5, 1], weights=x)[0]),
    ],
)
def test_an_operation_without_a_rule_raises(name, function, device):
    with pytest.raises(NotImplementedError, match=f"{name} has no gradient rule"):
        gradient_of(lambda x: ak.sum(function(x)), JAGGED, device)
    frozen = gradient_of(lambda x: ak.sum(function(ak.stop_gradient(x))), JAGGED, device)
    assert set(numbers_in(frozen)) == {0}


def on_another_stream(x):
    with ak.Stream(x.device):
        return ak.sum(x)


def on_another_thread(x):
    with ThreadPoolExecutor() as pool:
        return pool.submit(ak.sum, x).result()


@pytest.mark.parametrize(
    ("function", "error", "message"),
    [
        (lambda x: ak.sum(x) * float(x[0]), TypeError, "to the host"),
        (lambda x: ak.sum(ak.Array(x.to_list())), TypeError, "to the host"),
        (lambda x: ak.sum(ak.from_numpy(np.asarray(x))), TypeError, "to the host"),
        (lambda x: sum(x), TypeError, "to the host"),
        (on_another_stream, TypeError, "another stream"),
        (on_another_thread, NotImplementedError, "another thread"),
        (lambda x: ak.sum(ak.value_and_grad(ak.prod)(x)[1]), TypeError, "gradients of gradients"),
        (lambda x: x * 2, TypeError, "single real"),
        (lambda x: ak.count(x), TypeError, "single real"),
        (lambda x: 1.0, TypeError, "single lazy real"),
    ],
)
def test_a_gradient_is_never_lost_silently(function, error, message, device):
    with pytest.raises(error, match=message):
        gradient_of(function, [1.0, 2.0], device)
    assert gradient_of(ak.prod, [1.0, 2.0], device) == [2, 1]


def test_conditions_and_printing_may_read(device, capsys):
    def loss(x):
        print(x)
        return ak.sum(x) * len(x[x > 1]) if ak.max(x) > 2 else ak.sum(-x)

    assert gradient_of(loss, [1.5, 3.0], device) == [2, 2]
    assert "1.5" in capsys.readouterr().out


def test_integers_are_no_variables(device):
    with pytest.raises(TypeError, match="reals, not int64"):
        gradient_of(ak.sum, [1, 2], device)


def test_an_error_in_the_data_reaches_the_gradient(device):
    _, gradient = ak.value_and_grad(lambda x: ak.sum(x[:, 0]))(ak.Array(JAGGED, backend=device))
    with pytest.raises(IndexError, match="list 1"):
        gradient.to_list()
