// Lowers each primitive of the graph to launches.
#pragma once

#include "evaluate/evaluator.hpp"

namespace serrate::detail {

/// Computes a primitive that is a column.
Buffer run_primitive(Evaluator& evaluator, const Node& node);

/// Computes a primitive that is a size, and waits for its value.
Index measure(Evaluator& evaluator, const Node& node);

/// The `count` lists that a primitive is given as their offsets, or as their uniform width.
abi::Segments resolve_lists(Evaluator& evaluator, const Column& lists, Index items, Index count);

/// Room for a node's positions below `bound`, at four bytes each if they fit.
Buffer allocate_positions(Evaluator& evaluator, const Node& node, Index bound);
abi::Positions as_positions(const Buffer& buffer);

/// The jobs of a `Primitive::selected` and a `Primitive::expand`, with no place for their
/// positions.
abi::Select select_job(Evaluator& evaluator, const Node& node);
abi::Expand expand_job(Evaluator& evaluator, const Node& node);

/// Computes a `Primitive::fold`; or if it `averages`, each of its sums over the length of its list.
Buffer run_fold(Evaluator& evaluator, const Node& node, bool averages = false);

/// The lists of a `Primitive::fold`.
abi::Segments lists_of_fold(Evaluator& evaluator, const Node& node);

}  // namespace serrate::detail
