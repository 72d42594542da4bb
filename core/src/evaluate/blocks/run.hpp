// Runs a block plan on one request's graph.
#pragma once

#include "evaluate/blocks/plan.hpp"
#include "evaluate/evaluator.hpp"
#include "evaluate/survey.hpp"

namespace serrate::detail {

/// Gives the plan's outputs their values, and waits for the device once. Gives false, and leaves
/// the outputs pending, if a check fails or the data does not suit blocks. The evaluation of whole
/// columns then finds the error and its position. `block_rows` is 0, or the rows of a block.
bool run_blocks(Evaluator& evaluator, BlockPlan& plan, const Survey& survey, Index block_rows);

}  // namespace serrate::detail
