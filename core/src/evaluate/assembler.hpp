// Gives each value of a lowered program its place.
#pragma once

#include <optional>
#include <vector>

#include "evaluate/steps.hpp"

namespace serrate::detail {

/// Nothing, if the program needs more than `max_slots` slots or too many operands.
/// `reuses_inputs` is the backend's trait of that name. `operands` is set to how many there are.
std::optional<abi::Program> assemble(const std::vector<Step>& steps, bool reuses_inputs,
                                     int max_slots, int* operands = nullptr);

}  // namespace serrate::detail
