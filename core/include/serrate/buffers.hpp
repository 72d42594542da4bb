// Arrays as Awkward Array's forms and flat buffers, the way to exchange them with that library.
#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <span>
#include <string>
#include <string_view>

#include "serrate/convert.hpp"

namespace serrate {

/// An array taken apart.
struct Buffers {
  /// The tree of nodes, as JSON.
  std::string form;
  Index length = 0;
  /// Flat buffers by form key and role, such as "node0-offsets".
  std::map<std::string, Dense> container;
};

/// Gives the bytes, in native order, for a node's form key and a role such as "offsets" or "data".
/// They must last until `from_buffers` returns.
using BufferSource =
    std::function<std::span<const std::byte>(std::string_view form_key, std::string_view role)>;

/// An array on the CPU, from a copy of the buffers that the JSON `form` names.
/// @throws ValueError for a malformed form, a short buffer, offsets that fall or overrun, or an
/// index out of range, with its position; NotImplementedError for unions, complex numbers, times
/// and float16.
[[nodiscard]] Array from_buffers(std::string_view form, Index length, const BufferSource& source,
                                 CallSite where = Here::current());

/// The inverse of `to_buffers`.
[[nodiscard]] Array from_buffers(const Buffers& buffers, CallSite where = Here::current());

/// Reads `array` as buffers in host memory, which hold only what it reaches.
/// @throws TypeError for a single value.
[[nodiscard]] Buffers to_buffers(const Array& array, CallSite where = Here::current());

/// Waits for `array`, and gives the message of the error that a read would raise, or an empty
/// string. Its structure needs no check, since invalid buffers never become an array.
[[nodiscard]] std::string validity_error(const Array& array, CallSite where = Here::current());

}  // namespace serrate
