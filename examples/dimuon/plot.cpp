#include "plot.hpp"

#include <algorithm>
#include <array>
#include <iomanip>
#include <ostream>
#include <string>
#include <utility>

void plot_spectrum(std::ostream& out, const std::vector<std::int64_t>& counts,
                   const std::vector<double>& edges) {
  constexpr std::int64_t longest_bar = 48;
  constexpr std::array resonances{std::pair(3.097, "J/psi"), std::pair(9.46, "Upsilon"),
                                  std::pair(91.19, "Z")};
  const std::int64_t most = std::max<std::int64_t>(std::ranges::max(counts), 1);

  out << "   mass in GeV    pairs\n" << std::fixed << std::setprecision(1);
  for (std::size_t bin = 0; bin < counts.size(); ++bin) {
    const auto bar = static_cast<std::size_t>((counts[bin] * longest_bar + most - 1) / most);
    out << std::setw(6) << edges[bin] << " -" << std::setw(6) << edges[bin + 1] << std::setw(9)
        << counts[bin] << " |" << std::string(bar, '#');
    for (const auto& [mass, name] : resonances) {
      if (edges[bin] <= mass && mass < edges[bin + 1]) out << " <- " << name;
    }
    out << '\n';
  }
}
