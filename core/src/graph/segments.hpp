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
  [[nodiscard]] Column offsets() const;
  [[nodiscard]] Column starts() const { return start_of(iota(count_)); }
  [[nodiscard]] Column stops() const { return start_of(iota(count_, 1)); }
  [[nodiscard]] Column counts() const;

  /// Where the given lists start; the list after the last starts at the total.
  [[nodiscard]] Column start_of(const Column& lists) const;
  [[nodiscard]] Column count_of(const Column& lists) const { return gather(counts(), lists); }
  /// The length of the longest list, or 0.
  [[nodiscard]] Size longest() const;

  // One for each item.
  /// The number of the item's list.
  [[nodiscard]] Column parents() const;
  /// The item's position in its list.
  [[nodiscard]] Column ranks() const { return within_total(iota(total_) - start_of(parents())); }
  /// Each list's value, repeated for its items; no column gives none.
  [[nodiscard]] Column spread(const Column& per_list) const {
    return per_list ? gather(per_list, parents()) : Column();
  }
  /// The positions `firsts[list] + rank`, which read each list from somewhere else.
  [[nodiscard]] Column positions_from(const Column& firsts) const;

  /// Lists of lists, joined into lists of the inner items.
  [[nodiscard]] Segments join(const Segments& inner) const;

 private:
  Segments(Column offsets, Size width, Size count, Size total)
      : offsets_(std::move(offsets)),
        width_(std::move(width)),
        count_(std::move(count)),
        total_(std::move(total)) {}

  /// The same numbers, none of which is above the total, in 32 bits if that is known to fit.
  [[nodiscard]] Column within_total(const Column& numbers) const;

  Column offsets_;
  Size width_;
  Size count_;
  Size total_;
};

/// The items for which a boolean column holds. It is kept as bits and their running count.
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
  Column words_;
  Column totals_;
};

}  // namespace serrate::detail
