#include "graph/segments.hpp"

#include "graph/primitives.hpp"

namespace serrate::detail {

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

Column Segments::offsets() const { return offsets_ ? offsets_ : start_of(iota(count_ + 1)); }

Column Segments::counts() const {
  return offsets_ ? within_total(stops() - starts()) : fill(width_, count_);
}

Column Segments::start_of(const Column& lists) const {
  return offsets_ ? gather(offsets_, lists) : lists * width_;
}

Size Segments::longest() const {
  if (is_uniform()) return width_;
  const Column most = fold(abi::Fold::max, counts(), uniform(1, count_));
  return maximum(size_from(element(most, 0)), 0);
}

Column Segments::parents() const {
  if (offsets_) return expand(*this);
  return count_.is(1) ? fill(0, total_) : floor_divide(iota(total_), width_);
}

Column Segments::positions_from(const Column& firsts) const {
  if (is_uniform() && width_.is(1)) return firsts;
  if (count_.is(1) && firsts.constant() >= 0) return iota(total_, *firsts.constant());
  return iota(total_) + spread(firsts - starts());
}

Segments Segments::join(const Segments& inner) const {
  if (is_uniform() && inner.is_uniform()) return uniform(count_, width_ * inner.width_);
  if (is_uniform() && width_.is(1)) return inner;
  return from_offsets(inner.start_of(offsets()), count_, inner.total_);
}

Selection::Selection(const Column& flags) : items_(flags.size()) {
  if (flags.constant() == 1) return;
  words_ = pack_bits(flags);
  totals_ = running_totals(compute(abi::Op::popcount, words_));
}

Size Selection::count() const {
  return words_ ? size_from(element(totals_, words_.size())) : items_;
}

Column Selection::positions() const {
  return words_ ? set_positions(words_, totals_, items_, count()) : iota(items_);
}

Column Selection::rank(const Column& positions) const {
  return words_ ? bits_before(words_, totals_, positions) : positions;
}

Segments Selection::of(const Segments& segments) const {
  if (!words_) return segments;
  return Segments::from_offsets(rank(segments.offsets()), segments.count(), count());
}

}  // namespace serrate::detail
