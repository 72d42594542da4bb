// Gives each value of a lowered program its place.
#pragma once

#include <optional>
#include <vector>

#include "evaluate/lowering.hpp"

namespace serrate::detail {

/// Nothing, if the program needs more than `max_slots` slots or too many operands.
/// `accumulates` is the backend's trait of that name.
std::optional<abi::Program> assemble(std::vector<Step> steps, bool accumulates, int max_slots);

}  // namespace serrate::detail
