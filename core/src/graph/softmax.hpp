// The softmax of lists, as an expression that the worker can recognise.
#pragma once

#include <optional>

#include "graph/segments.hpp"

namespace serrate::detail {

struct Softmax {
  /// Reals.
  Column values;
  /// The fold of their exponentials.
  Column sums;

  /// An item counts only where `valid` holds, if that exists.
  static Column shares(const Column& values, const Column& valid, const Segments& lists);

  /// The parts of such `shares` of lists that vary in length and miss nothing, while none of its
  /// steps has been stored. For the worker.
  static std::optional<Softmax> of(const Node& shares);
};

}  // namespace serrate::detail
