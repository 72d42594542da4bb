// Select: the positions of the set bits of a packed condition.
#pragma once

#include <cstdint>

#include "kernels/team.hpp"
#include "serrate/abi/launch.hpp"

namespace serrate::kernels {

/// Threads list the bits of their pieces in scratch, from where the team stores them in order.
struct SelectTile {
  abi::Select job;

  static constexpr bool is_light = true;
  static constexpr int tile_words = 32;
  static constexpr int tile_items = 64 * tile_words;

  SERRATE_INLINE Index words() const { return job.items / 64 + 1; }

  template <class Team>
  SERRATE_INLINE void operator()(const Team& team, Index tile) const {
    constexpr int pieces_per_word = Team::size >= 4 * tile_words ? 4 : 1;
    constexpr int piece_bits = 64 / pieces_per_word;
    auto* found = team.scratch().template take<std::uint16_t>(tile_items);
    const Index first_word = tile * tile_words;
    const auto count = static_cast<int>(smaller<Index>(tile_words, words() - first_word));
    const Index base = job.totals[first_word];

    share(team, count * pieces_per_word, [&](int piece) {
      const Index word = first_word + piece / pieces_per_word;
      auto next = static_cast<int>(job.totals[word] - base);
      std::uint64_t bits = job.words[word];
      if constexpr (pieces_per_word > 1) {
        const int shift = piece % pieces_per_word * piece_bits;
        next += popcount(bits & ((std::uint64_t{1} << shift) - 1));
        bits = bits >> shift & ((std::uint64_t{1} << piece_bits) - 1);
      }
      for (; bits != 0; bits &= bits - 1) {
        found[next++] = static_cast<std::uint16_t>(piece * piece_bits + lowest_bit(bits));
      }
    });
    const auto total = static_cast<int>(job.totals[first_word + count] - base);
    team.barrier();
    const abi::Positions to = job.positions;
    share(team, total, [&](int i) { to.set(base + i, tile * tile_items + found[i]); });
  }
};

template <class Launcher>
struct Primitive<Launcher, abi::Select> {
  static std::size_t workspace(const abi::Select& /*job*/) { return 0; }

  static void run(const Launcher& launcher, const abi::Select& job, void* /*workspace*/) {
    const SelectTile kernel{job};
    launcher.tiles("serrate::select", divide_up<Index>(kernel.words(), SelectTile::tile_words),
                   Carver::bytes<std::uint16_t>(SelectTile::tile_items), kernel);
  }
};

}  // namespace serrate::kernels
