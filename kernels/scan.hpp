// Scan: from counts to offsets. The counts are computed once; a second pass adds to each tile the
// total of those before it.
#pragma once

#include <cstdint>

#include "kernels/merge_path.hpp"

namespace serrate::kernels {

/// Between the passes, a GPU's tile keeps its totals in this type if they all fit, at the start of
/// their place.
using ShortTotal = std::uint16_t;

struct ScanTile {
  abi::Scan job;
  Index* tile_totals;
  /// For each tile, whether it has written `ShortTotal`.
  bool* are_short;

  static constexpr std::size_t scratch = Carver::bytes<Index>(tile_steps) + Carver::bytes<bool>(1);

  template <class Team>
  SERRATE_INLINE void operator()(const Team& team, Index tile) const {
    Carver carver = team.scratch();
    auto* counts = carver.take<Index>(tile_steps);
    bool& is_short = *carver.take<bool>(1);
    const Index first = tile * tile_steps;
    const auto items = static_cast<int>(smaller<Index>(tile_steps, job.items - first));
    if (team.rank() == 0) is_short = Team::size > 1 && tile > 0;
    evaluate(team, job.program, {first, items, counts}, sizeof(Index), carver.rest());
    team.barrier();

    Index total = 0;
    if constexpr (Team::size == 1) {
      for (int i = 0; i < items; ++i) counts[i] = total = apply<Op::add>(total, counts[i]);
    } else {
      total = scan_together(team, counts, items, is_short);
    }

    Index* totals = job.totals + first + 1;
    if (is_short) {
      auto* to = static_cast<ShortTotal*>(static_cast<void*>(totals));
      share(team, items, [&](int i) { to[i] = static_cast<ShortTotal>(counts[i]); });
    } else {
      share(team, items, [&](int i) { totals[i] = counts[i]; });
    }
    if (team.rank() != Team::size - 1) return;
    if (tile == 0) job.totals[0] = 0;
    if (tile_totals == nullptr) return;
    tile_totals[tile] = total;
    are_short[tile] = is_short;
  }

  /// Gives the total up to the thread's last item, and ends with a barrier.
  template <class Team>
  SERRATE_INLINE static Index scan_together(const Team& team, Index* counts, int items,
                                            bool& is_short) {
    constexpr int each = divide_up(tile_steps, Team::size);
    Index* own = counts + team.rank() * each;
    const int left = items - team.rank() * each;
    Index held[each];
    Index total = 0;
    SERRATE_UNROLL
    for (int k = 0; k < each; ++k) held[k] = total = apply<Op::add>(total, k < left ? own[k] : 0);
    const Index before = team.sum_before(total);
    Index bits = 0;
    SERRATE_UNROLL
    for (int k = 0; k < each; ++k) {
      total = apply<Op::add>(before, held[k]);
      bits |= total;
      if (k < left) own[k] = total;
    }
    if (bits != static_cast<ShortTotal>(bits)) is_short = false;
    team.barrier();
    return total;
  }
};

/// The totals of the tiles, and if those are many also the totals of spans of them.
struct TileTotals {
  static constexpr Index span_tiles = 256;

  Index* of_tiles;
  Index* of_spans;

  /// Sums one whole span.
  SERRATE_INLINE void operator()(Index span) const {
    Index sum = 0;
    SERRATE_UNROLL_16
    for (int i = 0; i < span_tiles; ++i) sum = apply<Op::add>(sum, of_tiles[span * span_tiles + i]);
    of_spans[span] = sum;
  }

  template <class Team>
  SERRATE_INLINE Index before(const Team& team, Index tile) const {
    const Index spans = of_spans != nullptr ? tile / span_tiles : 0;
    const Index* rest = of_tiles + spans * span_tiles;
    Index part = 0;
    share(team, spans, [&](Index i) { part = apply<Op::add>(part, of_spans[i]); });
    share(team, tile - spans * span_tiles, [&](Index i) { part = apply<Op::add>(part, rest[i]); });
    const Index earlier = team.sum_before(part);
    auto* shared = team.scratch().template take<Index>(1);
    if (team.rank() == Team::size - 1) *shared = apply<Op::add>(earlier, part);
    team.barrier();
    return *shared;
  }
};

/// Adds to each tile but the first the total of those before it.
struct AddTileTotals {
  Index items;
  Index* totals;
  TileTotals tile_totals;
  const bool* are_short;

  static constexpr Load load = Load::plain;

  template <class Team>
  SERRATE_INLINE void operator()(const Team& team, Index block) const {
    const Index tile = block + 1;
    Index* to = totals + tile * tile_steps + 1;
    const auto count = static_cast<int>(smaller<Index>(tile_steps, items - tile * tile_steps));
    if constexpr (Team::size == 1) {
      const Index base = tile_totals.before(team, tile);
      for (int i = 0; i < count; ++i) to[i] = apply<Op::add>(to[i], base);
    } else {
      constexpr int each = divide_up(tile_steps, Team::size);
      const int left = count - team.rank();
      Index held[each];
      const auto read = [&](const auto* from) {
        SERRATE_UNROLL
        for (int k = 0; k < each; ++k)
          held[k] = k * Team::size < left ? (from + team.rank())[k * Team::size] : 0;
      };
      are_short[tile] ? read(static_cast<const ShortTotal*>(static_cast<void*>(to))) : read(to);
      // Its barriers let every thread read before any writes.
      const Index base = tile_totals.before(team, tile);
      SERRATE_UNROLL
      for (int k = 0; k < each; ++k) {
        if (k * Team::size < left)
          (to + team.rank())[k * Team::size] = apply<Op::add>(held[k], base);
      }
    }
  }
};

template <class Launcher>
struct Primitive<Launcher, abi::Scan> {
  static Index tiles(const abi::Scan& job) {
    return larger<Index>(divide_up<Index>(job.items, tile_steps), 1);
  }

  static std::size_t workspace(const abi::Scan& job) {
    const Index count = tiles(job);
    return count > 1 ? Carver::bytes<Index>(count + count / TileTotals::span_tiles) +
                           Carver::bytes<bool>(count)
                     : 0;
  }

  static void run(const Launcher& launcher, const abi::Scan& job, void* workspace) {
    const Index count = tiles(job);
    Carver carver(workspace);
    Index* tile_totals =
        count > 1 ? carver.take<Index>(count + count / TileTotals::span_tiles) : nullptr;
    auto* are_short = static_cast<bool*>(carver.rest());
    interpret_tiles<typename Launcher::Team>(launcher, "serrate::scan", count, ScanTile::scratch,
                                             job.program, ScanTile{job, tile_totals, are_short});
    if (count == 1) return;
    // Summing the spans takes a launch.
    constexpr Index few_tiles = Launcher::Team::size == 1 ? 1024 : 4096;
    const TileTotals totals{tile_totals, count > few_tiles ? tile_totals + count : nullptr};
    if (count > few_tiles)
      launcher.items("serrate::scan::spans", count / TileTotals::span_tiles, totals);
    launcher.tiles("serrate::scan::add", count - 1, Carver::bytes<Index>(1),
                   AddTileTotals{job.items, job.totals, totals, are_short});
  }
};

}  // namespace serrate::kernels
