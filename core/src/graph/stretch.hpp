// Broadcasting two whole arrays whose lengths may depend on the data, so that only the worker
// learns whether one of them has a single item and stretches. Blocks of rows take both to be equal,
// and verify that.
#pragma once

#include "graph/column.hpp"

namespace serrate::detail {

/// `a`, unless that is 1; and then `b`. Neither is known.
inline Size stretched(const Size& a, const Size& b) {
  return Size(
      make_node({.kind = Node::Kind::size, .op = abi::Op::select, .uniform = true, .size = 1},
                {a.node(), b.node()}));
}

inline bool is_stretched(const NodeSpec& node) {
  return node.kind == Node::Kind::size && node.op == abi::Op::select;
}

/// The positions that read `length` items from a column of that `size`, or of size 1.
inline Column stretching(const Size& length, const Size& size) {
  return compute(abi::Op::minimum, iota(length), size - 1, Node::Mark::within_list);
}

inline bool is_stretching(const NodeSpec& node) {
  return node.op == abi::Op::minimum && node.mark == Node::Mark::within_list;
}

}  // namespace serrate::detail
