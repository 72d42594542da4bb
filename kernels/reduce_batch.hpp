// Many segmented reductions in the launches of one. Each tile runs the code of reduce.hpp, so a
// result does not depend on what it was batched with.
#pragma once

#include "kernels/batch.hpp"
#include "kernels/reduce.hpp"

namespace serrate::kernels {

/// The tiles of all the reductions, and an element of each workspace array for each tile.
struct ReduceTable {
  /// A search writes one more element than there are tiles.
  BatchTiles<abi::StoredReduce, tile_steps, 2> tiles;
  Index* first_lists;
  Carries carries;

  SERRATE_INLINE MergePath path_of(int number) const {
    const abi::Segments segments = tiles.batch.entries[number].job.segments;
    const bool searches = MergePath(segments, nullptr).searches();
    return {segments, searches ? first_lists + tiles.first_of(number) : nullptr};
  }

  SERRATE_INLINE Carries carries_of(int number) const {
    const Index first = tiles.first_of(number);
    return {carries.heads + first, carries.tails + first};
  }
};

struct ReduceBatchSearch {
  ReduceTable table;

  SERRATE_INLINE void operator()(Index number) const {
    const auto found = table.tiles[number];
    const MergePath path = table.path_of(found.number);
    if (!path.searches() || found.tile > path.tiles()) return;
    MergePath::Search{found.job->segments, table.first_lists + (number - found.tile)}(found.tile);
  }
};

struct ReduceBatchTile {
  static constexpr Load load = Load::light;

  ReduceTable table;

  /// Enough for the widest lane.
  static std::size_t scratch() {
    return ReduceTile<StoredItems>{{{}, nullptr}, Fold::sum, abi::Lane::f64, {}, {}}.scratch();
  }

  template <class Team>
  SERRATE_INLINE void operator()(const Team& team, Index number) const {
    const auto found = table.tiles[number];
    const abi::StoredReduce job = *found.job;
    const MergePath path = table.path_of(found.number);
    if (found.tile >= path.tiles()) return;
    const Carries carries = path.tiles() > 1 ? table.carries_of(found.number) : Carries{};
    ReduceTile<StoredItems>{path, job.fold, job.lane, {job.results, carries}, {job.values}}(
        team, found.tile);
  }
};

template <int TeamSize>
struct ReduceBatchJoin {
  ReduceTable table;
  BatchTiles<abi::StoredReduce, Index{tile_steps} * TeamSize> blocks;

  template <class Team>
  SERRATE_INLINE void operator()(const Team& team, Index number) const {
    const auto found = blocks[number];
    const abi::StoredReduce job = *found.job;
    const MergePath path = table.path_of(found.number);
    if (path.tiles() <= 1 || found.tile * TeamSize >= path.tiles()) return;
    JoinCarries{path, job.fold, job.lane, {job.results, table.carries_of(found.number)}}(
        team, found.tile);
  }
};

template <class Launcher>
struct Primitive<Launcher, abi::ReduceBatch> {
  static std::size_t workspace(const abi::ReduceBatch& batch) {
    const Index tiles = ReduceTable{{batch}, nullptr, {}}.tiles.count();
    return Carver::bytes<Index>(tiles) + 2 * Carver::bytes<Carry>(tiles);
  }

  static void run(const Launcher& launcher, const abi::ReduceBatch& batch, void* block) {
    using Team = typename Launcher::JoinTeam;
    ReduceTable table{{batch}, nullptr, {}};
    const Index tiles = table.tiles.count();
    Carver workspace(block);
    table.first_lists = workspace.take<Index>(tiles);
    table.carries = {workspace.take<Carry>(tiles), workspace.take<Carry>(tiles)};

    const bool crosses = batch.steps > tile_steps;
    if (crosses && batch.has_offsets) {
      launcher.items("serrate::reduces::merge_path", tiles, ReduceBatchSearch{table});
    }
    launcher.template tiles<typename Launcher::FoldTeam>(
        "serrate::reduces", tiles, ReduceBatchTile::scratch(), ReduceBatchTile{table});
    if (!crosses) return;
    const ReduceBatchJoin<Team::size> join{table, {batch}};
    launcher.template tiles<Team>("serrate::reduces::join", join.blocks.count(),
                                  JoinCarries::scratch<Team>, join);
  }
};

}  // namespace serrate::kernels
