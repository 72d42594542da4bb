// Turning an outer axis into an inner one, for reductions and sorts along it.
#pragma once

#include "layout/layout.hpp"

namespace serrate::detail {

/// For each group of lists, the items at one position of those lists become a group of their own:
///
///     [[a, b], [], [c]]  ->  [[a, c], [b]]
struct Regrouped {
  /// For each old group, its new groups: as many as its longest list has items.
  Segments shape;
  Segments groups;
  /// For each item of the new groups, its position among the lists' items, and its list.
  Column positions;
  Column lists;
};

/// `groups` divides the lists that `lists` describes.
Regrouped regroup(const Segments& groups, const List& lists);

}  // namespace serrate::detail
