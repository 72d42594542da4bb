// Map: a fused program with any number of stores and checks.
#pragma once

#include "kernels/streaming.hpp"
#include "kernels/team.hpp"
#include "serrate/abi/launch.hpp"

namespace serrate::kernels {

struct MapTile {
  abi::Map job;
  int tile_items;
  bool streams;

  template <class Team>
  SERRATE_INLINE void operator()(const Team& team, Index tile) const {
    const Index first = tile * tile_items;
    const auto count = static_cast<int>(smaller<Index>(tile_items, job.items - first));
    evaluate(team, job.program, {first, count, nullptr, 0, streams}, 0, team.scratch().rest());
  }
};

template <class Launcher>
struct Primitive<Launcher, abi::Map> {
  static std::size_t workspace(const abi::Map& /*job*/) { return 0; }

  static void run(const Launcher& launcher, const abi::Map& job, void* /*workspace*/) {
    using Team = typename Launcher::MapTeam;
    // A GPU cannot start small teams as fast as a light program ends them.
    constexpr Index plenty = 32 * Launcher::enough_teams * Team::Machine::width;
    const int tile_items = Team::Machine::width * (job.items > plenty ? 2 : 1);
    interpret_tiles<Team>(launcher, "serrate::map", divide_up<Index>(job.items, tile_items), 0,
                          job.program,
                          MapTile{job, tile_items, streams<Team>(job.program, job.items)});
  }
};

}  // namespace serrate::kernels
