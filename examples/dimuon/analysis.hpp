#pragma once

#include <vector>

#include "serrate/array.hpp"

/// The counts of the masses of the pairs with opposite charges. Nothing here waits: the calls
/// return at once, and the result is computed when it is read.
serrate::Array mass_spectrum(const serrate::Array& muons, const std::vector<double>& edges);

/// From 1 GeV up in equal ratios, with the Z in the middle of a bin.
std::vector<double> logarithmic_edges();
