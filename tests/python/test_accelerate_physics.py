"""vector's and coffea's behaviours on accelerated arrays, and ROOT files."""

import inspect
import pickle
import sys

import awkward
import numpy as np
import pytest
from accelerated import assert_same, fallen_back, is_accelerated, particles, write_nanoaod
from pages import failures_in
from processes import run

import serrate

vector = pytest.importorskip("vector")
hist = pytest.importorskip("hist")
nanoevents = pytest.importorskip("coffea.nanoevents")
pytestmark = pytest.mark.filterwarnings("ignore:Missing cross-reference")


def expressions(text):
    return [x.strip() for x in text.strip().replace("\n", ";").split(";")]


VECTORS = """
    (a + b).mass; a - b; -a; a * 2.5; a * b.pt; abs(a); a.deltaR(b); a.boost_p4(b).rapidity; a == b
    a.to_xyzt(); a.rotateZ(0.5); a.to_Vector3D().cross(b.to_Vector3D()); a.unit(); a.dot(b)
    ak.sum(a, axis=1); ak.count(a, axis=-1); ak.firsts(a) + ak.firsts(b); a + ak.firsts(b); a[0, 0]
"""


def momenta(seed):
    records = particles(np.random.default_rng(seed), [2, 0, 3, 1], charge=np.ones)
    return awkward.with_name(records, "Momentum4D", behavior=vector.backends.awkward.behavior)


@pytest.mark.parametrize("expression", expressions(VECTORS))
def test_four_vectors(expression, device):
    plain = {"a": momenta(1), "b": momenta(2)}
    moved = {name: serrate.accelerate(array, device) for name, array in plain.items()}
    serrate.reset_stats()
    assert_same(*(eval(expression, {"ak": awkward, **arrays}) for arrays in (moved, plain)))
    assert fallen_back() == []


def test_the_mass_of_a_sum_is_one_launch(device):
    a = serrate.accelerate(awkward.flatten(momenta(1)), device)
    b = serrate.accelerate(awkward.flatten(momenta(2)), device)
    serrate.evaluate(a, b).wait()
    serrate.reset_stats()
    mass = (a + b).mass
    assert serrate.stats()["launches"] == serrate.stats()["caller_waits"] == 0
    serrate.evaluate(mass).wait()
    assert serrate.stats()["launches"] == 1


def test_a_late_error_in_a_behaviour_names_the_users_line(device):
    # Both differences fail. The one that is not raised must not reach another test's stream.
    with serrate.Stream(device):
        a = serrate.accelerate(momenta(1), device)
        line = inspect.currentframe().f_lineno + 1
        distance = a.deltaR(a[::-1])
        with pytest.raises(ValueError, match="broadcast") as raised:
            distance.to_list()
    assert raised.value.called_at == (__file__, line)


def open_events(path, log=None):
    options = {"mode": "virtual", "metadata": {"dataset": "test"}, "access_log": log}
    return nanoevents.NanoEventsFactory.from_root({str(path): "Events"}, **options).events()


@pytest.fixture(scope="module")
def nanoaod(tmp_path_factory):
    path = tmp_path_factory.mktemp("root") / "events.root"
    write_nanoaod(path)
    return path


EVENTS = """
    e.Muon.pt; e[e.MET.pt > 30].Jet.eta; e.Muon.matched_jet.pt; e.Muon.nearest(e.Jet).btag
    e.Jet.metric_table(e.Muon); (e.Muon[:, :1] + e.Muon[:, -1:]).charge; e.metadata["dataset"]
    e.Jet.sum().energy; (e.Jet * 1.1).pt; e.MET.delta_phi(e.Jet)
    e[ak.num(e.Muon) > 1].Muon[:, 1].matched_jet.eta; e[3].MET.pt; str(e.Muon.type)
"""


@pytest.mark.parametrize("expression", expressions(EVENTS))
def test_nanoevents(expression, nanoaod, device):
    theirs, ours = [], []
    plain, moved = (
        open_events(nanoaod, theirs),
        serrate.accelerate(open_events(nanoaod, ours), device),
    )
    assert ours == []
    serrate.reset_stats()
    assert_same(*(eval(expression, {"ak": awkward, "e": events}) for events in (moved, plain)))
    assert fallen_back() == []
    assert {x.branch for x in ours} <= {x.branch for x in theirs} | {"nMuon"}


def test_coffeas_reducer_overload(nanoaod, device):
    plain = open_events(nanoaod).Muon
    serrate.reset_stats()
    assert_same(awkward.sum(serrate.accelerate(plain, device), axis=1), awkward.sum(plain, axis=1))
    assert fallen_back() == []


def test_a_cross_reference_sees_a_new_field(nanoaod, device):
    def analyse(events):
        events["Jet", "twice"] = events.Jet.pt * 2
        return events.Muon.matched_jet.twice

    assert_same(
        analyse(serrate.accelerate(open_events(nanoaod), device)), analyse(open_events(nanoaod))
    )


