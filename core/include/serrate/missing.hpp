// Making, finding and removing missing values. Each throws AxisError at once if there is no such
// axis.
#pragma once

#include "serrate/reduce.hpp"

namespace serrate {

/// The first item of each list at `axis`, or a missing value where the list is empty.
///
///     firsts([[1, 2], [], [3]])  ->  [1, None, 3]
[[nodiscard]] Array firsts(const Array& array, int axis = 1, CallSite where = Here::current());

/// Removes the missing items at `axis`, or at every axis.
///
///     drop_none([[1, None], None])  ->  [[1]]
[[nodiscard]] Array drop_none(const Array& array, Axis axis = std::nullopt,
                              CallSite where = Here::current());

}  // namespace serrate
