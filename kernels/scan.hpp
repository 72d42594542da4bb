// Scan: from counts to offsets. The counts are computed once; a second pass adds to each tile the
// total of those before it.
#pragma once

#include "kernels/merge_path.hpp"

namespace serrate::kernels {

struct ScanTile {
  abi::Scan job;
  Index* tile_totals;

  template <class Team>
  SERRATE_INLINE void operator()(const Team& team, Index tile) const {
    Carver scratch = team.scratch();
    auto* counts = scratch.take<Index>(tile_steps);
    const Index first = tile * tile_steps;
    const auto items = static_cast<int>(smaller<Index>(tile_steps, job.items - first));
    evaluate(team, job.program, {first, items, counts}, sizeof(Index), scratch.rest());
    team.barrier();

    constexpr int each = divide_up(tile_steps, Team::size);
    const int begin = team.rank() * each;
    const int end = smaller(begin + each, items);
    Index total = 0;
    for (int i = begin; i < end; ++i) counts[i] = total = apply<Op::add>(total, counts[i]);
    if constexpr (Team::size > 1) {
      const Index before = team.sum_before(total);
      for (int i = begin; i < end; ++i) counts[i] += before;
      total += before;
      team.barrier();
    }

    Index* totals = job.totals + first + 1;
    share(team, items, [&](int i) { totals[i] = counts[i]; });
    if (team.rank() != Team::size - 1) return;
    if (tile == 0) job.totals[0] = 0;
    if (tile_totals != nullptr) tile_totals[tile] = total;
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

  template <class Team>
  SERRATE_INLINE void operator()(const Team& team, Index block) const {
    const Index tile = block + 1;
    Index* to = totals + tile * tile_steps + 1;
    const auto count = static_cast<int>(smaller<Index>(tile_steps, items - tile * tile_steps));
    if constexpr (Team::items_ahead > 0) {
      if (team.rank() == 0) team.prefetch(to, count * sizeof(Index));
    }
    const Index base = tile_totals.before(team, tile);
    copy_tile<tile_steps>(team, count, to, to,
                          [base](Index total) { return apply<Op::add>(total, base); });
  }
};

template <class Launcher>
struct Primitive<Launcher, abi::Scan> {
  static Index tiles(const abi::Scan& job) {
    return larger<Index>(divide_up<Index>(job.items, tile_steps), 1);
  }

  static std::size_t workspace(const abi::Scan& job) {
    const Index count = tiles(job);
    return count > 1 ? Carver::bytes<Index>(count + count / TileTotals::span_tiles) : 0;
  }

  static void run(const Launcher& launcher, const abi::Scan& job, void* workspace) {
    const Index count = tiles(job);
    Index* tile_totals = count > 1 ? static_cast<Index*>(workspace) : nullptr;
    interpret_tiles<typename Launcher::Team>(launcher, "serrate::scan", count,
                                             Carver::bytes<Index>(tile_steps), job.program,
                                             ScanTile{job, tile_totals});
    if (count == 1) return;
    // Summing the spans takes a launch.
    constexpr Index few_tiles = Launcher::Team::size == 1 ? 1024 : 4096;
    const TileTotals totals{tile_totals, count > few_tiles ? tile_totals + count : nullptr};
    if (count > few_tiles)
      launcher.items("serrate::scan::spans", count / TileTotals::span_tiles, totals);
    launcher.tiles("serrate::scan::add", count - 1, Carver::bytes<Index>(1),
                   AddTileTotals{job.items, job.totals, totals});
  }
};

}  // namespace serrate::kernels
