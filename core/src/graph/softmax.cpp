#include "graph/softmax.hpp"

#include <cmath>

#include "graph/primitives.hpp"
#include "graph/reals.hpp"

namespace serrate::detail {

Column Softmax::shares(const Column& values, const Column& valid, const Segments& lists) {
  const auto folded = [&](abi::Fold kind, const Column& terms, const Column& neutral) {
    return fold(kind, valid ? where(valid, terms, neutral) : terms, lists);
  };
  const Column peak = folded(abi::Fold::max, values, constant(-INFINITY, values.dtype()));
  const Column exponentials =
      compute(abi::Op::exp, values - lists.spread(where(is_finite(peak), peak, 0)));
  return compute(abi::Op::divide, exponentials,
                 lists.spread(folded(abi::Fold::sum, exponentials, 0)),
                 valid || lists.is_uniform() ? Node::Mark::none : Node::Mark::softmax);
}

std::optional<Softmax> Softmax::of(const Node& shares) {
  if (shares.mark != Node::Mark::softmax || shares.buffer) return std::nullopt;
  const Node& exponentials = *shares.inputs[0];
  const Node& spread = *shares.inputs[1];
  if (exponentials.buffer || exponentials.inputs[0]->buffer || spread.buffer ||
      spread.kind != Node::Kind::gather)
    return std::nullopt;
  const NodePtr& sums = spread.inputs[0];
  if (!is_fold_primitive(*sums) || sums->buffer) return std::nullopt;
  return Softmax{Column(exponentials.inputs[0]->inputs[0]), Column(sums)};
}

}  // namespace serrate::detail
