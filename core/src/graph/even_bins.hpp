// The bins of reals among evenly spaced thresholds, as an expression that the worker can recognise.
#pragma once

#include <optional>

#include "graph/column.hpp"

namespace serrate::detail {

struct EvenBins {
  Column values;
  /// Of the values' dtype. Each lies within a small part of a `step` of where even spacing puts it.
  Column thresholds;

  /// One less than the number of thresholds that are at most each value, so -1 for NaN. The
  /// arithmetic finds the nearest threshold, and one comparison with it decides.
  [[nodiscard]] Column numbers(double low, double step, Index count) const;

  /// The parts of such `numbers`, while none of its steps has been stored. For the worker.
  static std::optional<EvenBins> of(const Column& numbers);
};

}  // namespace serrate::detail
