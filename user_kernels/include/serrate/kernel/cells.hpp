// What one bin of a kernel's histogram holds. Threads add only integers to it, so their order
// changes no bit of the total.
#pragma once

#include <Kokkos_Core.hpp>

#include <atomic>
#include <cmath>
#include <cstring>

#include "serrate/dtype.hpp"

namespace serrate::kernel::internal {

/// The type for which every GPU has a 64-bit atomic addition.
using Word = unsigned long long;

KOKKOS_FORCEINLINE_FUNCTION Word fetch_add(Word& word, Word amount) {
#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__)
  return Kokkos::atomic_fetch_add(&word, amount);
#else
  // The threads are serrate's, and the atomics of a serial Kokkos are plain stores.
  return std::atomic_ref<Word>(word).fetch_add(amount, std::memory_order_relaxed);
#endif
}

// A cell is `words` words that start as 0. `total` sums `copies` cells that lie `stride` words
// apart.

struct Count {
  using Total = Index;
  static constexpr int words = 1;

  KOKKOS_FORCEINLINE_FUNCTION static void add(Word* cell) { fetch_add(*cell, 1); }

  KOKKOS_INLINE_FUNCTION static Total total(const Word* cell, Index stride, Index copies) {
    Word sum = 0;
    for (Index copy = 0; copy < copies; ++copy) sum += cell[copy * stride];
    return static_cast<Total>(sum);
  }
};

/// A two's-complement integer in units of the smallest double, with room for 2^77 of the largest.
/// Two more words count the infinities of each sign, and a NaN counts as both.
class ExactSum {
 public:
  using Total = double;
  static constexpr int digits = 34;
  static constexpr int words = digits + 2;

  KOKKOS_INLINE_FUNCTION static void add(Word* cell, double weight) {
    constexpr int fraction_bits = 52;
    constexpr int not_finite = 0x7FF;
    Word bits = 0;
    memcpy(&bits, &weight, sizeof bits);
    const bool is_negative = bits >> 63 != 0;
    const int exponent = static_cast<int>(bits >> fraction_bits) & not_finite;
    const Word fraction = bits % (Word{1} << fraction_bits);
    if (exponent == not_finite) {
      if (fraction != 0 || !is_negative) fetch_add(cell[digits], 1);
      if (fraction != 0 || is_negative) fetch_add(cell[digits + 1], 1);
      return;
    }
    const Word magnitude = exponent > 0 ? fraction + (Word{1} << fraction_bits) : fraction;
    const int place = exponent > 0 ? exponent - 1 : 0;
    const int shift = place % 64;
    Word amount = magnitude << shift;
    Word next = shift > 0 ? magnitude >> (64 - shift) : 0;
    // The thread whose addition wraps a digit round carries for it.
    for (int digit = place / 64; digit < digits && (amount != 0 || next != 0); ++digit) {
      const Word old = fetch_add(cell[digit], is_negative ? 0 - amount : amount);
      amount = next + Word{is_negative ? old < amount : old + amount < old};
      next = 0;
    }
  }

  KOKKOS_INLINE_FUNCTION static Total total(const Word* cell, Index stride, Index copies) {
    Word sum[words] = {};
    for (Index copy = 0; copy < copies; ++copy, cell += stride) {
      Word carry = 0;
      for (int digit = 0; digit < digits; ++digit) {
        const Word part = cell[digit] + carry;
        sum[digit] += part;
        carry = Word{part < carry || sum[digit] < part};
      }
      for (int word = digits; word < words; ++word) sum[word] += cell[word];
    }
    if (sum[digits] != 0) return sum[digits + 1] != 0 ? NAN : INFINITY;
    if (sum[digits + 1] != 0) return -INFINITY;
    if (sum[digits - 1] >> 63 == 0) return nearest(sum);
    Word carry = 1;
    for (int digit = 0; digit < digits; ++digit) {
      sum[digit] = ~sum[digit] + carry;
      carry = Word{sum[digit] < carry};
    }
    return -nearest(sum);
  }

 private:
  /// Of a sum that is not negative.
  KOKKOS_INLINE_FUNCTION static double nearest(const Word* sum) {
    constexpr int unit_exponent = -1074;
    int top = digits - 1;
    while (top > 0 && sum[top] == 0) --top;
    Word head = sum[top];
    Word rest = top > 0 ? sum[top - 1] : 0;
    int exponent = 64 * top + unit_exponent;
    for (; top > 0 && head >> 63 == 0; --exponent) {
      head = head << 1 | rest >> 63;
      rest <<= 1;
    }
    for (int digit = 0; digit < top - 1; ++digit) rest |= sum[digit];
    // The lowest bit stands for all that follow, so that the conversion rounds as if it saw them.
    return ldexp(static_cast<double>(head | Word{rest != 0}), exponent);
  }
};

}  // namespace serrate::kernel::internal
