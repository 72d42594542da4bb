#include "graph/leading.hpp"

namespace serrate::detail {
namespace {

using abi::Op;
using Kind = Node::Kind;

bool is_open(const Node& node, Kind kind) { return !node.buffer && node.kind == kind; }

bool reverses_order(const Node& keys) {
  if (!is_open(keys, Kind::compute)) return false;
  if (is_floating(keys.dtype)) return keys.op == Op::negative;
  return keys.op == Op::bit_xor && Column(keys.inputs[1]).constant() == -1;
}

}  // namespace

Column Leading::positions(const Column& order, const Segments& from, const Segments& to) {
  const bool is_plain = order.node()->primitive == Primitive::sort && !to.is_uniform();
  return gather(order, to.positions_from(from.starts()),
                is_plain ? Node::Mark::leading : Node::Mark::none);
}

std::optional<Leading> Leading::of(const Node& positions) {
  if (positions.mark != Node::Mark::leading || positions.buffer) return std::nullopt;
  const NodePtr& order = positions.inputs[0];
  const Node& moved = *positions.inputs[1];
  if (order->buffer || !is_open(moved, Kind::compute)) return std::nullopt;
  const Node& moves = *moved.inputs.back();
  if (!is_open(moves, Kind::gather)) return std::nullopt;
  const Node& parents = *moves.inputs[1];
  if (parents.buffer || parents.primitive != Primitive::expand) return std::nullopt;
  const NodePtr& keys = order->inputs[0];
  const bool descends = reverses_order(*keys);
  return Leading{Column(order), Column(parents.inputs[0]),
                 Column(descends ? keys->inputs[0] : keys), descends};
}

}  // namespace serrate::detail
