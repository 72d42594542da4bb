// How a selection lies in memory.
#pragma once

#include "device/memory.hpp"

namespace serrate::detail {

/// A bit for each item, in words of 64, and after those the running totals of the words' bits.
struct SelectionBits {
  Buffer words;
  Buffer totals;

  /// The int64 that a selection among `items` takes.
  static Index size_for(Index items) { return 2 * (items / 64 + 1) + 1; }

  explicit SelectionBits(const Buffer& whole)
      : words(whole.part(0, whole.size / 2)), totals(whole.part(words.size, words.size + 1)) {}
};

}  // namespace serrate::detail
