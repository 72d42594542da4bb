#include "transforms/gradient/strides.hpp"

#include <algorithm>
#include <cmath>

namespace serrate::detail {
namespace {

using abi::Op;
using Kind = Node::Kind;
using Found = std::optional<Strides>;

/// Anything larger is no position in memory, and arithmetic on it might overflow.
bool is_moderate(Index a, Index b = 1) {
  return std::abs(static_cast<double>(a) * static_cast<double>(b)) < 0x1p48;
}

/// Divides an axis in two, of which the inner has `extent`.
bool split(Strides& strides, std::size_t number, Index extent) {
  const Strides::Axis whole = strides.axes[number];
  if (whole.extent % extent != 0) return false;
  strides.axes[number].extent = extent;
  strides.axes.insert(strides.axes.begin() + static_cast<Index>(number) + 1,
                      {whole.extent / extent, whole.stride * extent});
  return true;
}

/// `a + factor * b`, for two of one size.
Found add(Found a, Index factor, Found b) {
  if (!a || !b || !is_moderate(b->offset, factor)) return std::nullopt;
  a->offset += factor * b->offset;
  for (std::size_t i = 0; i < std::min(a->axes.size(), b->axes.size()); ++i) {
    const Index extent = std::min(a->axes[i].extent, b->axes[i].extent);
    Strides& longer = a->axes[i].extent > extent ? *a : *b;
    if (longer.axes[i].extent > extent && !split(longer, i, extent)) return std::nullopt;
    if (!is_moderate(b->axes[i].stride * extent, factor)) return std::nullopt;
    a->axes[i].stride += factor * b->axes[i].stride;
  }
  return a;
}

Found counting(Index size, Index start, Index step) {
  if (!is_moderate(start)) return std::nullopt;
  return size == 1 ? Strides{start} : Strides{start, {{size, step}}};
}

/// The quotient has strides if the axes that the divisor does not divide add up to less than it.
Found divide(Found strides, Index divisor) {
  if (!strides || divisor <= 0) return std::nullopt;
  const Index offset = compute_size(Op::floor_divide, strides->offset, divisor);
  Index lowest = strides->offset - offset * divisor;
  Index highest = lowest;
  strides->offset = offset;
  for (std::size_t i = 0; i < strides->axes.size(); ++i) {
    const auto [extent, stride] = strides->axes[i];
    if (stride % divisor == 0) {
      strides->axes[i].stride /= divisor;
      continue;
    }
    if (stride > 0 && divisor % stride == 0 && divisor / stride < extent)
      split(*strides, i, divisor / stride);
    (stride > 0 ? highest : lowest) += (strides->axes[i].extent - 1) * stride;
    strides->axes[i].stride = 0;
  }
  return lowest >= 0 && highest < divisor ? strides : std::nullopt;
}

/// `outer[inner]`, where `inner` has `size` items.
Found compose(const Found& outer, const Found& inner, Index size) {
  if (!outer) return std::nullopt;
  // A digit is its quotient, less a multiple of the next quotient.
  Found result = counting(size, outer->offset, 0);
  Index period = 1;
  Index carried = 0;
  for (const auto [extent, stride] : outer->axes) {
    if (stride != carried) result = add(result, stride - carried, divide(inner, period));
    period *= extent;
    carried = stride * extent;
  }
  return result;
}

}  // namespace

Found StrideFinder::operator()(const Node& index) {
  const Found found = of(index, index.size.known_or(0));
  if (!found) return std::nullopt;
  Strides joined{found->offset};
  for (const Strides::Axis axis : found->axes) {
    Strides::Axis* last = joined.axes.empty() ? nullptr : &joined.axes.back();
    if (last != nullptr && last->stride * last->extent == axis.stride) {
      last->extent *= axis.extent;
    } else {
      joined.axes.push_back(axis);
    }
  }
  return joined;
}

Found StrideFinder::of(const Node& index, Index size) {
  if (size <= 0 || index.dtype != DType::int64) return std::nullopt;
  if (index.kind == Kind::constant) return counting(size, index.bits, 0);
  if (!index.size.is(size) || !index.start.is_known()) return std::nullopt;
  if (const auto known = known_.find(&index); known != known_.end()) return known->second;
  Found found = derive(index, size);
  return known_[&index] = std::move(found);
}

Found StrideFinder::derive(const Node& index, Index size) {
  if (index.kind == Kind::iota) return counting(size, index.start.resolved(), 1);
  const std::size_t number = recording_->find(index);
  if (number == Recording::none) return std::nullopt;
  const std::span<const NodePtr> inputs = recording_->inputs_of(recording_->entries()[number]);
  const auto source = [&] { return of(*inputs[0], inputs[0]->size.known_or(0)); };
  if (index.kind == Kind::shift)
    return compose(source(), counting(size, index.start.resolved(), 1), size);
  if (index.kind == Kind::gather) return compose(source(), of(*inputs[1], size), size);
  if (index.kind != Kind::compute || inputs.size() != 2) return std::nullopt;

  const std::optional<Index> left = Column(inputs[0]).constant();
  const std::optional<Index> right = Column(inputs[1]).constant();
  switch (index.op) {
    case Op::add: return add(of(*inputs[0], size), 1, of(*inputs[1], size));
    case Op::subtract: return add(of(*inputs[0], size), -1, of(*inputs[1], size));
    case Op::multiply:
      if (!left && !right) return std::nullopt;
      return add(counting(size, 0, 0), right ? *right : *left, of(*inputs[right ? 0 : 1], size));
    case Op::floor_divide: return divide(of(*inputs[0], size), right.value_or(0));
    default: return std::nullopt;
  }
}

}  // namespace serrate::detail
