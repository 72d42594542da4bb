"""A planned function does what it does without the plan, whatever else it reads or writes."""

import array
import contextvars
import dataclasses
import functools
import logging
import operator
import os
import sys
import threading
import types
import typing
import weakref

import numpy as np
import pytest

import serrate as ak

CUT = 1
settings = types.ModuleType("settings")


@pytest.fixture
def x(device):
    return ak.Array([1, 2, 3], backend=device)


def above_global(x):
    return x[x > CUT]


class Selected:
    def __init__(self, x):
        self.items = x[x > CUT]


class Selection:
    default = 1

    def __init__(self):
        self.cut, self.history = 1, []

    @property
    def threshold(self):
        return self.cut

    def __call__(self, x):
        return x[x > self.threshold]


class Slotted:
    __slots__ = ("cut",)


def test_a_method_sees_its_object_change(x):
    class Analysis(Selection):
        @ak.plan
        def select(self, x):
            captures.append(self.cut)
            return x[x > self.cut]

    analysis, captures = Analysis(), []
    assert analysis.select(x).to_list() == [2, 3]
    analysis.cut = 2
    for _ in range(2):
        assert analysis.select(x).to_list() == [3]
        analysis.history.append("an attribute that the method does not read")
        analysis.cut = int("2")
    assert captures == [1, 2]


def cases(patch):
    """Functions that keep what is above a cut of 1, each with what raises that cut to 2."""
    cut, module = 1, sys.modules[__name__]

    def raise_cut():
        nonlocal cut
        cut = 2

    selection, slotted, nested, table = Selection(), Slotted(), {"cuts": [1]}, np.ones(3)
    options, columns = types.SimpleNamespace(jets=selection), ak.Array({"cut": [1, 1, 1]})
    slotted.cut = settings.cut = 1
    inner = ak.plan(lambda x: x[x > cut])
    change = functools.partial(setattr, selection, "cut", 2)
    weak, proxy, cut_of = (
        weakref.ref(selection),
        weakref.proxy(selection),
        operator.attrgetter("cut"),
    )
    view = nested.values()
    return {
        "constructor": (lambda x: Selected(x).items, lambda: patch.setattr(module, "CUT", 2)),
        "later attribute": (
            lambda x: x[x > getattr(selection, "later", 1)],
            lambda: setattr(selection, "later", 2),
        ),
        "getattr of a module": (
            lambda x: x[x > getattr(settings, "tuc"[::-1])],
            lambda: setattr(settings, "cut", 2),
        ),
        "weak reference": (lambda x: x[x > weak().cut], change),
        "proxy": (lambda x: x[x > proxy.cut], change),
        "attrgetter": (lambda x: x[x > cut_of(selection)], change),
        "view": (lambda x: x[x > next(iter(view))[0]], lambda: nested.update(cuts=[2])),
        "closure": (lambda x: x[x > cut], raise_cut),
        "inner plan": (lambda x: inner(x), raise_cut),
        "global": (lambda x: above_global(x), lambda: patch.setattr(module, "CUT", 2)),
        "module": (lambda x: x[x > settings.cut], lambda: setattr(settings, "cut", 2)),
        "class": (
            lambda x: x[x > selection.default],
            lambda: patch.setattr(Selection, "default", 2),
        ),
        "hidden class": (
            lambda x: x[x > selection.default],
            lambda: setattr(selection, "default", 2),
        ),
        "callable": (selection, change),
        "bound method": (selection.__call__, change),
        "partial": (functools.partial(Selection.__call__, selection), change),
        "default": (lambda x, s=selection: s(x), change),
        "namespace": (lambda x: options.jets(x), change),
        "getattr": (lambda x: x[x > getattr(selection, "tuc"[::-1])], change),
        "slot": (lambda x: x[x > slotted.cut], lambda: setattr(slotted, "cut", 2)),
        "container": (lambda x: x[x > nested["cuts"][-1]], lambda: nested["cuts"].append(2)),
        "NumPy array": (lambda x: x[x > table], lambda: table.fill(2)),
        "field": (
            lambda x: x[x > ak.to_backend(columns.cut, x.device)],
            lambda: columns.__setitem__("cut", 2),
        ),
    }


@pytest.mark.parametrize("name", cases(None))
def test_a_change_to_what_the_function_reads_is_seen(x, monkeypatch, name):
    function, change = cases(monkeypatch)[name]
    planned = ak.plan(function)
    assert planned(x).to_list() == planned(x).to_list() == [2, 3]
    change()
    assert planned(x).to_list() == [3]


def test_what_the_function_itself_writes_causes_no_new_capture(x):
    captures, log = [], logging.getLogger("analysis")

    @ak.plan
    def scale(x, factor):
        captures.append(factor)
        log.debug("capturing")
        return x * factor

    assert [scale(x, factor).to_list()[0] for factor in (2, 3, 2, 3)] == [2, 3, 2, 3]
    assert captures == [2, 3]


def test_a_global_that_is_only_named_like_a_field_causes_no_new_capture(x, monkeypatch):
    captures = []
    planned = ak.plan(lambda events: captures.append(0) or events.CUT)
    for cut in (2, 3):
        monkeypatch.setattr(sys.modules[__name__], "CUT", cut)
        assert planned(ak.zip({"CUT": x})).to_list() == [1, 2, 3]
    assert captures == [0]


@dataclasses.dataclass(frozen=True)
class Factor:
    value: float


