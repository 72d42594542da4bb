#include "analysis.hpp"

#include <cmath>

#include "serrate/serrate.hpp"

using namespace serrate;

namespace {

/// The invariant mass, as a sum of terms that are not negative, which float32 can hold.
Array pair_mass(const Array& a, const Array& b) {
  const Array ma2 = square(a["mass"]);
  const Array mb2 = square(b["mass"]);
  const Array pa = a["pt"] * cosh(a["eta"]);
  const Array pb = b["pt"] * cosh(b["eta"]);
  const Array energies = hypot(pa, a["mass"]) * hypot(pb, b["mass"]);
  const Array excess = (ma2 * square(pb) + mb2 * square(pa) + ma2 * mb2) / (energies + pa * pb);
  const Array opening =
      square(sinh((a["eta"] - b["eta"]) / 2)) + square(sin((a["phi"] - b["phi"]) / 2));
  return sqrt(ma2 + mb2 + 2 * excess + 4 * a["pt"] * b["pt"] * opening);
}

}  // namespace

Array mass_spectrum(const Array& muons, const std::vector<double>& edges) {
  const auto [a, b] = unzip<2>(combinations(muons, 2));
  const Array masses = pair_mass(a, b)[a["charge"] * b["charge"] < 0];
  return histogram(masses, edges).counts;
}

std::vector<double> logarithmic_edges() {
  constexpr int bins = 36;
  constexpr double z_bin = 31.5;
  std::vector<double> edges;
  for (int edge = 0; edge <= bins; ++edge) edges.push_back(std::pow(91.19, edge / z_bin));
  return edges;
}
