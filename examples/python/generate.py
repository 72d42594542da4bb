"""Writes simulated events to a Parquet file, with muon pairs from three resonances."""

import argparse
from typing import Any

import numpy as np

import serrate as ak

MUON_MASS = 0.10566


def generate(count: int, seed: int = 0) -> Any:
    """Events with missing momentum, a pair of opposite charges in most, and some stray muons."""
    random = np.random.default_rng(seed)
    peaks = random.choice([3.097, 9.46, 91.19, np.nan], count, p=[0.15, 0.06, 0.24, 0.55])
    background = 0.5 + random.exponential(12, count)
    mass = np.where(np.isnan(peaks), background, peaks * random.normal(1, 0.025, count))

    counts = 2 * (random.random(count) < 0.8) + random.poisson(0.3, count)
    total = counts.sum()
    pt, eta = random.uniform(3, 20, total), random.uniform(-1.2, 1.2, total)
    phi, charge = random.uniform(-np.pi, np.pi, total), random.choice([-1, 1], total)

    # The first two muons get one pt, at which their opening gives the mass.
    first = (np.cumsum(counts) - counts)[counts >= 2]
    second = first + 1
    opening = np.cosh(eta[first] - eta[second]) - np.cos(phi[first] - phi[second])
    pt[first] = pt[second] = np.sqrt((mass[counts >= 2] ** 2 - 4 * MUON_MASS**2) / (2 * opening))
    charge[second] = -charge[first]

    reals = {"pt": pt, "eta": eta, "phi": phi, "mass": np.full(total, MUON_MASS)}
    muons = {name: values.astype("float32") for name, values in reals.items()}
    return ak.Array(
        {
            "MET": ak.zip({"pt": random.exponential(25, count).astype("float32")}),
            "Muon": ak.unflatten(ak.zip(muons | {"charge": charge.astype("int32")}), counts),
        }
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file")
    parser.add_argument("--events", type=int, default=1_000_000)
    args = parser.parse_args()
    ak.to_parquet(generate(args.events), args.file, row_group_size=max(args.events // 10, 1))
