// Orders the work of a row graph as steps.
#pragma once

#include "evaluate/blocks/plan.hpp"
#include "evaluate/blocks/row_work.hpp"
#include "serrate/abi/backend.hpp"

namespace serrate::detail {

/// The plan has no steps if the graph exceeds what a team can hold. `keeps` is whether the pass
/// "keep" is on, and `explains` whether the plan gets its text.
BlockPlan compile_blocks(const RowGraph& graph, const abi::Traits& traits, bool keeps,
                         bool explains);

}  // namespace serrate::detail
