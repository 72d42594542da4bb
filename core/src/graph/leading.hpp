// The first items of each sorted list, as an expression that the worker can recognise.
#pragma once

#include <optional>

#include "graph/segments.hpp"

namespace serrate::detail {

struct Leading {
  /// A `Primitive::sort`.
  Column order;
  /// The bounds of the lists of chosen items.
  Column starts;
  /// The sort's keys are these, or if it `descends` their negatives or complements.
  Column keys;
  bool descends = false;

  /// The start of the `order` of each of the lists `from`, for as many items as `to` has there.
  static Column positions(const Column& order, const Segments& from, const Segments& to);

  /// The parts of such `positions`, while the sort has yet to run. For the worker.
  static std::optional<Leading> of(const Node& positions);
};

}  // namespace serrate::detail
