// One of Awkward Array's forms, parsed and joined to its buffers, whose contents are not yet
// checked.
#pragma once

#include <cstring>
#include <string>
#include <vector>

#include "layout/layout.hpp"
#include "serrate/buffers.hpp"

namespace serrate::detail {

/// The caller's memory, which need not be aligned.
struct FormBuffer {
  std::string key;
  std::span<const std::byte> bytes;
  DType dtype = DType::uint8;

  [[nodiscard]] Index size() const { return std::ssize(bytes) / item_size(dtype); }

  /// An element of an index or a mask.
  [[nodiscard]] Index operator[](Index i) const {
    return with_type(dtype, [&]<class T>(T value) {
      std::memcpy(&value, bytes.data() + i * Index{sizeof value}, sizeof value);
      return static_cast<Index>(value);  // NOLINT(bugprone-signed-char-misuse)
    });
  }
};

struct Form {
  enum class Kind : std::uint8_t {
    empty,
    numbers,
    regular,
    offsets,
    starts_and_stops,
    record,
    indexed,
    indexed_option,
    byte_masked,
    bit_masked,
    unmasked,
  };

  Kind kind = Kind::empty;
  /// The data, offsets, starts and stops, index or mask.
  std::vector<FormBuffer> buffers{};
  std::vector<Form> contents{};
  /// The most items that the buffers can describe, and the buffer that sets that bound.
  Index capacity = INT64_MAX;
  std::string bound_by{};

  Flavor flavor = Flavor::var;
  Index width = 0;
  Schema schema{};
  bool valid_when = true;
  bool lsb_order = true;
};

/// @throws ValueError if `json` is no form, and NotImplementedError for a type that serrate lacks.
Form parse_form(std::string_view json, const BufferSource& source);

}  // namespace serrate::detail
