// The primitives whose expression has a shape that depends on the data, such as a search with as
// many steps as the longest list needs. The worker builds the expression, so no caller waits.
#pragma once

#include "evaluate/evaluator.hpp"

namespace serrate::detail {

/// Gives a column with the values of `node`, and may wait for sizes.
using Expansion = Column(Evaluator& evaluator, const Node& node);

Buffer run_expansion(Evaluator& evaluator, const Node& node, Expansion* expansion);

/// The most entries for which a table of combinations is made on the host, which takes no launch.
inline constexpr Index largest_host_table = Index{1} << 14;

/// The first `size` entries of a `Primitive::binomials` or `Primitive::distances`.
std::vector<Index> table_on_host(const Node& table, Index size);

Buffer run_table(Evaluator& evaluator, const Node& table);

Expansion expand_transposition;
Expansion expand_text_keys;
Expansion expand_sorted_search;

}  // namespace serrate::detail
