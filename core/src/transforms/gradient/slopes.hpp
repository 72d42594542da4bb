// The gradient rules of the elementwise instructions.
#pragma once

#include <span>

#include "transforms/gradient/adjoint.hpp"

namespace serrate::detail {

/// What the adjoint `g` of `y`, a `compute` node, adds to the adjoint of input number `input`.
Adjoint through_instruction(const Adjoint& g, const Column& y, std::span<const NodePtr> inputs,
                            std::size_t input);

}  // namespace serrate::detail
