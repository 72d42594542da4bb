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

}  // namespace serrate::detail
