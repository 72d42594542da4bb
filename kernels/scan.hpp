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

/// Each team takes a run of tiles, and first sums the totals of all the tiles before it.
struct AddTileTotals {
  Index items;
  Index* totals;
  const Index* tile_totals;
  Index run;

  template <class Team>
  SERRATE_INLINE void operator()(const Team& team, Index block) const {
    auto* shared = team.scratch().template take<Index>(1);
    Index part = 0;
    share(team, block * run, [&](Index tile) { part = apply<Op::add>(part, tile_totals[tile]); });
    const Index before = team.sum_before(part);
    if (team.rank() == Team::size - 1) *shared = before + part;
    team.barrier();

    Index base = *shared;
    const Index last = smaller((block + 1) * run, divide_up<Index>(items, tile_steps));
    for (Index tile = block * run; tile < last; ++tile) {
      Index* to = totals + tile * tile_steps + 1;
      const auto count = static_cast<int>(smaller<Index>(tile_steps, items - tile * tile_steps));
      share(team, count, [&](int i) { to[i] = apply<Op::add>(to[i], base); });
      base = apply<Op::add>(base, tile_totals[tile]);
    }
  }
};

template <class Launcher>
struct Primitive<Launcher, abi::Scan> {
  static Index tiles(const abi::Scan& job) {
    return larger<Index>(divide_up<Index>(job.items, tile_steps), 1);
  }

  static std::size_t workspace(const abi::Scan& job) {
    return tiles(job) > 1 ? Carver::bytes<Index>(tiles(job)) : 0;
  }

  static void run(const Launcher& launcher, const abi::Scan& job, void* workspace) {
    using Machine = typename Launcher::Team::Machine;
    const Index count = tiles(job);
    Index* tile_totals = count > 1 ? static_cast<Index*>(workspace) : nullptr;
    launcher.tiles("serrate::scan", count,
                   Carver::bytes<Index>(tile_steps) + Machine::scratch_bytes(job.program.slots),
                   ScanTile{job, tile_totals});
    if (count == 1) return;
    const Index run = divide_up(count, Launcher::enough_teams);
    launcher.tiles("serrate::scan::add", divide_up(count, run), Carver::bytes<Index>(1),
                   AddTileTotals{job.items, job.totals, tile_totals, run});
  }
};

}  // namespace serrate::kernels
