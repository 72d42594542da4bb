#include "graph/verify.hpp"

#include <algorithm>
#include <stdexcept>

#include "graph/primitives.hpp"
#include "support/text.hpp"

namespace serrate::detail {
namespace {

using abi::Op;
using Kind = Node::Kind;

class Verifier {
 public:
  explicit Verifier(const Node& node) : node_(&node), inputs_(node.inputs) {}

  void run() const {
    const Node& node = *node_;
    expect(std::ranges::all_of(inputs_,
                               [&](const NodePtr& input) { return input && input->id < node.id; }),
           "is younger than its inputs");
    expect(!node.uniform || node.size.is(1), "has one value if it is uniform");
    expect(node.size.known_or(0) >= 0, "has no negative size");
    for (std::size_t i = 0; i < inputs_.size(); ++i) {
      const bool takes_selection =
          i == 0 && (node.kind == Kind::rank || node.primitive == Primitive::selected ||
                     node.primitive == Primitive::count);
      expect(takes_selection == (inputs_[i]->primitive == Primitive::selection) ||
                 node.primitive == Primitive::part,
             "reads a selection only as one");
    }
    if (node.primitive != Primitive::none) return primitive();
    switch (node.kind) {
      case Kind::constant:
      case Kind::iota: return expect(inputs_.empty(), "has no inputs");
      case Kind::size:
        return expect(inputs_.size() == 2 && inputs_[0]->uniform && inputs_[1]->uniform,
                      "has two uniform inputs");
      case Kind::shift:
        return expect(!inputs_.empty() && has(0, node.dtype), "has the dtype of its source");
      case Kind::fill:
        return expect(inputs_.size() == 1 && inputs_[0]->uniform && has(0, node.dtype),
                      "repeats a single value");
      case Kind::gather:
        return expect(inputs_.size() == 2 && has(0, node.dtype) && has(1, DType::int64),
                      "has a source of its dtype and an int64 index");
      case Kind::search:
        return expect(inputs_.size() == 2 && has(0, DType::float64) && has(1, DType::float64),
                      "searches float64");
      case Kind::rank:
        return expect(inputs_.size() == 2 && has(1, DType::int64), "has int64 positions");
      case Kind::compute: return instruction();
      case Kind::stored: return expect(false, "has a buffer if it is stored");
      case Kind::primitive:
      case Kind::short_fold: return expect(false, "names its primitive");
    }
  }

 private:
  void expect(bool holds, const char* rule) const {
    if (holds) return;
    throw std::logic_error(text("a node of ", node_->origin.name, " at ",
                                describe(node_->origin.site), " breaks the rule that it ", rule));
  }
  [[nodiscard]] bool has(std::size_t input, DType dtype) const {
    return input < inputs_.size() && inputs_[input]->dtype == dtype;
  }

  void instruction() const {
    using Form = abi::OpTraits::Form;
    const Node& node = *node_;
    const abi::OpTraits traits = abi::traits_of(node.op);
    expect(node.uniform == std::ranges::all_of(inputs_, &Node::uniform),
           "is uniform if its inputs are");
    if (node.op == Op::convert || node.op == Op::wrap)
      return expect(inputs_.size() == 1, "converts one input");
    if (node.op == Op::select)
      return expect(
          inputs_.size() == 3 && has(0, DType::boolean) && has(1, node.dtype) && has(2, node.dtype),
          "chooses between two of its dtype by flags");
    expect(traits.form != Form::special && inputs_.size() == (traits.form == Form::unary ? 1 : 2),
           "has the inputs that its opcode takes");
    const DType dtype = inputs_[0]->dtype;
    expect(inputs_.back()->dtype == dtype && traits.has(abi::lane_of(dtype)),
           "has inputs of one dtype, which its opcode takes");
    expect(node.dtype == (traits.form == Form::comparison ? DType::boolean : dtype),
           "has the dtype that its opcode gives");
  }

  void primitive() const {
    const Primitive primitive = node_->primitive;
    const bool has_lists = primitive == Primitive::fold || primitive == Primitive::accumulate ||
                           primitive == Primitive::sort;
    expect(primitive != Primitive::hollow, "is not behind a failure");
    expect(!has_lists || (has(1, DType::int64) && item_size(inputs_[0]->dtype) >= 4 &&
                          !is_unsigned(inputs_[0]->dtype)),
           "has lists, of a dtype that the kernels take");
    expect(primitive != Primitive::selection || has(0, DType::boolean), "selects by flags");
    const bool takes_integers = primitive == Primitive::scan || primitive == Primitive::expand ||
                                primitive == Primitive::tally || primitive == Primitive::read ||
                                primitive == Primitive::largest;
    expect(!takes_integers || has(0, DType::int64), "has an int64 as its first input");
    expect(primitive != Primitive::tally || inputs_.size() == 1 || has(1, DType::float64),
           "has float64 weights");
    expect(node_->kind != Kind::short_fold ||
               (inputs_[1]->kind == Kind::constant && inputs_[1]->bits <= longest_unrolled),
           "fuses only the folds of short regular lists");
  }

  const Node* node_;
  std::span<const NodePtr> inputs_;
};

}  // namespace

void verify(const Node& node) {
  if (is_pending(node)) Verifier(node).run();
}

}  // namespace serrate::detail
