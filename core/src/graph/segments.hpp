// How a run of items is divided into lists.
#pragma once

#include "graph/column.hpp"

namespace serrate::detail {

/// Consecutive lists that cover their items exactly: by offsets from 0, or all of one width.
class Segments {
 public:
  static Segments uniform(const Size& count, const Size& width);
  static Segments from_offsets(Column offsets, const Size& count, const Size& total);
  /// The counts must not be negative. Giving the total saves reading it back.
  static Segments from_counts(const Column& counts, const std::optional<Size>& total = {});

  [[nodiscard]] const Size& count() const { return count_; }
  [[nodiscard]] const Size& total() const { return total_; }
  [[nodiscard]] bool is_uniform() const { return !offsets_; }
  /// Of uniform lists.
  [[nodiscard]] const Size& width() const { return width_; }
  /// Whether two are the same whatever the data, given that their counts are.
  [[nodiscard]] bool is(const Segments& other) const {
    return offsets_.is(other.offsets_) && width_.is(other.width_);
  }

  // One for each list, and for `offsets` one more.
  /// The offsets as they are stored and exchanged.
  [[nodiscard]] Column offsets() const;
  /// The offsets for use in an expression, which the graph knows to be positions among the items.
  [[nodiscard]] Column bounds() const;
  [[nodiscard]] Column starts() const { return start_of(iota(count_)); }
  [[nodiscard]] Column stops() const { return start_of(iota(count_, 1, Node::Mark::within_list)); }
  [[nodiscard]] Column counts() const;

  /// Where the given lists start; the list after the last starts at the total.
  [[nodiscard]] Column start_of(const Column& lists) const;
  /// The position of item `rank` of each of `lists`, which must have such an item wherever the
  /// result matters.
  [[nodiscard]] Column item_of(const Column& lists, const Column& rank) const;
  [[nodiscard]] Column count_of(const Column& lists) const { return gather(counts(), lists); }
  /// The length of the longest list, or 0.
  [[nodiscard]] Size longest() const;

  // One for each item.
  /// The number of the item's list.
  [[nodiscard]] Column parents() const;
  /// The item's position in its list.
  [[nodiscard]] Column ranks() const;
  /// Each list's value, repeated for its items; no column gives none.
  [[nodiscard]] Column spread(const Column& per_list) const {
    return per_list ? gather(per_list, parents()) : Column();
  }
  /// The positions `firsts[list] + rank`, which read each list from somewhere else.
  [[nodiscard]] Column positions_from(const Column& firsts) const;

  /// Lists of lists, joined into lists of the inner items.
  [[nodiscard]] Segments join(const Segments& inner) const;

 private:
  Segments(Column offsets, Size width, Size count, Size total);

  /// The same numbers, none of which is above the total, in 32 bits if that is known to fit.
  [[nodiscard]] Column within_total(const Column& numbers) const;

  Column offsets_;
  Column bounds_;
  Size width_;
  Size count_;
  Size total_;
};

/// The items for which a boolean column holds.
class Selection {
 public:
  explicit Selection(const Column& flags);

  [[nodiscard]] Size count() const;
  [[nodiscard]] Column positions() const;
  /// How many of the items before each position are selected.
  [[nodiscard]] Column rank(const Column& positions) const;
  /// The lists that remain.
  [[nodiscard]] Segments of(const Segments& segments) const;

 private:
  Size items_;
  /// No column, if every item is selected.
  Column selection_;
};

}  // namespace serrate::detail
