// Select: the positions of the set bits of a packed condition.
#pragma once

#include "kernels/tile_selection.hpp"

namespace serrate::kernels {

struct SelectTile {
  abi::Select job;

  static constexpr Load load = Load::light;

  template <class Team>
  SERRATE_INLINE void operator()(const Team& team, Index tile) const {
    Carver carver = team.scratch();
    const TileSelection found(team, job, tile, carver);
    const abi::Positions to = job.positions;
    share(team, found.count,
          [&](int i) { to.set(found.first + i, found.lowest + found.items[i]); });
  }
};

template <class Launcher>
struct Primitive<Launcher, abi::Select> {
  static std::size_t workspace(const abi::Select& /*job*/) { return 0; }

  static void run(const Launcher& launcher, const abi::Select& job, void* /*workspace*/) {
    launcher.tiles("serrate::select", TileSelection::tiles(job), TileSelection::scratch,
                   SelectTile{job});
  }
};

}  // namespace serrate::kernels
