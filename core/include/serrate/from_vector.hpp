#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <type_traits>
#include <vector>

#include "serrate/convert.hpp"
#include "serrate/missing.hpp"

namespace serrate {

/// An array of strings on the CPU.
[[nodiscard]] Array from_strings(std::span<const std::string> strings,
                                 CallSite where = Here::current());

/// An array on the CPU whose type follows from `T` alone, whatever the values: a number, an
/// `std::string`, or an `std::vector` or `std::optional` of those. `to_vector<T>` is its inverse,
/// and `zip` makes records of such arrays.
///
///     from_vector<std::vector<std::optional<float>>>({{1, 2}, {}})  ->  2 * var * ?float32
template <class T>
[[nodiscard]] Array from_vector(const std::vector<T>& items, CallSite where = Here::current()) {
  if constexpr (std::is_same_v<T, bool>) {
    const std::vector<std::uint8_t> bytes(items.begin(), items.end());
    const std::array<Index, 1> shape{std::ssize(bytes)};
    return from_dense(bytes.data(), DType::boolean, shape, where);
  } else if constexpr (Number<T>) {
    return from_values(items, where);
  } else if constexpr (std::is_same_v<T, std::string>) {
    return from_strings(items, where);
  } else if constexpr (std::is_same_v<T, std::optional<typename T::value_type>>) {
    std::vector<typename T::value_type> values;
    std::vector<bool> valid;
    for (const T& item : items) {
      values.push_back(item.value_or(typename T::value_type()));
      valid.push_back(item.has_value());
    }
    return mask(from_vector(values, where), from_vector(valid, where), true, where);
  } else {
    std::vector<typename T::value_type> values;
    std::vector<Index> offsets{0};
    for (const T& list : items) {
      values.insert(values.end(), list.begin(), list.end());
      offsets.push_back(std::ssize(values));
    }
    return from_offsets(offsets, from_vector(values, where), where);
  }
}

}  // namespace serrate
