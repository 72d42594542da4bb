// The gradient rules of the primitives.
#pragma once

#include <span>

#include "transforms/gradient/adjoint.hpp"

namespace serrate::detail {

/// What the adjoint of `result`, a primitive other than a concatenation, adds to that of its
/// input of reals.
Adjoint through_primitive(const Adjoint& adjoint, const Column& result,
                          std::span<const NodePtr> inputs);

}  // namespace serrate::detail
