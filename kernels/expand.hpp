// Expand: from offsets to the number of each item's list.
#pragma once

#include "kernels/tile_lists.hpp"

namespace serrate::kernels {

struct ExpandTile {
  MergePath path;
  abi::Positions parents;

  static constexpr Load load = Load::light;

  template <class Team>
  SERRATE_INLINE void operator()(const Team& team, Index number) const {
    Carver carver = team.scratch();
    path.read_ahead(team, number, nullptr, 0);
    TileLists lists(team, path, number, carver);
    lists.number_items(team);
    const PathTile& tile = lists.tile;
    const abi::Positions to = parents;
    share(team, tile.items,
          [&](int i) { to.set(tile.first_item + i, tile.first_list + lists.number_of(i)); });
  }
};

template <class Launcher>
struct Primitive<Launcher, abi::Expand> {
  static std::size_t workspace(const abi::Expand& job) {
    return MergePath::workspace(job.segments);
  }

  static void run(const Launcher& launcher, const abi::Expand& job, void* block) {
    Carver workspace(block);
    const MergePath path = MergePath::split(launcher, job.segments, workspace);
    launcher.tiles("serrate::expand", path.tiles(), TileLists::scratch,
                   ExpandTile{path, job.parents});
  }
};

}  // namespace serrate::kernels
