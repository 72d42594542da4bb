// The derivative of a function's value with respect to each item of one node.
#pragma once

#include "graph/column.hpp"

namespace serrate::detail {

/// `factor * value` where `live` holds, and exactly zero elsewhere.
///
/// The mask is kept apart so that an item which does not reach the result, being missing, filtered
/// out or in the other branch of a `where`, has a gradient of zero even if its own is infinite.
/// The factor, a power of two or its negative, is kept apart so that `a - b` gives both operands
/// the same column.
struct Adjoint {
  /// Uniform, or of the node's size. No column means zero everywhere.
  Column value{};
  /// No column, if every item is live or the adjoint `is_sparse`.
  Column live{};
  double factor = 1;
  /// Whether the live items are those whose value is not zero.
  bool is_sparse = false;

  explicit operator bool() const { return static_cast<bool>(value); }

  /// Which items are live; no column if all are.
  [[nodiscard]] Column mask() const { return is_sparse ? differs(value, 0) : live; }
  /// The value with zeros where it is not live, and still without the factor.
  [[nodiscard]] Column masked() const;
  /// The derivative itself.
  [[nodiscard]] Column plain() const;

  [[nodiscard]] Adjoint with(Column other) const { return {std::move(other), mask(), factor}; }
  [[nodiscard]] Adjoint times(const Column& slope) const;
  [[nodiscard]] Adjoint over(const Column& divisor) const { return with(value / divisor); }
  [[nodiscard]] Adjoint scaled(double by) const { return {value, live, factor * by, is_sparse}; }
  [[nodiscard]] Adjoint only_where(const Column& flags) const {
    return flags ? Adjoint{value, both(mask(), flags), factor} : *this;
  }

  /// The adjoint at `positions()`. One that is the same everywhere needs no positions.
  template <class Positions>
  [[nodiscard]] Adjoint taken(const Positions& positions) const {
    const auto take = [&](const Column& column) {
      return !column || column.is_uniform() ? column : gather(column, positions());
    };
    return {take(value), take(live), factor, is_sparse};
  }

  /// For the sums of some of `masked()`. A sum of nothing, or of nothing live, is not live.
  [[nodiscard]] Adjoint summed(const Column& sums, bool may_lack_terms) const;
};

Adjoint operator+(const Adjoint& a, const Adjoint& b);

}  // namespace serrate::detail
