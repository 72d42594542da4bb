// What the planner takes an expression to cost, in loads or cheap instructions for each item.
#pragma once

#include "graph/node.hpp"

namespace serrate::detail {

/// The most that is no dearer to compute again than to store and load.
inline constexpr Index cheap = 3;

/// The one rule of the pass "keep": whether to store an expression of this `cost` and this many
/// `items`, of which programs would otherwise compute `reads`. Storing may take a `launch`.
inline bool is_worth_keeping(Index cost, Index items, Index reads, Index launch) {
  return cost > cheap && reads > items + items / 4 && reads - items > launch / cost;
}

/// How many values of its first input a fused node reads for each of its own.
inline Index reads_per_item(const Node& node) {
  return node.kind == Node::Kind::short_fold ? node.inputs[1]->bits : 1;
}

/// The cost of a node apart from its inputs.
inline Index own_cost(const Node& node) {
  using Kind = Node::Kind;
  switch (node.kind) {
    case Kind::compute: return abi::traits_of(node.op).cost;
    case Kind::search: return 16;
    case Kind::short_fold: return reads_per_item(node) - 1;
    case Kind::rank: return 2;
    case Kind::iota: return 1;
    case Kind::stored:
    case Kind::primitive:
    case Kind::constant:
    case Kind::size:
    case Kind::shift:
    case Kind::fill:
    case Kind::gather: break;
  }
  return 0;
}

}  // namespace serrate::detail
