#include "ops/promotion.hpp"

#include <limits>

#include "array/operation.hpp"

namespace serrate::detail {
namespace {

int rank_of_kind(DType dtype) {
  return is_floating(dtype) ? 2 : static_cast<int>(is_integer(dtype));
}

Column extreme(DType dtype, bool high) {
  return with_type(dtype, [&]<class T>(T) {
    using Limits = std::numeric_limits<T>;
    if constexpr (Limits::has_infinity) {
      return constant(high ? Limits::infinity() : -Limits::infinity(), dtype);
    } else {
      return constant(high ? Limits::max() : Limits::lowest(), dtype);
    }
  });
}

}  // namespace

DType common_dtype(std::span<const Numbers> operands) {
  DType strong = DType::boolean;
  DType weak = DType::boolean;
  for (const Numbers& operand : operands) {
    DType& dtype = operand.is_weak() ? weak : strong;
    dtype = promote(dtype, operand.values.dtype());
  }
  return rank_of_kind(weak) > rank_of_kind(strong) ? weak : strong;
}

DType common_real_dtype(std::span<const Numbers> operands) {
  const DType common = common_dtype(operands);
  if (is_floating(common)) return common;
  DType real = DType::float32;
  for (const Numbers& operand : operands) {
    if (!operand.is_weak() || common == DType::int64) real = promote(real, operand.values.dtype());
  }
  return real;
}

bool fits(Scalar number, DType dtype) {
  if (!is_integer(dtype) || !is_integer(number.dtype())) return true;
  if (number.dtype() == DType::uint64 && number.as<Index>() < 0) return dtype == DType::uint64;
  const auto value = number.as<Index>();
  return value >= *lowest(dtype).constant() &&
         (dtype == DType::uint64 || value <= *highest(dtype).constant());
}

Column converted(const Numbers& operand, DType dtype) {
  if (!operand.plain) return cast(operand.values, dtype);
  const Scalar number = *operand.plain;
  if (number.is_weak() && !fits(number, dtype)) {
    const std::string digits = number.dtype() == DType::uint64 ? text(number.as<std::uint64_t>())
                                                               : text(number.as<Index>());
    fail(ErrorKind::overflow,
         text("the integer ", digits, " is out of bounds for ", to_string(dtype)));
  }
  // Converting a real to an integer is left to the kernels, which define every case.
  if (is_floating(number.dtype()) && is_integer(dtype))
    return cast(constant(number, number.dtype()), dtype);
  return constant(number, dtype);
}

Column lowest(DType dtype) { return extreme(dtype, false); }

Column highest(DType dtype) { return extreme(dtype, true); }

}  // namespace serrate::detail
