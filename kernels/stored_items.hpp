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

/// The scratch for a tile's items and, after the last of them, for what `load_reaching_bounds`
/// writes. The more lists a tile has, the fewer items. The margin is for the last bounds, and for a
/// vector of `float` that reaches past the tile.
SERRATE_INLINE constexpr std::size_t bounded_tile_bytes(int item_bytes) {
  return Carver::bytes<char>(tile_bytes(item_bytes) + longest_in_order * Index{sizeof(float)});
}

SERRATE_INLINE std::uint16_t* bounds_after(void* staging, const PathTile& tile, int item_bytes) {
  void* end = static_cast<char*>(staging) + (tile.items * item_bytes + int{sizeof(Quad)});
  return static_cast<std::uint16_t*>(end) + 1;
}

/// The place in the first `Quad` of `scratch` that `address` has in its own.
SERRATE_INLINE void* in_phase(void* scratch, const void* address) {
  return static_cast<char*>(scratch) + bit_cast<std::uintptr_t>(address) % sizeof(Quad);
}

/// A tile's items on their way between places that are `in_phase`: whole quads, and the few loose
/// words before and after them, of which the first threads each take one.
class TileCopy {
  using Word = std::uint32_t;

 public:
  SERRATE_INLINE TileCopy(void* to, const void* from, int bytes)
      : to_(static_cast<Word*>(to)),
        from_(static_cast<const Word*>(from)),
        words_(bytes / 4),
        head_(smaller(static_cast<int>(-bit_cast<std::uintptr_t>(from) / 4 % 4), words_)),
        quads_(static_cast<int>(static_cast<unsigned>(words_ - head_) / 4)) {}

  /// Calls `meanwhile` while the items are on their way.
  template <class Team, class Meanwhile>
  SERRATE_INLINE void through_registers(const Team& team, const Meanwhile& meanwhile) const {
    constexpr int each = divide_up(most_staged / 4, Team::size);
    const auto copy_from = [&](int first, const auto& before_storing) {
      // Were any left undefined, the compiler would keep its registers from the kernel's start.
      Quad held[each] = {};
      SERRATE_UNROLL
      for (int k = 0; k < each; ++k) {
        if (k * Team::size < quads_ - first) held[k] = source(first)[k * Team::size];
      }
      before_storing();
      SERRATE_UNROLL
      for (int k = 0; k < each; ++k) {
        if (k * Team::size < quads_ - first) target(first)[k * Team::size] = held[k];
      }
    };
    with_loose_word(team, [&] {
      copy_from(team.rank(), meanwhile);
      if (quads_ > each * Team::size) copy_from(each * Team::size + team.rank(), [] {});
    });
  }

  /// The same from memory to scratch, for which a device may have a shorter way.
  template <class Team, class Meanwhile>
  SERRATE_INLINE void into_scratch(const Team& team, const Meanwhile& meanwhile) const {
    if constexpr (Team::can_fetch) {
      with_loose_word(team, [&] {
        const Quad* from = source(team.rank());
        SERRATE_NO_UNROLL
        for (Quad* to = target(team.rank()); to < target(quads_);
             to += 4 * Team::size, from += 4 * Team::size) {
          const auto left = static_cast<int>(target(quads_) - to);
          SERRATE_UNROLL
          for (int k = 0; k < 4 * Team::size; k += Team::size) {
            if (k < left) team.fetch(to + k, from + k);
          }
        }
        meanwhile();
      });
      team.await_fetches();
    } else {
      through_registers(team, meanwhile);
    }
  }

 private:
  SERRATE_INLINE const Quad* source(int quad) const {
    return static_cast<const Quad*>(static_cast<const void*>(from_ + head_)) + quad;
  }
  SERRATE_INLINE Quad* target(int quad) const {
    return static_cast<Quad*>(static_cast<void*>(to_ + head_)) + quad;
  }

  template <class Team, class CopyQuads>
  SERRATE_INLINE void with_loose_word(const Team& team, const CopyQuads& copy_quads) const {
    const int loose = team.rank() < head_ ? team.rank() : team.rank() + 4 * quads_;
    const Word word = loose < words_ ? from_[loose] : 0;
    copy_quads();
    if (loose < words_) to_[loose] = word;
  }

  Word* to_;
  const Word* from_;
  int words_;
  int head_;
  int quads_;
};

struct StoredItems {
  static constexpr Load load = Load::light;

  const void* values;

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
      TileCopy(to, from, stretch.count * item_bytes).into_scratch(team, meanwhile);
      return to;
    }
  }
};

}  // namespace serrate::kernels