def test_selections_and_weights(nanoaod, device):
    from coffea.analysis_tools import PackedSelection, Weights

    def analyse(events):
        cuts, weights = PackedSelection(), Weights(len(events))
        cuts.add("hard", awkward.firsts(events.Jet.pt) > 20)
        weights.add("met", events.MET.pt / 30, events.MET.pt / 20, events.MET.pt / 40)
        return weights.weight("metUp")[cuts.all("hard")].tolist()

    serrate.reset_stats()
    assert_same(
        analyse(serrate.accelerate(open_events(nanoaod), device)), analyse(open_events(nanoaod))
    )
    assert fallen_back() == []


@pytest.mark.parametrize("kind", ["TTree", "RNTuple"])
def test_root_files_in_chunks(kind, tmp_path, device):
    files = [write_nanoaod(tmp_path / f"{n}.root", 50, kind, n) for n in range(2)]
    whole = awkward.concatenate(files)
    options = {"step_size": 20, "backend": device}
    chunks = list(serrate.iterate(tmp_path / "*.root", report=True, **options))
    assert [place[1:] for _, place in chunks] == [(0, 20), (20, 40), (40, 50)] * 2
    assert all(is_accelerated(chunk) for chunk, _ in chunks)
    assert [x for chunk, _ in chunks for x in chunk.Jet_pt.to_list()] == whole.Jet_pt.to_list()

    def analyse(events):
        spectrum = hist.Hist.new.Reg(5, 0, 100).StrCat([], growth=True).Weight()
        spectrum = serrate.accelerate(spectrum, device)
        name = events.metadata["filename"][-6]
        spectrum.fill_flattened(events.Jet.pt, name, weight=events.MET.pt)
        return {"pt": spectrum, "jets": serrate.sum(awkward.num(events.Jet))}

    totals = serrate.accumulate(analyse, tmp_path, schema=nanoevents.NanoAODSchema, **options)
    expected = hist.Hist.new.Reg(5, 0, 100).StrCat([], growth=True).Weight()
    for number, events in enumerate(files):
        expected.fill_flattened(events.Jet_pt, str(number), weight=events.MET_pt)
    assert list(totals["pt"].axes[1]) == ["0", "1"]
    np.testing.assert_allclose(totals["pt"].variances(True), expected.variances(True))
    assert totals["jets"].get() == awkward.count(whole.Jet_pt)


def test_root_files_that_are_empty_or_wrong(tmp_path, nanoaod):
    import uproot

    with uproot.recreate(tmp_path / "empty.root") as file:
        file.mktree("one", {"x": np.float64})
        file.mktree("two", {"x": np.float64})
    total = serrate.accumulate(lambda e: serrate.sum(e.x), f"{tmp_path}/empty.root:two")
    assert total.get() == 0
    assert next(serrate.iterate({nanoaod: "Events"}, columns="MET_*")).fields == [
        "MET_pt",
        "MET_phi",
    ]
    with pytest.raises(ValueError, match="choose one with tree="):
        serrate.iterate(tmp_path / "empty.root")
    with pytest.raises(ValueError, match="no TTree or RNTuple 'Jets'"):
        serrate.iterate(nanoaod, tree="Jets")
    with pytest.raises(FileNotFoundError, match="absent"):
        serrate.iterate(tmp_path / "absent.root")


PROCESSOR = """
import pickle, sys
import awkward, hist, serrate
from coffea import nanoevents, processor

class Spectrum(processor.ProcessorABC):
    def __init__(self, device):
        self.fast = (lambda value: serrate.accelerate(value, device)) if device else (lambda x: x)

    def process(self, events):
        events = self.fast(events)
        pairs = awkward.combinations(events.Muon, 2, fields=["a", "b"])
        mass = self.fast(hist.Hist.new.Reg(4, 0, 200).StrCat([], growth=True).Double())
        mass.fill(awkward.flatten((pairs.a + pairs.b).mass), events.metadata["dataset"])
        return {"mass": mass, "muons": awkward.sum(awkward.num(events.Muon))}

    def postprocess(self, totals):
        return totals

def totals(executor, device):
    runner = processor.Runner(executor, schema=nanoevents.NanoAODSchema, chunksize=30)
    found = runner({"test": [path]}, treename="Events", processor_instance=Spectrum(device))
    return found["mass"].values().tolist(), int(found["muons"])

if __name__ == "__main__":
    path, device = sys.argv[1:]
    from distributed import Client
    results = [totals(processor.IterativeExecutor(status=False), name) for name in (None, device)]
    results.append(totals(processor.FuturesExecutor(workers=1, status=False), device))
    options = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 2}
    with Client(n_workers=1, **options) as client:
        results.append(totals(processor.DaskExecutor(client=client, status=False), device))
    with open(path + ".results", "wb") as file:
        pickle.dump(results, file)
"""


def test_a_processor_under_coffeas_executors(nanoaod, tmp_path, device):
    pytest.importorskip("distributed")
    (tmp_path / "processor.py").write_text(PROCESSOR)
    result = run(sys.executable, tmp_path / "processor.py", nanoaod, device)
    assert result.returncode == 0, result.stderr
    expected, *found = pickle.loads(nanoaod.with_suffix(".root.results").read_bytes())
    assert np.sum(expected[0]) > 0
    assert found == [expected] * 3


def test_the_page_of_the_manual(device):
    assert failures_in("accelerate.md", device=device) == 0
