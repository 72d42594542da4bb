// The pass "keep" for blocks: which expressions a block stores, rather than computing them again.
#pragma once

#include <unordered_set>

#include "evaluate/blocks/row_graph.hpp"

namespace serrate::detail {

/// Applies `is_worth_keeping` to guesses of the domains' sizes, which the plan must not depend on.
std::unordered_set<const Node*> choose_kept(const RowGraph& graph);

}  // namespace serrate::detail
