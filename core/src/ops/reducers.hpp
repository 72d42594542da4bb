// The reducers on flat columns, and their use along an axis.
#pragma once

#include "layout/regroup.hpp"
#include "serrate/reduce.hpp"

namespace serrate::detail {

/// The numbers to be reduced, in their groups.
struct Groups {
  Segments segments;
  Column values;
  /// No column, if nothing can be missing.
  Column valid;
  /// Each number's position along the axis; no column if that is its position in its group.
  Column places;

  /// @throws TypeError unless the items are numbers.
  static Groups of(const Grouped& grouped, const char* taker);

  /// The same groups, in which NaN is missing.
  [[nodiscard]] Groups without_nan() const;
  /// How many numbers of each group are not missing.
  [[nodiscard]] Column counts() const;
  /// The values, with `neutral` for those that are missing.
  [[nodiscard]] Column filled(const Column& column, const Column& neutral) const;
};

/// `fold` for any dtype. Sums and products of integers are taken in 64 bits.
Column fold_any(abi::Fold kind, const Groups& groups);

/// The same for `accumulate`.
Column accumulate_any(abi::Fold kind, const Groups& groups);

/// Replaces the lists at `axis` with what `reduce` makes of their items; see `reduce_groups`.
/// @throws AxisError
Layout reduce_along(const Layout& layout, Axis axis, bool keepdims, const GroupAction& reduce);

}  // namespace serrate::detail
