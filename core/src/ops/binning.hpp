// Finding the bin of each number along one axis of a histogram.
#pragma once

#include "graph/column.hpp"
#include "serrate/histogram.hpp"

namespace serrate::detail {

struct Binning {
  Column edges;
  /// The int64 bin of each number. A number that has none gets -1 or the count of bins.
  Column bins;
};

/// Equal bins have edges of the real `dtype`, and the numbers meet them in it, unless that would
/// round large integers. Only the numbers where `valid` holds have a bin.
/// @throws ValueError for bins that are not finite or do not ascend.
Binning bin_numbers(const Bins& bins, const Column& numbers, const Column& valid, DType dtype);

}  // namespace serrate::detail
