#include "files/parquet_depth.hpp"

#include <cstdint>
#include <utility>
#include <vector>

namespace serrate::detail {
namespace {

struct Malformed {};

/// Reads just enough of Thrift's compact protocol to find one field and skip the others.
class Thrift {
 public:
  enum Type : std::uint8_t {
    stop,
    yes,
    no,
    i8,
    i16,
    i32,
    i64,
    real,
    binary,
    list,
    set,
    map,
    record
  };

  explicit Thrift(std::string_view bytes) : rest_(bytes) {}

  std::int64_t integer() {
    const std::uint64_t zigzag = varint();
    return static_cast<std::int64_t>((zigzag >> 1U) ^ -(zigzag & 1U));
  }

  /// The type and the number of a list's items.
  std::pair<unsigned, std::uint64_t> list_header() {
    const unsigned header = byte();
    return {header & 15U, header >> 4U == 15 ? varint() : header >> 4U};
  }

  /// Moves to the value of a record's field, or else past the record. `last` is the latest number.
  bool find(std::int16_t wanted, Type type, std::int16_t& last, int depth = 0) {
    for (unsigned header = byte(); (header & 15U) != stop; header = byte()) {
      last = static_cast<std::int16_t>(header >> 4U != 0 ? last + (header >> 4U) : integer());
      if (last == wanted && (header & 15U) == type) return true;
      if ((header & 15U) > no) skip(header & 15U, depth + 1);
    }
    return false;
  }

 private:
  unsigned byte() {
    advance(1);
    return static_cast<unsigned char>(*(rest_.data() - 1));
  }

  void advance(std::uint64_t count) {
    if (count > rest_.size()) throw Malformed();
    rest_.remove_prefix(count);
  }

  std::uint64_t varint() {
    std::uint64_t value = 0;
    for (unsigned shift = 0; shift < 64; shift += 7) {
      const std::uint64_t next = byte();
      value |= (next & 127U) << shift;
      if (next < 128) return value;
    }
    throw Malformed();
  }

  void skip(unsigned type, int depth) {
    constexpr int thrifts_own_limit = 64;
    if (type == stop || type > record || depth > thrifts_own_limit) throw Malformed();
    if (type <= i8) return advance(1);
    if (type <= i64) return static_cast<void>(varint());
    if (type <= binary) return advance(type == real ? sizeof(double) : varint());
    if (std::int16_t last = 0; type == record) return static_cast<void>(find(0, stop, last, depth));
    if (type != map) {
      for (auto [item, left] = list_header(); left > 0; --left) skip(item, depth + 1);
      return;
    }
    std::uint64_t left = varint();
    for (const unsigned types = left > 0 ? byte() : 0; left > 0; --left) {
      skip(types >> 4U, depth + 1);
      skip(types & 15U, depth + 1);
    }
  }

  std::string_view rest_;
};

}  // namespace

bool is_schema_deeper_than(std::string_view footer, std::size_t levels) try {
  // The schema lists its nodes depth first, each with the number of its children.
  constexpr std::int16_t schema_field = 2;
  constexpr std::int16_t children_field = 5;
  Thrift thrift(footer);
  if (std::int16_t last = 0; !thrift.find(schema_field, Thrift::list, last)) return false;
  std::vector<std::int64_t> children_left;
  for (std::uint64_t nodes = thrift.list_header().second; nodes > 0; --nodes) {
    while (!children_left.empty() && children_left.back() == 0) children_left.pop_back();
    if (!children_left.empty()) --children_left.back();
    std::int32_t children = 0;
    for (std::int16_t last = 0; thrift.find(children_field, Thrift::i32, last);)
      children = static_cast<std::int32_t>(thrift.integer());
    if (children > 0) children_left.push_back(children);
    if (children_left.size() > levels) return true;
  }
  return false;
} catch (const Malformed&) {
  return false;
}

}  // namespace serrate::detail
