// Reductions, which skip missing values.
//
// With an axis, a reducer combines the items of each list at that depth; a negative axis counts
// from the innermost. On an outer axis, the lists inside are aligned at their first items. With
// no axis it combines every number into an AsyncValue, which `sum<double>(x)` converts.
//
// They throw AxisError at once if there is no such axis, and TypeError for records and strings.
#pragma once

#include <optional>

#include "serrate/async_value.hpp"

namespace serrate {

/// An axis, or `std::nullopt` for all of them.
using Axis = std::optional<int>;

struct ReduceOptions {
  /// Leaves the reduced dimension in place with a size of 1, so that the result broadcasts
  /// against its input or, for positions, indexes it.
  bool keepdims = false;
  /// Whether an empty list gives a missing value rather than the identity. By default it does for
  /// `ptp` and for the extremes and their positions, whose identities are the dtype's extremes
  /// and -1.
  std::optional<bool> mask_identity{};
  /// For `min` and `max`, a value that takes part in every list.
  std::optional<Scalar> initial{};
};

#define SERRATE_REDUCER(name, Default)                                                       \
  [[nodiscard]] Array name(const Array& array, Axis axis, const ReduceOptions& options = {}, \
                           CallSite where = Here::current());                                \
  template <class T = Default>                                                               \
  [[nodiscard]] AsyncValue<T> name(const Array& array, CallSite where = Here::current()) {   \
    return {name(array, std::nullopt, {}, where), where};                                    \
  }

/// The sum. Booleans and integers are summed in 64 bits.
///
///     sum([[1, 2], [], [3]], 1)  ->  [3, 0, 3]
SERRATE_REDUCER(sum, Value)
/// The product. Booleans and integers are multiplied in 64 bits.
SERRATE_REDUCER(prod, Value)
/// The smallest number, or NaN if there is one.
SERRATE_REDUCER(min, Value)
/// The largest number, or NaN if there is one.
SERRATE_REDUCER(max, Value)
/// The position of the first smallest number, or of the first NaN. Missing values are counted.
SERRATE_REDUCER(argmin, std::optional<Index>)
/// The position of the first largest number, or of the first NaN. Missing values are counted.
///
///     jets[argmax(jets["pt"], 1, {.keepdims = true})]  ->  each event's hardest jet, if any
SERRATE_REDUCER(argmax, std::optional<Index>)
/// Whether some number is not zero.
SERRATE_REDUCER(any, bool)
/// Whether no number is zero.
SERRATE_REDUCER(all, bool)
/// How many numbers or strings are not missing.
SERRATE_REDUCER(count, Index)
/// How many numbers are neither missing nor zero.
SERRATE_REDUCER(count_nonzero, Index)
/// The largest number less the smallest, in their dtype. With `mask_identity` off an empty list
/// gives 0, and the dtype is promoted with int64.
SERRATE_REDUCER(ptp, Value)

/// `sum`, with NaN taken as missing.
SERRATE_REDUCER(nansum, Value)
/// `prod`, with NaN taken as missing.
SERRATE_REDUCER(nanprod, Value)
/// `min`, with NaN taken as missing.
SERRATE_REDUCER(nanmin, Value)
/// `max`, with NaN taken as missing.
SERRATE_REDUCER(nanmax, Value)
/// `argmin`, with NaN taken as missing.
SERRATE_REDUCER(nanargmin, std::optional<Index>)
/// `argmax`, with NaN taken as missing.
SERRATE_REDUCER(nanargmax, std::optional<Index>)

#undef SERRATE_REDUCER

}  // namespace serrate
