#include "transforms/gradient/adjoint.hpp"

#include <bit>

namespace serrate::detail {
namespace {

bool is_one(const Column& column) {
  const Node& node = *column.node();
  const Index one =
      node.dtype == DType::float32 ? std::bit_cast<std::uint32_t>(1.0F) : std::bit_cast<Index>(1.0);
  return node.kind == Node::Kind::constant && node.bits == one;
}

Column multiplied(const Column& values, double factor) {
  return factor == 1 ? values : values * constant(factor, values.dtype());
}

}  // namespace

Column Adjoint::masked() const {
  return live ? where(live, value, constant(0, value.dtype())) : value;
}

Column Adjoint::plain() const { return Adjoint{multiplied(value, factor), live}.masked(); }

Adjoint Adjoint::times(const Column& slope) const {
  return with(is_one(value) ? slope : value * slope);
}

Adjoint Adjoint::summed(const Column& sums, bool may_lack_terms) const {
  return {sums, live || may_lack_terms ? differs(sums, 0) : Column(), factor};
}

Adjoint operator+(const Adjoint& a, const Adjoint& b) {
  if (!a || !b) return a ? a : b;
  const bool shares_mask = a.live.is(b.live);
  const Column first = shares_mask ? a.value : a.masked();
  const Column second = shares_mask ? b.value : b.masked();
  const Column live = a.live && b.live ? a.live | b.live : Column();
  if (a.factor == -b.factor) return {first - second, live, a.factor};
  if (a.factor == b.factor) return {first + second, live, a.factor};
  return {multiplied(first, a.factor) + multiplied(second, b.factor), live};
}

}  // namespace serrate::detail
