#include "transforms/gradient/backward.hpp"

#include <utility>

#include "transforms/gradient/reductions.hpp"
#include "transforms/gradient/slopes.hpp"
#include "transforms/gradient/transposes.hpp"

namespace serrate::detail {
namespace {

using Kind = Node::Kind;

class Backward {
 public:
  explicit Backward(Tape& tape)
      : tape_(&tape), transposer_(tape), adjoints_(tape.entries().size()) {}

  /// Adds to a node's adjoint what `rule` gives, if the node has a gradient.
  template <class Rule>
  void give(const Node& node, const Rule& rule) {
    const Tape::Flow flow = tape_->flow_of(node);
    if (!flow.has_gradient && flow.obstacle != nullptr) tape_->refuse(*flow.obstacle);
    if (!flow.has_gradient) return;
    Adjoint& sum = adjoints_[tape_->find(node)];
    sum = sum + rule();
  }

  void run() {
    for (std::size_t number = adjoints_.size(); number-- > 0;) {
      const Recording::Entry& entry = tape_->entries()[number];
      if (adjoints_[number] && !tape_->flow_of(*entry.node).is_variable)
        pass_on(entry, adjoints_[number]);
    }
  }

  [[nodiscard]] Column gradient(const Column& variable) const {
    const Adjoint& adjoint = adjoints_[tape_->find(*variable.node())];
    return fill(adjoint ? adjoint.plain() : constant(0, variable.dtype()), variable.size());
  }

 private:
  void pass_on(const Recording::Entry& entry, const Adjoint& adjoint) {
    const Node& node = *entry.node;
    const std::span<const NodePtr> inputs = tape_->inputs_of(entry);
    if (const Node* repeated = value_behind(entry)) return give(*repeated, [&] { return adjoint; });
    Size first = 0;
    for (std::size_t i = 0; i < (node.kind == Kind::gather ? 1 : inputs.size()); ++i) {
      const Node& input = *inputs[i];
      give(input, [&] {
        if (node.size.is(0) || input.size.is(0)) return Adjoint();
        Adjoint share = node.primitive == Primitive::concatenate
                            ? adjoint.taken([&] { return iota(input.size, first); })
                            : through(entry, adjoint, i);
        if (!share || !input.uniform || node.uniform) return share;
        const bool is_repeated = node.kind == Kind::compute || node.kind == Kind::fill;
        return through_repetition(share, is_repeated ? node.size : Size(1));
      });
      if (node.primitive == Primitive::concatenate) first = first + input.size;
    }
  }

  /// The single value that a node is, if the node takes one of that value's copies.
  [[nodiscard]] const Node* value_behind(const Recording::Entry& entry) const {
    if (entry.node->kind != Kind::shift || !entry.node->uniform) return nullptr;
    const Node& copies = *tape_->inputs_of(entry)[0];
    const std::size_t number = tape_->find(copies);
    if (copies.kind != Kind::fill || copies.size.known_or(0) == 0 || number == Recording::none)
      return nullptr;
    return tape_->inputs_of(tape_->entries()[number])[0].get();
  }

  Adjoint through(const Recording::Entry& entry, const Adjoint& adjoint, std::size_t number) {
    const Column result(entry.node);
    const std::span<const NodePtr> inputs = tape_->inputs_of(entry);
    switch (entry.node->kind) {
      case Kind::compute: return through_instruction(adjoint, result, inputs, number);
      case Kind::shift:
        return through_slice(adjoint, entry.node->start, result.size(), inputs[0]->size);
      case Kind::gather: return transposer_(adjoint, Column(inputs[1]), inputs[0]->size);
      case Kind::short_fold:
      case Kind::primitive: return through_primitive(adjoint, result, inputs);
      case Kind::stored:
      case Kind::constant:
      case Kind::size:
      case Kind::iota:
      case Kind::fill:
      case Kind::search:
      case Kind::rank: break;
    }
    return adjoint;
  }

  Tape* tape_;
  Transposer transposer_;
  std::vector<Adjoint> adjoints_;
};

}  // namespace

std::vector<Column> backward(Tape& tape, const Column& value, const Column& valid,
                             std::span<const Column> variables) {
  Backward pass(tape);
  pass.give(*value.node(), [&] {
    return Adjoint{constant(1, value.dtype()), valid ? element(valid, 0) : Column()};
  });
  pass.run();
  std::vector<Column> gradients;
  for (const Column& variable : variables) gradients.push_back(pass.gradient(variable));
  return gradients;
}

}  // namespace serrate::detail
