#pragma once

#include <memory>
#include <optional>

#include "serrate/array.hpp"

namespace serrate {

namespace detail {
class Layout;
}

/// An array's items on the CPU, for a loop on the host. Making it is one read, and reading an item
/// or a field of one then waits for nothing, whereas each `array[i]` would be a read of its own.
class Items {
 public:
  /// @throws TypeError for a single or missing value.
  explicit Items(const Array& array, CallSite where = Here::current());

  [[nodiscard]] Index size() const;

  /// The item, which shares this memory, or nothing if it is missing.
  /// @throws IndexError unless `0 <= position < size()`.
  [[nodiscard]] std::optional<Array> at(Index position, CallSite where = Here::current()) const;

 private:
  std::shared_ptr<const detail::Layout> items_;
  bool are_lent_;
};

}  // namespace serrate
