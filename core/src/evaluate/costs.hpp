// What the evaluator takes an expression to cost, in loads or cheap instructions for each item.
#pragma once

#include "graph/node.hpp"

namespace serrate::detail {

/// The cost of a node apart from its inputs.
inline Index own_cost(const Node& node) {
  using abi::Op;
  if (node.kind == Node::Kind::search) return 16;
  if (node.kind != Node::Kind::compute) return node.kind == Node::Kind::iota ? 1 : 0;
  if (node.op == Op::choose) return 100;
  const bool is_slow = node.op >= Op::exp || (node.op >= Op::floor_divide && node.op <= Op::power);
  return is_slow ? 6 : 1;
}

}  // namespace serrate::detail
