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

/// An array taken apart on its own device.
struct BufferArrays {
  std::string form;
  Index length = 0;
  /// Flat arrays of numbers, which `to_dlpack` can hand to another library.
  std::map<std::string, Array> container;
};

/// As `to_buffers`, a read, but the buffers stay on the array's device and share its memory.
[[nodiscard]] BufferArrays to_buffer_arrays(const Array& array, CallSite where = Here::current());

/// As `from_buffers`, but shares the memory of flat arrays, such as `from_dlpack` gives. A GPU
/// checks the offsets and indexes itself, so there a bad one is raised by a read.
/// @throws TypeError if a buffer is no flat array of numbers.
[[nodiscard]] Array from_buffer_arrays(const BufferArrays& buffers,
                                       CallSite where = Here::current());

/// Waits for `array`, and gives the message of the error that a read would raise, or an empty
/// string. Its structure needs no check, since invalid buffers never become an array.
[[nodiscard]] std::string validity_error(const Array& array, CallSite where = Here::current());

}  // namespace serrate
