// Runs a user's kernel on the worker.
#pragma once

#include "evaluate/evaluator.hpp"

namespace serrate::detail {

/// Gives the block of bytes of a `Primitive::user_kernel`.
Buffer run_user_kernel(Evaluator& evaluator, const Node& node);

}  // namespace serrate::detail
