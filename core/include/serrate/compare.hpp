// Comparing within a tolerance, comparing whole arrays, and comparing with a plain string.
#pragma once

#include <concepts>
#include <string_view>

#include "serrate/async_value.hpp"

namespace serrate {

/// `a` is close to a finite `b` if `|a - b| <= atol + rtol * |b|`.
struct Tolerance {
  double rtol = 1e-5;
  double atol = 1e-8;
  /// Whether NaN is close to NaN.
  bool equal_nan = false;
};

/// Whether each number of `a` is close to that of `b`, with which it is broadcast.
/// @throws TypeError for records and strings.
[[nodiscard]] Array isclose(const Operand& a, const Operand& b, const Tolerance& tolerance = {},
                            CallSite where = Here::current());

/// What, besides their values, two arrays must share to be equal.
struct Likeness {
  /// If false, any two integer dtypes are alike, and any two real ones.
  bool dtype_exact = true;
  /// Whether the names of records count, and the difference of strings and bytestrings.
  bool check_parameters = true;
  /// Whether a regular dimension differs from a variable one with the same lengths.
  bool check_regular = true;
};

/// Whether two arrays have the same type, lengths, missing values and values. Nothing is broadcast,
/// and a difference in shape gives false rather than an error. The order of fields does not count.
[[nodiscard]] AsyncValue<bool> array_equal(const Array& a, const Array& b, bool equal_nan = false,
                                           const Likeness& likeness = {},
                                           CallSite where = Here::current());

/// As `array_equal`, except that numbers need only be close.
[[nodiscard]] AsyncValue<bool> almost_equal(const Array& a, const Array& b,
                                            const Tolerance& tolerance = {},
                                            const Likeness& likeness = {},
                                            CallSite where = Here::current());

/// A plain string. Unlike a `std::string_view`, it cannot be made of the 0 in `x == 0`.
struct Text {
  std::string_view bytes;

  template <std::convertible_to<std::string_view> String>
  Text(const String& string) : bytes(string) {}
};

/// Whether each string or bytestring has the bytes of `text`.
///
///     particles[particles["kind"] == "mu"]
///
/// @throws TypeError for numbers and records.
[[nodiscard]] Array equal(const Operand& strings, Text text, CallSite where = Here::current());
/// The opposite of `equal`.
[[nodiscard]] Array not_equal(const Operand& strings, Text text, CallSite where = Here::current());

[[nodiscard]] inline Array operator==(const Operand& strings, Text text) {
  return equal(strings, text, strings.where);
}
[[nodiscard]] inline Array operator==(Text text, const Operand& strings) {
  return equal(strings, text, strings.where);
}
[[nodiscard]] inline Array operator!=(const Operand& strings, Text text) {
  return not_equal(strings, text, strings.where);
}
[[nodiscard]] inline Array operator!=(Text text, const Operand& strings) {
  return not_equal(strings, text, strings.where);
}

}  // namespace serrate
