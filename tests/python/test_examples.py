"""The peak fit, the user's kernel, and the manual's page on fusion and gradients."""

import itertools
import re

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from pages import failures_in
from processes import BUILD, run


def test_the_peak_fit_finds_the_peak_without_a_wait(device):
    result = run(BUILD / "bin" / "peak_fit", SERRATE_DEVICE=device)
    assert "with 0 waits" in result.stdout, result.stderr
    found = re.search(r"mass (\S+), width (\S+), fraction (\S+)", result.stdout).groups()
    assert [float(number) for number in found] == pytest.approx([91.2, 2.5, 0.6], rel=0.03, abs=0)
    assert float(found[0]) == pytest.approx(91.2, abs=0.1)


def best_trijet(jets):
    def momentum(jet):
        pt, eta, phi = jet["pt"], jet["eta"], jet["phi"]
        energy = np.hypot(pt * np.cosh(eta), jet["mass"])
        return np.array([pt * np.cos(phi), pt * np.sin(phi), pt * np.sinh(eta), energy])

    def distance(three):
        total = sum(map(momentum, three))
        return abs(np.sqrt(total[3] ** 2 - total[:3] @ total[:3]) - 172.5)

    best = min(itertools.combinations(jets, 3), key=distance)
    return np.hypot(*sum(map(momentum, best))[:2]), max(jet["btag"] for jet in best)


def test_q6_as_a_kernel_agrees_with_a_plain_loop(device, tmp_path):
    program = BUILD / "bin" / f"q6-{'host' if device == 'cpu' else device.partition(':')[0]}"
    if not program.exists() or device.endswith(tuple("123456789")):
        pytest.skip("the example is not built for this device")
    random = np.random.default_rng(0)
    ranges = {"pt": (20, 90), "eta": (-2, 2), "phi": (-3, 3), "mass": (3, 9), "btag": (0, 1)}
    events = [
        [
            {name: float(np.float32(random.uniform(*r))) for name, r in ranges.items()}
            for _ in range(n)
        ]
        for n in (3, 5, 0, 2, 19, 4)
    ]
    jets = pa.array(events, pa.list_(pa.struct([(name, pa.float32()) for name in ranges])))
    pq.write_table(pa.table({"Jet": jets}), tmp_path / "jets.parquet")

    result = run(program, "12", tmp_path / "jets.parquet")
    assert result.returncode == 0, result.stderr
    found = re.search(r"8 trijets, mean pt (\S+), mean b-tag (\S+)", result.stdout).groups()
    expected = np.mean([best_trijet(event) for event in events if len(event) >= 3], axis=0)
    assert [float(number) for number in found] == pytest.approx(expected, rel=1e-3)
    assert "index 0 is out of range for a list in row 2" in result.stdout


def test_the_page_on_fusion_and_gradients(device):
    assert failures_in("fusion.md", device=device) == 0
