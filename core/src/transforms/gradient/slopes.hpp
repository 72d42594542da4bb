// The gradient rules of the elementwise instructions.
#pragma once

#include <span>

#include "transforms/gradient/adjoint.hpp"

namespace serrate::detail {

/// What the adjoint of `result`, a `compute` node, adds to that of its input `number`.
Adjoint through_instruction(const Adjoint& adjoint, const Column& result,
                            std::span<const NodePtr> inputs, std::size_t number);

}  // namespace serrate::detail
