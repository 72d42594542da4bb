#include "transforms/gradient/adjoint.hpp"

#include <bit>
#include <cmath>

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

Column Adjoint::plain() const {
  return Adjoint{multiplied(value, factor), factor == 1 ? live : mask()}.masked();
}

Adjoint Adjoint::times(const Column& slope) const {
  return with(is_one(value) ? slope : value * slope);
}

Adjoint Adjoint::summed(const Column& sums, bool may_lack_terms) const {
  return {sums, {}, factor, live || is_sparse || may_lack_terms};
}

Adjoint operator+(const Adjoint& a, const Adjoint& b) {
  if (!a || !b) return a ? a : b;
  const bool shares_mask = a.live.is(b.live);
  const Column first = shares_mask ? a.value : a.masked();
  const Column second = shares_mask ? b.value : b.masked();
  // With two factors, a zero may gain a sign or become NaN.
  const bool is_sparse = a.is_sparse && b.is_sparse && std::abs(a.factor) == std::abs(b.factor);
  const bool is_masked = !is_sparse && (a.is_sparse || a.live) && (b.is_sparse || b.live);
  const Column live = is_masked ? a.mask() | b.mask() : Column();
  if (a.factor == -b.factor) return {first - second, live, a.factor, is_sparse};
  if (a.factor == b.factor) return {first + second, live, a.factor, is_sparse};
  return {multiplied(first, a.factor) + multiplied(second, b.factor), live};
}

}  // namespace serrate::detail
