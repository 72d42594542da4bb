#pragma once

#include <cstdint>
#include <iosfwd>
#include <vector>

/// Draws one bar for each bin of a mass spectrum, and names the resonances in their bins.
void plot_spectrum(std::ostream& out, const std::vector<std::int64_t>& counts,
                   const std::vector<double>& edges);
