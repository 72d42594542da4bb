#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <type_traits>

namespace serrate {

/// The type of every length and position.
using Index = std::int64_t;

/// The element types of arrays, named as in NumPy.
enum class DType : std::uint8_t {
  boolean,
  int8,
  int16,
  int32,
  int64,
  uint8,
  uint16,
  uint32,
  uint64,
  float32,
  float64,
};

/// Every dtype, in order.
inline constexpr std::array all_dtypes{DType::boolean, DType::int8,    DType::int16,  DType::int32,
                                       DType::int64,   DType::uint8,   DType::uint16, DType::uint32,
                                       DType::uint64,  DType::float32, DType::float64};

/// A C++ type that has a `DType`.
template <class T>
concept Number = std::is_arithmetic_v<T> && sizeof(T) <= sizeof(double);

/// Returns `function(T{})`, where `T` is the C++ type of `dtype`. The other facts about a dtype
/// follow from this one table.
template <class Function>
constexpr decltype(auto) with_type(DType dtype, const Function& function) {
  switch (dtype) {
    case DType::boolean: return function(bool{});
    case DType::int8: return function(std::int8_t{});
    case DType::int16: return function(std::int16_t{});
    case DType::int32: return function(std::int32_t{});
    case DType::int64: return function(std::int64_t{});
    case DType::uint8: return function(std::uint8_t{});
    case DType::uint16: return function(std::uint16_t{});
    case DType::uint32: return function(std::uint32_t{});
    case DType::uint64: return function(std::uint64_t{});
    case DType::float32: return function(float{});
    case DType::float64: break;
  }
  return function(double{});
}

/// Whether `dtype` is `float32` or `float64`.
constexpr bool is_floating(DType dtype) {
  return with_type(dtype, []<class T>(T) { return std::is_floating_point_v<T>; });
}

/// Whether `dtype` is an integer; `boolean` is not.
constexpr bool is_integer(DType dtype) {
  return dtype != DType::boolean &&
         with_type(dtype, []<class T>(T) { return std::is_integral_v<T>; });
}

/// Whether `dtype` is a signed integer.
constexpr bool is_signed(DType dtype) {
  return is_integer(dtype) && with_type(dtype, []<class T>(T) { return std::is_signed_v<T>; });
}

/// Whether `dtype` is an unsigned integer; `boolean` is not.
constexpr bool is_unsigned(DType dtype) { return is_integer(dtype) && !is_signed(dtype); }

/// The bytes that one element takes.
constexpr Index item_size(DType dtype) {
  return with_type(dtype, [](auto zero) { return static_cast<Index>(sizeof zero); });
}

/// The integer type of that signedness and width.
constexpr DType integer_dtype(bool with_sign, Index bytes) {
  const int step = bytes >= 8 ? 3 : static_cast<int>(bytes / 2);
  return static_cast<DType>(static_cast<int>(with_sign ? DType::int8 : DType::uint8) + step);
}

/// The `DType` of a C++ type.
template <Number T>
inline constexpr DType dtype_of =
    std::is_same_v<T, bool>     ? DType::boolean
    : std::is_same_v<T, float>  ? DType::float32
    : std::is_same_v<T, double> ? DType::float64
                                : integer_dtype(std::is_signed_v<T>, sizeof(T));

/// The type in which NumPy 2 combines two arrays: `promote(int32, float32)` is `float64`.
constexpr DType promote(DType a, DType b) {
  if (a == b || b == DType::boolean) return a;
  if (a == DType::boolean) return b;
  if (is_floating(a) || is_floating(b)) {
    const DType other = a == DType::float32 ? b : a;
    const bool fits = (a == DType::float32 || b == DType::float32) && item_size(other) <= 2;
    return fits ? DType::float32 : DType::float64;
  }
  if (is_signed(a) == is_signed(b)) return item_size(a) > item_size(b) ? a : b;
  const DType with_sign = is_signed(a) ? a : b;
  const DType without = is_signed(a) ? b : a;
  if (item_size(with_sign) > item_size(without)) return with_sign;
  return without == DType::uint64 ? DType::float64 : integer_dtype(true, 2 * item_size(without));
}

/// NumPy's name for `dtype`, such as `"float32"` or `"bool"`.
[[nodiscard]] std::string_view to_string(DType dtype);

/// The inverse of `to_string`.
/// @throws TypeError if serrate has no such element type.
[[nodiscard]] DType parse_dtype(std::string_view name);

}  // namespace serrate
