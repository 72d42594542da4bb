// Evaluates a wide graph as a whole, in rounds.
//
// A round runs the primitives whose inputs are ready, with all its reductions in one batch. It then
// packs the expressions of each length into as few programs as it can, and the small programs share
// a launch. So the launches grow with the depth of a graph, and hardly with its width.
#pragma once

#include <span>

#include "evaluate/routine.hpp"

namespace serrate::detail {

/// Puts the first `results` of the surveyed columns in memory, and of the others all that a fused
/// kernel could not compute. Every size in the survey must have its value. Gives what it did.
Routine run_schedule(Evaluator& evaluator, const Survey& survey, std::span<const Column> columns,
                     std::size_t results);

}  // namespace serrate::detail
