// Short names for the expressions on real numbers that many operations need.
#pragma once

#include <limits>

#include "graph/column.hpp"

namespace serrate::detail {

/// A uniform float64.
inline Column real(double value) { return constant(value, DType::float64); }
inline Column as_real(const Column& values) { return cast(values, DType::float64); }

/// The dtype itself if it is real, and else float64.
constexpr DType real_dtype(DType dtype) { return is_floating(dtype) ? dtype : DType::float64; }

inline Column is_nan(const Column& values) {
  return is_floating(values.dtype()) ? differs(values, values) : truth(false);
}

inline Column is_finite(const Column& values) {
  if (!is_floating(values.dtype())) return truth(true);
  return compute(abi::Op::absolute, values) <
         constant(std::numeric_limits<double>::infinity(), values.dtype());
}

/// The square root of a sum of squares. At zero its gradient is zero, and not infinite.
inline Column root_of_squares(const Column& total) {
  return compute(abi::Op::sqrt, where(equal(total, 0), 0, total));
}

}  // namespace serrate::detail
