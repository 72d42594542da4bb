// What histogram objects and lookups share: edges, and small tables on the device.
#pragma once

#include <algorithm>
#include <span>

#include "array/operation.hpp"

namespace serrate::detail {

/// @throws ValueError unless there are bins, and the edges, if there are any, are theirs and
/// ascend.
inline void require_bins(Index count, std::span<const double> edges) {
  if (count < 1) fail(ErrorKind::value, "there must be at least one bin");
  require_room(count, "bins");
  const auto stalls = [](double a, double b) { return !(a < b); };
  if (!edges.empty() && (std::ssize(edges) != count + 1 ||
                         std::ranges::adjacent_find(edges, stalls) != edges.end())) {
    fail(ErrorKind::value, "the bins' edges must ascend, and be one more than the bins");
  }
}

/// Integers or booleans as int64, in which a uint64 that is too large becomes the largest.
/// @throws TypeError for reals.
inline Column whole_numbers(const Column& numbers, const char* taker) {
  const DType dtype = numbers.dtype();
  if (is_floating(dtype) && !numbers.size().is(0))
    fail(ErrorKind::type, text(taker, " takes integers, not ", to_string(dtype)));
  return cast(dtype == DType::uint64 ? minimum(numbers, INT64_MAX) : numbers, DType::int64);
}

/// A flat array on the current operation's device.
template <Number T>
Array upload_table(std::span<const T> values) {
  const Operation& operation = Operation::current();
  return operation.finish(as_array(make_leaf(operation.copy_in(values))));
}

/// The numbers of such an array.
inline const Column& table_column(const Layout& table) {
  return as_lists(table)->content.as<Leaf>()->values;
}

}  // namespace serrate::detail
