// Running sums, products and extremes, each of which starts again in every list at `axis`.
//
// The result has the shape of the input; `std::nullopt` flattens it first, as in NumPy. On an outer
// axis, the lists inside are aligned at their first items. A missing value is skipped, and stays
// missing. They throw AxisError at once if there is no such axis, and TypeError for strings and
// for records inside it.
#pragma once

#include "serrate/reduce.hpp"

namespace serrate {

/// The running sum. Booleans and integers are summed in 64 bits.
///
///     cumsum([[2, 2, 5], [], [1, None, -1]])  ->  [[2, 4, 9], [], [1, None, 0]]
[[nodiscard]] Array cumsum(const Array& array, Axis axis = -1, CallSite where = Here::current());

/// The running product. Booleans and integers are multiplied in 64 bits.
[[nodiscard]] Array cumprod(const Array& array, Axis axis = -1, CallSite where = Here::current());

/// The smallest number so far, which is NaN from the first NaN on.
[[nodiscard]] Array cummin(const Array& array, Axis axis = -1, CallSite where = Here::current());

/// The largest number so far, which is NaN from the first NaN on.
[[nodiscard]] Array cummax(const Array& array, Axis axis = -1, CallSite where = Here::current());

}  // namespace serrate