def test_equal_arguments_of_different_types_have_their_own_captures(x):
    by_field = ak.plan(lambda x, factor: x * factor.value)
    by_key = ak.plan(lambda x, factors: x * next(iter(factors)))
    for one, expected in ((1, "3 * int64"), (1.0, "3 * float64")):
        assert str(by_field(x, Factor(one)).type) == str(by_key(x, {one: 0}).type) == expected


def test_an_object_that_hides_its_attributes_is_passed_over(x):
    item = typing.TypeVar("item")
    assert ak.plan(lambda x: typing.cast(item, x + 1))(x).to_list() == [2, 3, 4]


def test_a_module_that_the_function_imports_is_seen(x, monkeypatch):
    @ak.plan
    def select(x):
        from analysis_settings import cut

        return x[x > cut]

    monkeypatch.setitem(sys.modules, "analysis_settings", settings)
    for settings.cut in (1, 2):
        assert select(x).to_list() == [1, 2, 3][settings.cut :]


def test_a_replay_sets_and_deletes_the_fields_of_its_argument(device):
    @ak.plan
    def calibrate(events):
        events["pt"] = events.raw * 2
        del events["raw"]
        return ak.sum(events.pt)

    for raw in (1, 5):
        events = ak.Array([{"raw": raw, "n": 0}], backend=device)
        assert calibrate(events) == 2 * raw
        assert events.to_list() == [{"n": 0, "pt": 2 * raw}]


def test_changes_that_a_replay_cannot_repeat_are_refused(x):
    with pytest.raises(TypeError, match="change to a dict or list"):
        ak.plan(lambda x, out: out.update(total=ak.sum(x)))(x, {})
    with pytest.raises(TypeError, match="change to a dict or list"):
        ak.plan(lambda columns: columns.reverse())([x, x + 1])
    events = ak.zip({"x": x})

    def set_first(a, b):
        a["x"] = 0
        return b.x

    with pytest.raises(TypeError, match="passed once"):
        ak.plan(set_first)(events, events)


def test_each_replay_has_its_own_results(x):
    shared = np.zeros(1)
    planned = ak.plan(lambda x: (x, np.zeros(2), {"seen": set()}, Selection(), shared))
    for _ in range(3):
        _, zeros, nest, selection, same = planned(x)
        assert (zeros.tolist(), nest, selection.cut) == ([0, 0], {"seen": set()}, 1)
        assert same is shared
        zeros += 1
        nest["seen"].add(1)
        selection.cut = 2


def test_arrays_inside_a_returned_object_are_refused(x):
    @dataclasses.dataclass
    class Result:
        total: object

    for function in (lambda x: Result(ak.sum(x)), lambda x: lambda: x):
        with pytest.raises(TypeError, match="would not renew the arrays"):
            ak.plan(function)(x)


def test_a_change_to_an_outside_histogram_or_array_is_refused(x, device):
    awkward, hist = pytest.importorskip("awkward"), pytest.importorskip("hist")
    ours = ak.Hist(ak.HistAxis.regular(1, 0, 9), backend=device)
    theirs = ak.accelerate(hist.Hist.new.Reg(1, 0, 9).Double(), device)
    events = ak.zip({"a": x, "b": x})
    fast = ak.accelerate(awkward.Array({"a": [1, 2, 3], "b": [1, 2, 3]}), device)
    inner = ak.plan(lambda records: records.__setitem__("c", records.a))
    for effect in (
        lambda x: ours.fill(x),
        lambda x: ours.__iadd__(ours),
        lambda x: theirs.fill(x),
        lambda x: theirs.reset(),
        lambda x: events.__setitem__("c", x),
        lambda x: events.__delitem__("b"),
        lambda x: fast.__setitem__("c", x),
        lambda x: inner(events),
    ):
        with pytest.raises(TypeError, match="from outside the planned function"):
            ak.plan(effect)(x)
    assert events.fields == fast.fields == ["a", "b"]
    assert ours.fill(x).values().tolist() == theirs.fill(x).values().tolist() == [3]


def test_a_function_may_set_the_fields_of_its_own_arrays(x):
    @ak.plan
    def doubled(x):
        records = ak.zip({"a": x})
        records["b"] = x * 2
        return records.b

    assert [doubled(y).to_list() for y in (x, x + 1)] == [[2, 4, 6], [4, 6, 8]]


def test_settings_in_the_standard_librarys_holders_are_seen(x, monkeypatch):
    local, numbers, boxes = threading.local(), array.array("q", [1]), np.array([{"cut": 1}])
    variable = contextvars.ContextVar("cut", default=1)
    local.cut = 1
    monkeypatch.setenv("CUT", "1")
    for function, change in (
        (lambda x: x * local.cut, lambda: setattr(local, "cut", 2)),
        (lambda x: x * numbers[0], lambda: numbers.__setitem__(0, 2)),
        (lambda x: x * boxes[0]["cut"], lambda: boxes[0].update(cut=2)),
        (lambda x: x * variable.get(), lambda: variable.set(2)),
        (lambda x: x * int(os.getenv("CUT")), lambda: monkeypatch.setenv("CUT", "2")),
        (lambda x: x * globals()["CUT"], lambda: monkeypatch.setitem(globals(), "CUT", 2)),
    ):
        planned = ak.plan(function)
        assert planned(x).to_list() == [1, 2, 3]
        change()
        assert planned(x).to_list() == [2, 4, 6]
