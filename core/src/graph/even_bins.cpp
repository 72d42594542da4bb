#include "graph/even_bins.hpp"

namespace serrate::detail {

Column EvenBins::numbers(double low, double step, Index count) const {
  const DType dtype = values.dtype();
  const Column place = (values - constant(low - step / 2, dtype)) * constant(1 / step, dtype);
  const Column clamped = where(place > 0, minimum(place, constant(count, dtype)), 0);
  const Column nearest = cast(cast(clamped, DType::int32), DType::int64);
  const Column passes = compute(abi::Op::greater_equal, values, gather(thresholds, nearest));
  return compute(abi::Op::add, nearest - 1, cast(passes, DType::int64), Node::Mark::even_bins);
}

std::optional<EvenBins> EvenBins::of(const Column& numbers) {
  const Node& sum = *numbers.node();
  if (sum.mark != Node::Mark::even_bins || sum.buffer || sum.inputs[1]->buffer) return std::nullopt;
  const Node& passes = *sum.inputs[1]->inputs[0];
  if (passes.buffer) return std::nullopt;
  const Node& threshold = *passes.inputs[1];
  if (threshold.buffer || threshold.kind != Node::Kind::gather) return std::nullopt;
  return EvenBins{Column(passes.inputs[0]), Column(threshold.inputs[0])};
}

}  // namespace serrate::detail
