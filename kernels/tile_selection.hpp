// Which items of a tile a packed condition selects.
#pragma once

#include <cstdint>

#include "kernels/team.hpp"
#include "serrate/abi/launch.hpp"

namespace serrate::kernels {

class TileSelection {
  static constexpr int tile_words = 64;
  static constexpr int tile_items = 64 * tile_words;

 public:
  static constexpr std::size_t scratch = Carver::bytes<std::uint16_t>(tile_items);

  static Index tiles(const abi::Select& job) { return divide_up<Index>(words(job), tile_words); }

  /// Sends for the tile's part of an array that is as long as the condition, unless that is null.
  template <class Team>
  SERRATE_INLINE static void read_ahead(const Team& team, const abi::Select& job, Index tile,
                                        const std::int32_t* array) {
    if constexpr (Team::items_ahead > 0) {
      if (team.rank() != 0 || array == nullptr) return;
      const auto count =
          static_cast<unsigned>(smaller<Index>(tile_items, job.items - tile * tile_items));
      team.prefetch(array + tile * tile_items, count * sizeof(*array));
    }
  }

  /// Threads list the bits of their pieces in scratch. This ends with a barrier.
  template <class Team>
  SERRATE_INLINE TileSelection(const Team& team, const abi::Select& job, Index tile, Carver& carver)
      : lowest(tile * tile_items), items(carver.take<std::uint16_t>(tile_items)) {
    const std::uint64_t* own_words = job.words + tile * tile_words;
    const Index* totals = job.totals + tile * tile_words;
    const auto own = static_cast<int>(smaller<Index>(tile_words, words(job) - tile * tile_words));
    first = totals[0];
    count = static_cast<int>(totals[own] - first);
    if constexpr (Team::size == 1) {
      std::uint16_t* next = items;
      for (int word = 0; word < own; ++word) {
        for (std::uint64_t bits = own_words[word]; bits != 0; bits &= bits - 1)
          *next++ = static_cast<std::uint16_t>(64 * word + lowest_bit(bits));
      }
    } else {
      // A GPU finds a word's highest bit in one step, so each half is listed from its end.
      share(team, 2 * own, [&](int half) {
        const std::uint64_t word = own_words[half / 2];
        auto bits = static_cast<std::uint32_t>(half % 2 == 0 ? word : word >> 32U);
        std::uint16_t* next = items + static_cast<int>(totals[half / 2] - first) +
                              (half % 2 == 0 ? popcount_narrow(bits) : popcount(word));
        while (bits != 0) {
          const int bit = highest_bit(bits);
          bits ^= 1U << bit;
          *--next = static_cast<std::uint16_t>(32 * half + bit);
        }
      });
      team.barrier();
    }
  }

  /// The position of the tile's first item.
  Index lowest;
  /// The selected items, counted from `lowest`.
  std::uint16_t* items;
  /// How many items earlier tiles select, and how many this one does.
  Index first = 0;
  int count = 0;

 private:
  SERRATE_INLINE static Index words(const abi::Select& job) { return job.items / 64 + 1; }
};

}  // namespace serrate::kernels
