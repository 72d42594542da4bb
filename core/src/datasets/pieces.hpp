// Running an analysis that loads its own data, a numbered piece at a time.
#pragma once

#include <functional>
#include <vector>

#include "serrate/accumulate.hpp"

namespace serrate::detail {

/// Runs `analysis` on the numbers that `claim` gives, until one is no piece's, and waits for the
/// totals.
std::vector<Partial> run_pieces(const PieceAnalysis& analysis, Index pieces,
                                const std::function<Index()>& claim, CallSite where);

}  // namespace serrate::detail
