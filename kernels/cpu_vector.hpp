// Vectors of 16 bytes, which every CPU has, for the loops that no compiler vectorises by itself.
#pragma once

#include <array>
#include <cstdint>
#include <cstring>
#include <type_traits>

#include "kernels/arithmetic.hpp"

namespace serrate::kernels {

/// A class, since GCC drops the attribute of an alias that is a template's argument.
template <class T>
struct VectorOf {
  using type [[gnu::vector_size(16)]] = T;
};

template <class T>
struct CpuVector {
  static constexpr int lanes = 16 / sizeof(T);
  using Values = typename VectorOf<T>::type;
  /// Counters, and masks of 0 or -1. A lane of 64 bits takes two equal words, since SSE2 compares
  /// no wider integers.
  using Words = typename VectorOf<std::conditional_t<lanes != 0, std::int32_t, T>>::type;
  using Square = std::array<Values, lanes>;

  static Values load(const T* from) {
    Values values;
    std::memcpy(&values, from, sizeof values);
    return values;
  }

  static void store(T* to, Values values) { std::memcpy(to, &values, sizeof values); }

  static Values all(T value) { return value - Values{}; }

  /// `function(lane)` in each lane.
  template <class Function>
  static Words words(const Function& function) {
    return Words{function(0), function(lanes / 4), function(lanes / 2), function(lanes - 1)};
  }

  static std::int32_t word(Words words, int lane) { return words[lane * (4 / lanes)]; }

  template <class Vector>
  static Vector choose(Words mask, Vector if_set, Vector if_clear) {
    return bit_cast<Vector>((bit_cast<Words>(if_set) & mask) | (bit_cast<Words>(if_clear) & ~mask));
  }

  static Words are_nan(Values values) {
    if constexpr (std::is_floating_point_v<T>) {
      return bit_cast<Words>(values != values);  // NOLINT(misc-redundant-expression)
    } else {
      return Words{};
    }
  }

  /// Where `a >= b` does not hold.
  static Words not_at_least(Values a, Values b) {
    if constexpr (std::is_same_v<T, std::int64_t>) {
      // The sign of the difference, corrected where that overflows.
      const auto difference = bit_cast<Values>(wrapping(a) - wrapping(b));
      const Words signs = bit_cast<Words>(difference ^ ((a ^ b) & (difference ^ a))) >> 31;
      return __builtin_shufflevector(signs, signs, 1, 1, 3, 3);
    } else {
      return ~bit_cast<Words>(a >= b);
    }
  }

  static auto wrapping(Values values) {
    return bit_cast<typename VectorOf<Wrapping<T>>::type>(values);
  }

  static Square transposed(const Square& rows) {
    if constexpr (lanes == 2) {
      return {Values{rows[0][0], rows[1][0]}, Values{rows[0][1], rows[1][1]}};
    } else {
      const Square mixed{low(rows[0], rows[2]), high(rows[0], rows[2]), low(rows[1], rows[3]),
                         high(rows[1], rows[3])};
      return {low(mixed[0], mixed[2]), high(mixed[0], mixed[2]), low(mixed[1], mixed[3]),
              high(mixed[1], mixed[3])};
    }
  }

 private:
  static Values low(Values a, Values b) { return __builtin_shufflevector(a, b, 0, 4, 1, 5); }
  static Values high(Values a, Values b) { return __builtin_shufflevector(a, b, 2, 6, 3, 7); }
};

}  // namespace serrate::kernels
