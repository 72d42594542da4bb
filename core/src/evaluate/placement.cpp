#include "evaluate/placement.hpp"

#include "evaluate/selection_bits.hpp"

namespace serrate::detail {

std::optional<Placement::Held> Placement::held(const Node& node) const {
  if (!node.buffer || node.kind == Node::Kind::constant || node.kind == Node::Kind::iota)
    return std::nullopt;
  const bool holds_positions = node.buffer.dtype != node.dtype;
  return Held{node.buffer.dtype, holds_positions ? 0 : INT32_MIN};
}

abi::Operand Placement::from(const Node& node, Index first) {
  const Buffer& buffer = node.buffer;
  const bool inside = first >= 0 && first < buffer.size;
  return {buffer.at(inside ? first : 0), inside ? buffer.size - first : 0};
}

Placement::Bits Placement::selection(const Node& node) {
  const SelectionBits bits(node.buffer);
  return {{bits.words.data(), bits.words.size}, {bits.totals.data(), bits.totals.size}};
}

Index Placement::most_items(const Node& node) const {
  return node.size.is_resolved() ? node.size.resolved() : INT64_MAX;
}

}  // namespace serrate::detail
