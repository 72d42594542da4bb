"""The mass spectrum of the muon pairs of opposite charge in Parquet files."""

import argparse
from typing import Any

import numpy as np

import serrate as ak

COLUMNS = [f"Muon.{field}" for field in ("pt", "eta", "phi", "mass", "charge")]
EDGES = np.geomspace(0.5, 200, 241)


def pair_mass(a: Any, b: Any) -> Any:
    """The invariant mass of particles that are much lighter than their momenta."""
    opening = np.sinh((a.eta - b.eta) / 2) ** 2 + np.sin((a.phi - b.phi) / 2) ** 2
    return np.sqrt((a.mass + b.mass) ** 2 + 4 * a.pt * b.pt * opening)


def spectrum(events: Any) -> Any:
    """The counts and the edges of the histogram, on the device of the events."""
    a, b = ak.unzip(ak.combinations(events.Muon, 2))
    return ak.histogram(pair_mass(a, b)[a.charge != b.charge], EDGES)


def describe(counts: Any) -> str:
    """The number of pairs, and the fullest bin among the heavy ones."""
    values = np.asarray(counts)
    peak = np.argmax(values * (EDGES[:-1] > 50))
    return f"{values.sum()} pairs, with a peak at {EDGES[peak]:.0f} to {EDGES[peak + 1]:.0f} GeV"


def plot(histogram: Any, picture: str) -> None:
    """Needs the packages of ``hist[plot]``."""
    import matplotlib.pyplot as plt

    ak.to_hist(histogram, label="mass of the pair, GeV").plot(yerr=False, flow=None)
    plt.gca().set(xscale="log", yscale="log", ylabel="pairs", xlim=EDGES[[0, -1]])
    plt.savefig(picture, bbox_inches="tight")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+")
    parser.add_argument("--plot", metavar="PICTURE", help="such as spectrum.png")
    args = parser.parse_args()
    result = ak.accumulate(spectrum, args.files, columns=COLUMNS, backend="auto")
    print(describe(result[0]))
    if args.plot:
        plot(result, args.plot)
