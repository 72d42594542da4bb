#include "evaluate/blocks/row_graph.hpp"

namespace serrate::detail {

NodePtr RowGraph::add(const NodeSpec& model, const Locality& facts,
                      const std::vector<NodePtr>& operands) {
  NodeSpec spec = model;
  if (!spec.uniform) spec.size = facts.domain.key + Index{facts.domain.is_closed};
  NodePtr node = make_node(spec, operands);
  if (node.use_count() > 1) {
    if (node->domain == facts.domain && node->drift == facts.drift) return node;
    node = make_unique_node(spec, operands);
  }
  // No other thread can have the node yet.
  static_cast<Locality&>(*node) = facts;
  return nodes.emplace_back(std::move(node));
}

bool runs_in_blocks(const Node& node) {
  if (!node.is_row_local || node.uniform || node.kind == Node::Kind::stored) return false;
  if (node.kind == Node::Kind::shift && node.mark == Node::Mark::offsets) {
    const Node& offsets = *node.inputs[0];
    return offsets.domain == node.domain && offsets.drift == node.drift;
  }
  if (node.kind != Node::Kind::primitive) return true;
  // A running sum is left out, since its rounding follows the tiles of its own kernel.
  return node.primitive == Primitive::scan || node.primitive == Primitive::selection ||
         node.primitive == Primitive::selected || node.primitive == Primitive::expand ||
         node.primitive == Primitive::fold || node.primitive == Primitive::sort;
}

}  // namespace serrate::detail
