// Turning an outer axis into an inner one, for reductions, scans and sorts along it. The lists of a
// group are aligned at their first items, and the items at each position become a group:
//
//     [[a, b], [], [c]]  ->  [[a, c], [b]]
#pragma once

#include <functional>

#include "layout/layout.hpp"

namespace serrate::detail {

/// Items in groups.
struct Grouped {
  Segments segments;
  Layout items;
  /// False, if it exists, for the items of regular lists that are missing.
  Column live{};
  /// Each item's position along the axis; no column if that is its position in its group.
  Column places{};

  /// Where an item is neither missing nor in a list that is; no column if that is everywhere.
  [[nodiscard]] Column valid() const;
  /// The items without their option.
  [[nodiscard]] Layout content() const { return unwrap(items).content; }
  /// `places`, as a column in every case.
  [[nodiscard]] Column positions() const { return places ? places : segments.ranks(); }
};

/// It is given groups of numbers, strings or records, never of lists.
using GroupAction = std::function<Layout(const Grouped&)>;

/// One item for each group. `reduce` gives one for each of its groups too.
Layout reduce_groups(const Grouped& groups, const GroupAction& reduce);

/// The items in their own lists, replaced by those that `change` gives, one for each.
Layout transform_groups(const Grouped& groups, const GroupAction& change);

/// `transform_groups` for the lists at `axis`.
/// @throws AxisError
Layout transform_along(const Layout& layout, int axis, const GroupAction& change);

}  // namespace serrate::detail
