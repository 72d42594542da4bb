// The backward pass, which builds the gradients as ordinary lazy columns.
#pragma once

#include <span>
#include <vector>

#include "transforms/gradient/tape.hpp"

namespace serrate::detail {

/// The gradient of the one real in `value` with respect to each of the tape's `variables`. If
/// `valid` exists and is false, the value is missing and they are zero. The tape must have stopped.
/// @throws NotImplementedError if the value depends on them through a node that has no rule.
std::vector<Column> backward(Tape& tape, const Column& value, const Column& valid,
                             std::span<const Column> variables);

}  // namespace serrate::detail
