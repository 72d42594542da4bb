#include "transforms/gradient/tape.hpp"

#include <algorithm>

#include "serrate/error.hpp"
#include "support/text.hpp"

namespace serrate::detail {
namespace {

using abi::Fold;
using abi::Op;
using Kind = Node::Kind;

/// Whether a node only decides: a condition, a size, an order or a position. Gradients are taken
/// with those held fixed.
bool only_decides(const Node& node) {
  const auto fold = static_cast<Fold>(node.bits);
  return node.dtype == DType::boolean || node.kind == Kind::size ||
         (node.kind == Kind::compute && node.op == Op::wrap) ||
         node.primitive == Primitive::expand || node.primitive == Primitive::selection ||
         traits_of(node.primitive).has_distinct_positions ||
         (node.primitive == Primitive::fold && (fold == Fold::argmin || fold == Fold::argmax));
}

bool has_rule(const Node& node) {
  if (!is_floating(node.dtype)) return false;
  if (node.kind != Kind::primitive) return true;
  if (node.primitive == Primitive::accumulate) return static_cast<Fold>(node.bits) == Fold::sum;
  return node.primitive == Primitive::fold || node.primitive == Primitive::tally ||
         node.primitive == Primitive::duplicate || node.primitive == Primitive::concatenate;
}

}  // namespace

Column Tape::add_variable(const Column& column) {
  Column variable = stand_in(column, column.size());
  first_variable_ = std::min(first_variable_, variable.node()->id);
  catch_up();
  flows_.back() = {.has_gradient = true, .is_variable = true};
  return variable;
}

Column Tape::frozen(const Column& column) {
  return stand_in(column, column.size(), Node::Mark::frozen);
}

void Tape::catch_up() {
  while (flows_.size() < entries().size()) flows_.push_back(derive_flow(entries()[flows_.size()]));
}

Tape::Flow Tape::flow_of(const Node& node) {
  catch_up();
  return known_flow(node);
}

Tape::Flow Tape::known_flow(const Node& node) const {
  if (const std::size_t number = find(node); number < flows_.size()) return flows_[number];
  // A later node that is not on the tape is another thread's, and may depend on anything.
  const bool is_foreign = node.id > first_variable_ && node.kind != Kind::stored && has_rule(node);
  return {.obstacle = is_foreign ? &node : nullptr};
}

Tape::Flow Tape::derive_flow(const Entry& entry) const {
  const Node& node = *entry.node;
  if (only_decides(node) || node.mark == Node::Mark::frozen) return {};
  Flow flow;
  for (const NodePtr& input :
       inputs_of(entry).first(node.kind == Kind::gather ? 1 : entry.input_count)) {
    const Flow earlier = known_flow(*input);
    flow.has_gradient = flow.has_gradient || earlier.has_gradient;
    if (flow.obstacle == nullptr) flow.obstacle = earlier.obstacle;
  }
  if (flow.has_gradient && !has_rule(node)) return {.obstacle = &node};
  return flow;
}

void Tape::refuse(const Node& obstacle) const {
  const bool is_foreign = find(obstacle) == none;
  raise({.kind = ErrorKind::not_implemented,
         .cause = is_foreign ? "value_and_grad cannot follow an operation that another thread calls"
                             : text(obstacle.origin.name, " has no gradient rule"),
         .hint =
             is_foreign
                 ? ""
                 : "if its result is meant as a constant, pass its argument through stop_gradient",
         .operation = obstacle.origin.name,
         .called_at = obstacle.origin.site});
}

const char* Tape::objection(const Column& column, Exit exit) {
  if (exit == Exit::length || !flow_of(*column.node()).has_gradient) return nullptr;
  switch (exit) {
    case Exit::gradient: return "gradients of gradients are not supported";
    case Exit::transfer: return "a gradient cannot follow a value to another stream or device";
    default:
      return "a gradient cannot follow a value to the host; read stop_gradient of it, or print it";
  }
}

}  // namespace serrate::detail
