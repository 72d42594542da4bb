// The pass "narrow": computes a value only for the rows that reach a result.
#pragma once

#include "evaluate/blocks/row_graph.hpp"

namespace serrate::detail {

/// Rewrites `fold(lists)[selection]` as `fold(lists[selection])`, also through the arithmetic in
/// between. That is done where nothing else reads the fold and the graph takes the selected lists
/// in any case, so it never adds a primitive but the fold itself.
void narrow(RowGraph& graph);

}  // namespace serrate::detail
