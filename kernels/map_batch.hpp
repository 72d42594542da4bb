// Many maps in one launch. Their programs are read from the table.
#pragma once

#include "kernels/batch.hpp"

namespace serrate::kernels {

template <int TileItems>
struct MapBatchTile {
  BatchTiles<abi::Map, TileItems> tiles;

  template <class Team>
  SERRATE_INLINE void operator()(const Team& team, Index number) const {
    const auto found = tiles[number];
    const Index first = found.tile * TileItems;
    const auto count = static_cast<int>(smaller<Index>(TileItems, found.job->items - first));
    evaluate(team, found.job->program, {first, count, nullptr}, 0, team.scratch().rest());
  }
};

template <class Launcher>
struct Primitive<Launcher, abi::MapBatch> {
  static std::size_t workspace(const abi::MapBatch& /*batch*/) { return 0; }

  static void run(const Launcher& launcher, const abi::MapBatch& batch, void* /*workspace*/) {
    using Team = typename Launcher::MapTeam;
    const MapBatchTile<Team::Machine::width> kernel{{batch}};
    launcher.template tiles<Team>("serrate::maps", kernel.tiles.count(),
                                  Team::Machine::scratch_bytes(batch.slots), kernel);
  }
};

}  // namespace serrate::kernels
