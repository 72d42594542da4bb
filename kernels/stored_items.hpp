// Brings a tile's items from memory into scratch.
#pragma once

#include <cstdint>

#include "kernels/merge_path.hpp"

namespace serrate::kernels {

struct StoredItems {
  static constexpr bool is_light = true;

  const void* values;

  SERRATE_INLINE const void* address() const { return values; }

  /// Gives the items' place, after copying them unless the team is one thread.
  template <class Team, class Meanwhile>
  SERRATE_INLINE const void* stage(const Team& team, Stretch stretch, int item_bytes,
                                   void* /*slots*/, const Meanwhile& meanwhile) const {
    if constexpr (Team::size == 1) {
      meanwhile();
      return static_cast<const char*>(values) + stretch.first * item_bytes;
    } else {
      copy(team, stretch, item_bytes, meanwhile);
      return stretch.staging;
    }
  }

  /// Copies the items in words of four bytes, and calls `meanwhile` while they are on their way.
  template <class Team, class Meanwhile>
  SERRATE_INLINE void copy(const Team& team, Stretch stretch, int item_bytes,
                           const Meanwhile& meanwhile) const {
    using Word = std::uint32_t;
    const int item_words = item_bytes / static_cast<int>(sizeof(Word));
    const Word* from = static_cast<const Word*>(values) + stretch.first * item_words;
    auto* to = static_cast<Word*>(stretch.staging);
    const int words = stretch.count * item_words;
    if constexpr (Team::size == 1) {
      share(team, words, [&](int i) { to[i] = from[i]; });
      meanwhile();
    } else {
      // Places past the items are filled too, which spares most stores a test.
      constexpr int each = divide_up(tile_steps, Team::size);
      const auto copy_from = [&](int first, const auto& before_storing) {
        Word held[each];
        SERRATE_UNROLL
        for (int k = 0; k < each; ++k) {
          held[k] = k * Team::size < words - first ? (from + first)[k * Team::size] : 0;
        }
        before_storing();
        SERRATE_UNROLL
        for (int k = 0; k < each; ++k) {
          if ((k + 1) * Team::size <= tile_steps || k * Team::size + team.rank() < tile_steps) {
            (to + first)[k * Team::size] = held[k];
          }
        }
      };
      copy_from(team.rank(), meanwhile);
      if (words > tile_steps) copy_from(tile_steps + team.rank(), [] {});
    }
  }
};

}  // namespace serrate::kernels
