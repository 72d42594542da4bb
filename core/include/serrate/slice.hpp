#pragma once

#include <concepts>
#include <initializer_list>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "serrate/array.hpp"

namespace serrate {

/// Python's `start:stop:step`. Bounds may be negative, and are clipped to each list.
struct Range {
  std::optional<Index> start{};
  std::optional<Index> stop{};
  Index step = 1;
};

/// Keeps these fields, in this order.
struct Fields {
  std::vector<std::string> names;

  Fields(std::initializer_list<std::string> list) : names(list) {}
  explicit Fields(std::vector<std::string> list) : names(std::move(list)) {}
};

struct Ellipsis {};
struct NewAxis {};

/// Python's `:`, `...` and `np.newaxis`.
inline constexpr Range every{};
inline constexpr Ellipsis ellipsis{};
inline constexpr NewAxis new_axis{};

/// What to take from one dimension, or from records.
struct SliceItem {
  std::variant<Index, Range, Ellipsis, NewAxis, std::string, Fields, Array> what;

  /// One item of each list, counted from the end if negative.
  template <std::integral T>
    requires(!std::same_as<T, bool>)
  SliceItem(T position) : what(static_cast<Index>(position)) {}
  SliceItem(Range range) : what(range) {}
  SliceItem(Ellipsis dots) : what(dots) {}
  SliceItem(NewAxis axis) : what(axis) {}
  SliceItem(const char* field) : what(std::string(field)) {}
  SliceItem(std::string field) : what(std::move(field)) {}
  SliceItem(Fields fields) : what(std::move(fields)) {}
  /// Booleans or positions, flat or jagged, which may be missing; or a single lazy position.
  SliceItem(const Array& selection) : what(selection) {}
};

/// What goes between square brackets: one `SliceItem`, or several in braces.
class Slice {
 public:
  template <std::convertible_to<SliceItem> Item>
  Slice(const Item& item, CallSite where = Here::current()) : items_{item}, where_(where) {}
  Slice(std::initializer_list<SliceItem> items, CallSite where = Here::current())
      : items_(items), where_(where) {}
  Slice(std::vector<SliceItem> items, CallSite where = Here::current())
      : items_(std::move(items)), where_(where) {}

  [[nodiscard]] const std::vector<SliceItem>& items() const { return items_; }
  [[nodiscard]] CallSite where() const { return where_; }

 private:
  std::vector<SliceItem> items_;
  CallSite where_;
};

}  // namespace serrate
