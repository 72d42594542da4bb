// How a user's kernel gives a list for each row.
#pragma once

#include "serrate/kernel/views.hpp"

namespace serrate::kernel {

namespace internal {
template <class Row, class Item, class Function>
struct ListRow;
}  // namespace internal

/// The list that `map_lists` makes for one row.
template <class Item>
class Output {
 public:
  Output(const Output&) = delete;
  Output& operator=(const Output&) = delete;
  ~Output() = default;

  KOKKOS_FORCEINLINE_FUNCTION void push(const Item& item) {
    if (size_ < room_) items_.write(first_ + size_, item);
    ++size_;
  }

  /// The items so far.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Index size() const { return size_; }

 private:
  template <class, class, class>
  friend struct internal::ListRow;

  KOKKOS_FORCEINLINE_FUNCTION Output(const internal::Columns<Item>& items, Index first, Index room)
      : items_(items), first_(first), room_(room) {}

  internal::Columns<Item> items_;
  Index first_;
  Index room_;
  Index size_ = 0;
};

namespace internal {

/// Counts a row's items, or writes them. One kernel does both, since two might round differently
/// and so disagree about a value at a cut.
template <class Row, class Item, class Function>
struct ListRow {
  Columns<Row> rows;
  Columns<Item> items;
  /// One of these two is null.
  Index* counts;
  const Index* offsets;
  Fault* fault;
  Function function;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(Index row) const {
    const Blame blame{fault, row};
    const Index first = offsets != nullptr ? offsets[row] : 0;
    const Index room = offsets != nullptr ? offsets[row + 1] - first : 0;
    Output<Item> output(items, first, room);
    function(rows.read(row, blame), output);
    if (counts != nullptr) {
      counts[row] = output.size();
    } else if (output.size() != room) {
      blame.report(output.size(), Fault::other_length);
    }
  }
};

}  // namespace internal
}  // namespace serrate::kernel
