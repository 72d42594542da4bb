// Each transcendental function on one vector of reals. Most are SLEEF's. The others are identities
// over SLEEF's, where its own function overflows early or takes several times as long.
//
// Only lanes are ever selected, never whole vectors, so no result depends on its neighbours.
#pragma once

#include <cstdint>
#include <limits>
#include <numbers>
#include <type_traits>

#include "serrate/abi/opcodes.hpp"

namespace serrate::backend {

/// `Set` has the vector types `Floats` and `Doubles`, the functions of `SERRATE_SLEEF_FUNCTIONS`,
/// `sqrt`, and `all(mask)`.
template <class Set, class T>
class VectorFunctions {
  using Op = abi::Op;
  static constexpr bool is_float = std::is_same_v<T, float>;
  static auto vector_type() {
    if constexpr (is_float) {
      return typename Set::Floats{};
    } else {
      return typename Set::Doubles{};
    }
  }

 public:
  using Vector = decltype(vector_type());

  template <Op op>
  static Vector apply(Vector a, [[maybe_unused]] Vector b) {
    // clang-format off
    if constexpr (op == Op::power) return Set::pow(a, b);
    else if constexpr (op == Op::hypot) return hypot(a, b);
    else if constexpr (op == Op::exp) return Set::exp(a);
    else if constexpr (op == Op::exp2) return Set::exp2(a);
    else if constexpr (op == Op::expm1) return Set::expm1(a);
    else if constexpr (op == Op::log) return Set::log(a);
    else if constexpr (op == Op::log2) return Set::log2(a);
    else if constexpr (op == Op::log10) return Set::log10(a);
    else if constexpr (op == Op::log1p) return log1p(a);
    else if constexpr (op == Op::cbrt) return Set::cbrt(a);
    else if constexpr (op == Op::sin) return Set::sin(a);
    else if constexpr (op == Op::cos) return Set::cos(a);
    else if constexpr (op == Op::tan) return Set::tan(a);
    else if constexpr (op == Op::asin) return Set::asin(a);
    else if constexpr (op == Op::acos) return Set::acos(a);
    else if constexpr (op == Op::atan) return Set::atan(a);
    else if constexpr (op == Op::atan2) return Set::atan2(a, b);
    else if constexpr (op == Op::sinh) return sinh(a);
    else if constexpr (op == Op::cosh) return cosh(a);
    else if constexpr (op == Op::tanh) return Set::tanh(a);
    else if constexpr (op == Op::asinh) return asinh(a);
    else if constexpr (op == Op::acosh) return acosh(a);
    else if constexpr (op == Op::atanh) return atanh(a);
    else if constexpr (op == Op::erf) return Set::erf(a);
    else if constexpr (op == Op::erfc) return Set::erfc(a);
    else static_assert(sizeof(T) == 0, "this opcode has no vector function");
    // clang-format on
  }

  /// For floats: `x` to the power of `y`, given `size`, which is `exp2(y * log2(|x|))`.
  static Vector signed_power(Vector x, Vector y, Vector size) {
    const Bits whole = __builtin_convertvector(magnitude(y) < 0x1p31F ? y : Vector{}, Bits);
    const Bits is_whole = __builtin_convertvector(whole, Vector) == y;
    return where((size >= 0) & (is_whole | (sign(x) == 0)), flipped(size, sign(x) & -(whole & 1)),
                 [&] { return Set::pow(x, y); });
  }

 private:
  /// Integers as wide as the lanes. A comparison gives 0 or -1 in each.
  using Bits = decltype(Vector{} < Vector{});

  static constexpr T one = 1;
  static constexpr T half = 0.5;
  static constexpr T ln2 = std::numbers::ln2_v<T>;
  static constexpr T nan = std::numeric_limits<T>::quiet_NaN();
  static constexpr T most = std::numeric_limits<T>::max();
  /// Up to here SLEEF's `sinh` holds, and `exp` is finite.
  static constexpr T most_exponent = is_float ? 88 : 709;
  /// From here on, adding 1 to a number changes nothing, and its square is still finite.
  static constexpr T huge = 0x1p60;

  static Bits bits(Vector x) { return __builtin_bit_cast(Bits, x); }
  static Bits sign(Vector x) { return bits(x) & bits(-Vector{}); }
  static Vector flipped(Vector x, Bits signs) {
    return __builtin_bit_cast(Vector, bits(x) ^ signs);
  }
  static Vector magnitude(Vector x) { return flipped(x, sign(x)); }

  /// `usual` in the lanes of `holds`, and `rare()` in the others, if there are any.
  template <class Rare>
  static Vector where(Bits holds, Vector usual, const Rare& rare) {
    if (Set::all(holds)) [[likely]]
      return usual;
    return holds ? usual : rare();
  }

  /// `exp(x) / 2`, which is finite a little further than `exp(x)`.
  static Vector half_exp(Vector x) {
    const Vector root = Set::exp(half * x);
    return half * root * root;
  }

  static Vector sinh(Vector x) {
    return where(magnitude(x) <= most_exponent, Set::sinh(x),
                 [&] { return flipped(half_exp(magnitude(x)), sign(x)); });
  }

  static Vector cosh(Vector x) {
    const Vector size = magnitude(x);
    const Vector rising = Set::exp(size);
    return where(size <= most_exponent, half * rising + half / rising,
                 [&] { return half_exp(size); });
  }

  /// For `x` below `huge`. SLEEF's would drop the last bit of a subnormal number.
  static Vector moderate_log1p(Vector x) { return magnitude(x) < one / huge ? x : Set::log1p(x); }

  static Vector log1p(Vector x) {
    return where(x < huge, moderate_log1p(x), [&] { return Set::log(x); });
  }

  static Vector asinh(Vector x) {
    const Vector size = magnitude(x);
    const Vector square = x * x;
    const Vector usual = moderate_log1p(size + square / (one + Set::sqrt(one + square)));
    return flipped(where(size < huge, usual, [&] { return Set::log(size) + ln2; }), sign(x));
  }

  static Vector acosh(Vector x) {
    const Vector above = x < one ? nan : x - one;
    const Vector usual = Set::log1p(above + Set::sqrt(above * (x + one)));
    return where(x < huge, usual, [&] { return Set::log(x) + ln2; });
  }

  static Vector atanh(Vector x) {
    const Vector size = magnitude(x);
    const Vector ratio = size > one ? nan : (size + size) / (one - size);
    return flipped(half * moderate_log1p(ratio), sign(x));
  }

  static Vector hypot(Vector x, Vector y) {
    // Below this, the smaller square may have lost bits that count.
    constexpr T least = std::numeric_limits<T>::min() * huge;
    const Vector sum = x * x + y * y;
    const Bits are_zero = (x == 0) & (y == 0);
    return where(((sum >= least) & (sum <= most)) | are_zero, Set::sqrt(sum),
                 [&] { return Set::hypot(x, y); });
  }
};

}  // namespace serrate::backend
