"""The peak fit, the Kokkos programs, and the manual's page on fusion and gradients."""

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


def kokkos_program(name, device):
    program = BUILD / "bin" / f"{name}-{'host' if device == 'cpu' else device.partition(':')[0]}"
    if not program.exists() or device.endswith(tuple("123456789")):
        pytest.skip("the example is not built for this device")
    return program


def test_q6_as_a_kernel_agrees_with_a_plain_loop(device, tmp_path):
    program = kokkos_program("q6", device)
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


def simulate_discs(side, steps):
    """The particle example, with all pairs in dense arrays."""
    i = np.arange(side * side)
    box = 1.05 * side
    place = 1.05 * (i % side + 1j * (i // side))
    speed = 2 * np.sin(1.0 * i * i) + 2j * np.cos(3.0 * i * i)
    crowding, contacts, distances, angles = 0, 0, [], []
    for _ in range(steps):
        gaps = place - place[:, None]
        gaps -= box * (np.rint(gaps.real / box) + 1j * np.rint(gaps.imag / box))
        lengths = np.where(i == i[:, None], np.inf, abs(gaps))
        contacts += np.sum(lengths < 1)
        distances.extend(lengths[lengths < 2.5])
        for row, is_bond in zip(gaps, lengths < 1.3, strict=True):
            pairs = itertools.combinations(row[is_bond], 2)
            angles.extend(abs(np.angle(a / b, deg=True)) for a, b in pairs)
        push = np.sum(200 * np.maximum(1 / lengths - 1, 0) * gaps, axis=1)
        speed += 0.01 * (-0.1 * crowding * speed - push)
        place += 0.01 * speed
        crowding = np.sum(lengths < 1.3, axis=1)
    return {
        "contacts": [contacts, contacts],
        "bonds of a disc at the end": [round(crowding.mean(), 4)],
        "distances from 0.5 to 2.5": list(np.histogram(distances, 16, (0.5, 2.5))[0]),
        "bond angles from 0 to 180": list(np.histogram(angles, 19, (-5, 185))[0]),
    }


def test_the_particle_code_agrees_with_numpy(device):
    result = run(kokkos_program("particles", device), "10", "40")
    assert result.returncode == 0, result.stderr
    # Kokkos may print advice first.
    report = result.stdout.partition(" steps on ")[2].splitlines()[1:]
    lines = (line.partition(": ") for line in report)
    found = {name: [float(n) for n in re.findall(r"[\d.]+", rest)] for name, _, rest in lines}
    assert found == simulate_discs(10, 40)


def test_neighbour_lists_that_overflow_their_views_are_an_error(device):
    result = run(kokkos_program("particles", device), "10", "3", "5")
    assert result.returncode == 1
    assert "list 25 runs from 500 to 520, past the end of 500 items" in result.stderr


def test_the_page_on_fusion_and_gradients(device):
    assert failures_in("fusion.md", device=device) == 0
