#include "transforms/gradient/transposes.hpp"

#include <algorithm>

#include "graph/primitives.hpp"

namespace serrate::detail {
namespace {

using abi::Fold;
using abi::Op;
using Kind = Node::Kind;

Adjoint through_spread(const Adjoint& adjoint, const Segments& lists) {
  const bool may_be_empty = !lists.is_uniform() || lists.width().known_or(0) == 0;
  return adjoint.summed(fold(Fold::sum, adjoint.masked(), lists), may_be_empty);
}

/// An axis of an index, and the distance between its items in the adjoint.
struct PlacedAxis : Strides::Axis {
  Index pitch;
};

/// Sums over the axes that were broadcast.
Adjoint sum_broadcasts(Adjoint adjoint, const Strides& strides, Index count) {
  Index pitch = 1;
  for (const auto [extent, stride] : strides.axes) {
    if (stride == 0) {
      const Column terms = fill(adjoint.masked(), count);
      count /= extent;
      adjoint = adjoint.summed(column_sums(terms, count / pitch, extent, pitch), false);
    } else {
      pitch *= extent;
    }
  }
  return adjoint;
}

std::vector<PlacedAxis> remaining_axes(const Strides& strides) {
  std::vector<PlacedAxis> axes;
  Index pitch = 1;
  for (const Strides::Axis axis : strides.axes) {
    if (axis.stride == 0) continue;
    axes.push_back({axis, pitch});
    pitch *= axis.extent;
  }
  return axes;
}

/// Each item of the source works out where its copy lies. Nothing, if the axes overlap.
std::optional<Transposer::Inverse> invert(const Strides& strides, const Size& size) {
  std::vector<PlacedAxis> axes = remaining_axes(strides);
  Index offset = strides.offset;
  Index first = 0;
  for (PlacedAxis& axis : axes) {
    if (axis.stride > 0) continue;
    offset += (axis.extent - 1) * axis.stride;
    first += (axis.extent - 1) * axis.pitch;
    axis = {{axis.extent, -axis.stride}, -axis.pitch};
  }
  std::ranges::sort(axes, {}, &PlacedAxis::stride);
  Index span = 1;
  bool has_gaps = false;
  for (const PlacedAxis& axis : axes) {
    if (axis.stride < span) return std::nullopt;
    has_gaps = has_gaps || axis.stride > span;
    span += (axis.extent - 1) * axis.stride;
  }

  Column rest = iota(size) - offset;
  Column inside = offset > 0 ? rest >= 0 : Column();
  if (!size.is(offset + span)) inside = both(inside, rest < span);
  Column positions = first;
  for (auto axis = axes.rbegin(); axis != axes.rend(); ++axis) {
    const Column digit = floor_divide(rest, axis->stride);
    rest = rest - digit * axis->stride;
    positions = positions + digit * axis->pitch;
    if (has_gaps && axis != axes.rbegin()) inside = both(inside, digit < axis->extent);
  }
  if (!axes.empty() && axes[0].stride > 1) inside = both(inside, equal(rest, 0));
  return Transposer::Inverse{strides, fill(positions, size), inside};
}

/// Groups the copies by their source. An index out of range has no live adjoint.
Adjoint through_any(const Adjoint& adjoint, const Column& index, const Size& size) {
  const Size& count = index.size();
  const Column sources = maximum(minimum(index, size - 1), 0);
  const Column order = sort_order(sources, Segments::uniform(1, count));
  const Segments copies = Segments::from_counts(tally(sources, size), count);
  return adjoint.summed(fold(Fold::sum, gather(fill(adjoint.masked(), count), order), copies),
                        true);
}

}  // namespace

Adjoint through_repetition(const Adjoint& adjoint, const Size& copies) {
  const Column total = fold(Fold::sum, adjoint.masked(), Segments::uniform(1, copies));
  return adjoint.summed(element(total, 0), copies.known_or(0) == 0);
}

Adjoint through_slice(const Adjoint& adjoint, const Column& start, const Size& count,
                      const Size& size) {
  if (start.constant() == 0 && count.is(size)) return adjoint;
  Column positions = iota(size) - start;
  return adjoint.taken([&] { return positions; })
      .only_where((positions >= 0) & (positions < count));
}

const std::optional<Transposer::Inverse>& Transposer::inverse_of(const Node& index,
                                                                 const Size& size) {
  const auto [entry, is_new] =
      inverses_.try_emplace({index.id, size.known_or(-1), size.is_known() ? 0 : size.node()->id});
  if (is_new) {
    if (const std::optional<Strides> strides = strides_of_(index))
      entry->second = invert(*strides, size);
  }
  return entry->second;
}

Adjoint Transposer::operator()(const Adjoint& adjoint, const Column& index, const Size& size) {
  const Node& node = *index.node();
  const Size& count = index.size();
  if (index.is_uniform()) return adjoint.only_where(equal(iota(size), index));
  if (traits_of(node.primitive).has_distinct_positions) {
    return adjoint.summed(scatter(adjoint.masked(), index, size), true);
  }
  if (const std::optional<Inverse>& inverse = inverse_of(node, size)) {
    const Adjoint sums = sum_broadcasts(adjoint, inverse->strides, count.resolved());
    return sums.taken([&] { return inverse->positions; }).only_where(inverse->inside);
  }

  const std::size_t number = recording_->find(node);
  if (number == Recording::none) return through_any(adjoint, index, size);
  const std::span<const NodePtr> inputs = recording_->inputs_of(recording_->entries()[number]);
  if (node.primitive == Primitive::expand) {
    const Column offsets(inputs[0]);
    if (!offsets.size().is(size + 1)) return through_any(adjoint, index, size);
    return through_spread(adjoint, Segments::from_offsets(offsets, size, count));
  }
  if (node.kind == Kind::compute && inputs.size() == 2 && inputs[0]->kind == Kind::iota &&
      inputs[0]->start.is(0) && inputs[1]->uniform) {
    const Column by(inputs[1]);
    if (node.op == Op::subtract) return through_slice(adjoint, Column(0) - by, count, size);
    if (node.op == Op::floor_divide && (by.constant() || by.node()->kind == Kind::size)) {
      const Segments lists = Segments::uniform(size, size_from(by));
      if (lists.total().is(count)) return through_spread(adjoint, lists);
    }
  }
  return through_any(adjoint, index, size);
}

}  // namespace serrate::detail
