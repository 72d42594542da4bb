#pragma once

#include "serrate/array.hpp"

namespace serrate {

/// The distance from each point of `a` to each point of `b`: Euclidean for `p` = 2, and the sum of
/// the absolute differences for `p` = 1.
///
///     cdist([[0, 0], [3, 4]], [[0, 0], [0, 4]])  ->  [[0, 4], [5, 3]]
///
/// The innermost axis holds the coordinates, and the one around it a set of points. Either may be
/// jagged. The axes further out are broadcast. A distance is missing if either point or any of
/// their coordinates is. Its gradient is zero where it is zero. Integers give float64.
/// @throws ValueError for another `p`, and for points that differ in their number of coordinates:
/// at once if the types tell, and otherwise at a read.
/// @throws AxisError for fewer than two dimensions, and TypeError for anything but numbers.
[[nodiscard]] Array cdist(const Array& a, const Array& b, double p = 2,
                          CallSite where = Here::current());

}  // namespace serrate
