// NumPy 2's rules for the dtypes of operands.
#pragma once

#include <optional>
#include <span>

#include "graph/column.hpp"

namespace serrate::detail {

/// One operand's numbers.
struct Numbers {
  Column values;
  /// For a number on the host.
  std::optional<Scalar> plain{};

  [[nodiscard]] bool is_weak() const { return plain && plain->is_weak(); }
};

/// A weak number changes the dtype only if its kind is higher: integer over boolean, real over
/// integer.
DType common_dtype(std::span<const Numbers> operands);

/// The smallest real dtype that holds every operand, as for `sqrt` and `hypot`.
DType common_real_dtype(std::span<const Numbers> operands);

/// Whether `dtype` can hold a number on the host, if that is an integer.
bool fits(Scalar number, DType dtype);

/// @throws OverflowError for a weak integer that `dtype` cannot hold.
Column converted(const Numbers& operand, DType dtype);

/// The lowest and the highest value, which for reals are infinite.
Column lowest(DType dtype);
Column highest(DType dtype);

}  // namespace serrate::detail
