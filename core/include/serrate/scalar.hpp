#pragma once

#include <cstdint>
#include <variant>

#include "serrate/array.hpp"

namespace serrate {

/// A number on the host. Like a Python number it is weak, and takes the dtype of the array that
/// it meets: `float32_array * 2.0` is `float32`. `Scalar::exactly` makes one that keeps its own.
class Scalar {
 public:
  template <Number T>
  constexpr Scalar(T value) : dtype_(widest<T>(value)) {
    if constexpr (std::is_floating_point_v<T>) {
      real_ = value;
    } else {
      integer_ = static_cast<std::int64_t>(value);  // NOLINT(bugprone-signed-char-misuse)
    }
  }

  template <Number T>
  static constexpr Scalar exactly(T value) {
    Scalar scalar(value);
    scalar.dtype_ = dtype_of<T>;
    scalar.weak_ = false;
    return scalar;
  }

  /// For a weak scalar: `boolean`, `int64`, `float64`, or `uint64` if no other can hold it.
  [[nodiscard]] constexpr DType dtype() const { return dtype_; }
  [[nodiscard]] constexpr bool is_weak() const { return weak_; }

  /// The value, converted as by `static_cast`.
  template <Number T>
  [[nodiscard]] constexpr T as() const {
    if (is_floating(dtype_)) return static_cast<T>(real_);
    return dtype_ == DType::uint64 ? static_cast<T>(static_cast<std::uint64_t>(integer_))
                                   : static_cast<T>(integer_);
  }

 private:
  template <class T>
  static constexpr DType widest(T value) {
    if (std::is_same_v<T, bool>) return DType::boolean;
    if (std::is_floating_point_v<T>) return DType::float64;
    const bool huge = dtype_of<T> == DType::uint64 && static_cast<std::int64_t>(value) < 0;
    return huge ? DType::uint64 : DType::int64;
  }

  std::int64_t integer_ = 0;
  double real_ = 0;
  DType dtype_;
  bool weak_ = true;
};

/// An argument that may be an array, a lazy value or a number. Operators cannot have default
/// arguments, so it also notes the caller's line.
struct Operand {
  std::variant<Scalar, Array> value;
  CallSite where;

  Operand(const Array& array, CallSite site = Here::current()) : value(array), where(site) {}
  Operand(Scalar scalar, CallSite site = Here::current()) : value(scalar), where(site) {}
  template <Number T>
  Operand(T number, CallSite site = Here::current()) : value(Scalar(number)), where(site) {}
};

}  // namespace serrate
