// Running an analysis over the chunks of a feed.
#pragma once

#include <vector>

#include "datasets/chunk_feed.hpp"
#include "serrate/accumulate.hpp"

namespace serrate::detail {

/// Runs `analysis` on all that `feed` gives, and waits for the totals.
std::vector<Partial> run_analysis(const Analysis& analysis, ChunkFeed& feed);

}  // namespace serrate::detail
