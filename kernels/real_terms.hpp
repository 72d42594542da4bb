// A double as an integer and a binary place, and back. Place 0 is the lowest that a double has.
#pragma once

#include <cmath>
#include <cstdint>

#include "kernels/portability.hpp"

namespace serrate::kernels {

using Unsigned128 = __uint128_t;

/// `mantissa` from place `exponent - 1` on, negated if `sign` is -1 and not 0.
struct Term {
  static constexpr int not_finite = 2047;
  static constexpr std::uint64_t leading_bit = std::uint64_t{1} << 52U;

  SERRATE_INLINE explicit Term(double value) {
    const auto bits = bit_cast<std::uint64_t>(value);
    const auto biased = static_cast<int>(bits >> 52U & 2047U);
    sign = bits >> 63U != 0 ? -1 : 0;
    exponent = larger(biased, 1);
    mantissa = (bits & (leading_bit - 1)) | (biased != 0 ? leading_bit : 0);
  }

  SERRATE_INLINE bool is_nan() const { return mantissa != leading_bit; }
  /// Of the last set bit, if the term is not zero.
  SERRATE_INLINE int last_place() const { return exponent - 1 + lowest_bit(mantissa); }

  int sign;
  int exponent;
  std::uint64_t mantissa;
};

/// The double that is nearest to an integer from `place` on. It rounds once, so an exact total has
/// the same bits however it was held.
SERRATE_INLINE double rounded(Unsigned128 magnitude, int place) {
  // The last of 64 bits stands for all below it.
  for (; magnitude >> 64U != 0; ++place) magnitude = magnitude >> 1U | (magnitude & 1U);
  return std::ldexp(static_cast<double>(static_cast<std::uint64_t>(magnitude)), place - 1074);
}

}  // namespace serrate::kernels
