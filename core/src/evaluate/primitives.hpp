// Lowers each primitive of the graph to launches.
#pragma once

#include "evaluate/evaluator.hpp"

namespace serrate::detail {

/// Computes a primitive that is a column.
Buffer run_primitive(Evaluator& evaluator, const Node& node);

/// Computes a primitive that is a size, and waits for its value.
Index measure(Evaluator& evaluator, const Node& node);

/// The lists of a `Primitive::fold`.
abi::Segments lists_of_fold(Evaluator& evaluator, const Node& node);

}  // namespace serrate::detail
