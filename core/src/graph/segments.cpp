#include "graph/segments.hpp"

#include "graph/primitives.hpp"

namespace serrate::detail {

Segments::Segments(Column offsets, Size width, Size count, Size total)
    : offsets_(std::move(offsets)),
      bounds_(offsets_),
      width_(std::move(width)),
      count_(std::move(count)),
      total_(std::move(total)) {
  if (!offsets_ || offsets_.constant()) return;
  const Node& node = *offsets_.node();
  if (node.domain == Domain{count_.key(), true} && node.drift == total_.key()) return;
  bounds_ =
      Column(make_node({.kind = Node::Kind::shift, .mark = Node::Mark::offsets, .size = count_ + 1},
                       {offsets_.node(), Column(total_).node()}));
}

Segments Segments::uniform(const Size& count, const Size& width) {
  return {Column(), width, count, count * width};
}

Segments Segments::from_offsets(Column offsets, const Size& count, const Size& total) {
  if (count.is(1)) return uniform(1, total);
  return {std::move(offsets), 0, count, total};
}

Segments Segments::from_counts(const Column& counts, const std::optional<Size>& total) {
  const Size& count = counts.size();
  if (count.is(0)) return uniform(0, 0);
  if (const std::optional<Index> width = counts.constant()) return uniform(count, *width);
  if (count.is(1)) return uniform(1, total ? *total : size_from(element(counts, 0)));
  const Column offsets = running_totals(counts);
  return from_offsets(offsets, count, total ? *total : size_from(element(offsets, count)));
}

Column Segments::within_total(const Column& numbers) const {
  const bool fits = offsets_ && total_.known_or(INT64_MAX) <= INT32_MAX;
  return fits ? cast(cast(numbers, DType::int32), DType::int64) : numbers;
}

Column Segments::offsets() const { return offsets_ ? offsets_ : bounds(); }

Column Segments::bounds() const {
  return offsets_ ? bounds_ : start_of(iota(count_ + 1, 0, Node::Mark::offsets));
}

Column Segments::counts() const {
  return offsets_ ? within_total(stops() - starts()) : fill(width_, count_);
}

Column Segments::start_of(const Column& lists) const {
  return offsets_ ? gather(bounds_, lists) : lists * width_;
}

Column Segments::item_of(const Column& lists, const Column& rank) const {
  return count_.is(1) ? start_of(lists) + rank : step_within(start_of(lists), rank);
}

Size Segments::longest() const { return is_uniform() ? width_ : largest(counts()); }

Column Segments::parents() const {
  if (offsets_) return expand(*this);
  if (count_.is(1)) return fill(0, total_);
  return compute(abi::Op::floor_divide, iota(total_), width_, Node::Mark::within_list);
}

Column Segments::ranks() const {
  if (count_.is(1)) return iota(total_, 0, Node::Mark::whole_array);
  return within_total(iota(total_) - start_of(parents()));
}

Column Segments::positions_from(const Column& firsts) const {
  if (is_uniform() && width_.is(1)) return firsts;
  if (count_.is(1))
    return firsts.constant() >= 0 ? iota(total_, *firsts.constant())
                                  : iota(total_) + spread(firsts);
  const Column moves = compute(abi::Op::subtract, firsts, starts(), Node::Mark::within_list);
  // Only positions in a list's own row vouch for the result: plain numbers may name any row's.
  const bool are_own_row =
      firsts.node()->drift != 0 && moves.node()->is_row_local && parents().node()->drift != 0;
  return are_own_row ? step_within(iota(total_), spread(moves)) : iota(total_) + spread(moves);
}

Segments Segments::join(const Segments& inner) const {
  if (is_uniform() && inner.is_uniform()) return uniform(count_, width_ * inner.width_);
  if (is_uniform() && width_.is(1)) return inner;
  return from_offsets(inner.start_of(bounds()), count_, inner.total_);
}

Selection::Selection(const Column& flags) : items_(flags.size()) {
  if (flags.constant() != 1) selection_ = selection(flags);
}

Size Selection::count() const { return selection_ ? count_selected(selection_) : items_; }

Column Selection::positions() const { return selection_ ? selected(selection_) : iota(items_); }

Column Selection::rank(const Column& positions) const {
  return selection_ ? selected_before(selection_, positions) : positions;
}

Segments Selection::of(const Segments& segments) const {
  if (!selection_) return segments;
  return Segments::from_offsets(rank(segments.bounds()), segments.count(), count());
}

}  // namespace serrate::detail
