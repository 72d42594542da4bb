// Moves a tile's items between memory and scratch.
#pragma once

#include <cstdint>

#include "kernels/fold.hpp"
#include "kernels/merge_path.hpp"

namespace serrate::kernels {

/// What a GPU's thread can move at once.
struct alignas(16) Quad {
  std::uint32_t words[4];
};

/// A fold also takes up to so many items before its tile.
inline constexpr int most_staged = tile_steps + longest_in_order;

/// The scratch for a tile's items, which may start anywhere in its first `Quad`.
SERRATE_INLINE constexpr Index tile_bytes(int item_bytes) {
  return Index{most_staged} * item_bytes + Index{sizeof(Quad)};
}

/// The place in the first `Quad` of `scratch` that `address` has in its own.
SERRATE_INLINE void* in_phase(void* scratch, const void* address) {
  return static_cast<char*>(scratch) + bit_cast<std::uintptr_t>(address) % sizeof(Quad);
}

/// Copies a tile's items between places that are `in_phase`, and calls `meanwhile` while they are
/// on their way.
template <class Team, class Meanwhile>
SERRATE_INLINE void copy_in_phase(const Team& team, void* to, const void* from, int bytes,
                                  const Meanwhile& meanwhile) {
  using Word = std::uint32_t;
  constexpr int each = divide_up(most_staged / 4, Team::size);
  const int words = bytes / 4;
  const int head = smaller(static_cast<int>(-bit_cast<std::uintptr_t>(from) / 4 % 4), words);
  const int quads = static_cast<int>(static_cast<unsigned>(words - head) / 4);
  const auto* from_words = static_cast<const Word*>(from);
  auto* to_words = static_cast<Word*>(to);

  // The first few threads also take one of the words before or after the quads.
  const int loose = team.rank() < head ? team.rank() : team.rank() + 4 * quads;
  const Word word = loose < words ? from_words[loose] : 0;
  const auto copy_from = [&](int first, const auto& before_storing) {
    const auto* source =
        static_cast<const Quad*>(static_cast<const void*>(from_words + head)) + first;
    auto* target = static_cast<Quad*>(static_cast<void*>(to_words + head)) + first;
    // Were any left undefined, the compiler would keep its registers from the start of the kernel.
    Quad held[each] = {};
    SERRATE_UNROLL
    for (int k = 0; k < each; ++k) {
      if (k * Team::size < quads - first) held[k] = source[k * Team::size];
    }
    before_storing();
    SERRATE_UNROLL
    for (int k = 0; k < each; ++k) {
      if (k * Team::size < quads - first) target[k * Team::size] = held[k];
    }
  };
  copy_from(team.rank(), meanwhile);
  if (quads > each * Team::size) copy_from(each * Team::size + team.rank(), [] {});
  if (loose < words) to_words[loose] = word;
}

struct StoredItems {
  static constexpr Load load = Load::light;

  const void* values;

  SERRATE_INLINE const void* address() const { return values; }

  /// Gives the items' place, after copying them to `tile_bytes` of staging unless the team is one
  /// thread.
  template <class Team, class Meanwhile>
  SERRATE_INLINE const void* stage(const Team& team, Stretch stretch, int item_bytes,
                                   void* /*slots*/, const Meanwhile& meanwhile) const {
    const void* from = static_cast<const char*>(values) + stretch.first * item_bytes;
    if constexpr (Team::size == 1) {
      meanwhile();
      return from;
    } else {
      void* to = in_phase(stretch.staging, from);
      copy_in_phase(team, to, from, stretch.count * item_bytes, meanwhile);
      return to;
    }
  }
};

}  // namespace serrate::kernels
