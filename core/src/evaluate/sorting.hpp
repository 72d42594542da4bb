// Lowers sorts to launches, and with the pass "carry" the gathers that follow their order.
#pragma once

#include "evaluate/evaluator.hpp"

namespace serrate::detail {

Buffer run_sort(Evaluator& evaluator, const Node& node);

/// Whether a gather puts a whole column in the order of a sort, and has a better way to do so than
/// a fused gather.
bool is_carried(Evaluator& evaluator, const Node& node);

/// Computes such a node.
Buffer run_carried(Evaluator& evaluator, const Node& node);

}  // namespace serrate::detail
