// Expand: from offsets to the number of each item's list.
#pragma once

#include <cstdint>

#include "kernels/merge_path.hpp"

namespace serrate::kernels {

/// Marks the first item of each list with its number, and spreads the marks by a running maximum.
struct ExpandTile {
  MergePath path;
  abi::Positions parents;

  static constexpr std::size_t scratch = 2 * Carver::bytes<std::uint16_t>(MergePath::max_bounds);

  template <class Team>
  SERRATE_INLINE void operator()(const Team& team, Index number) const {
    Carver carver = team.scratch();
    auto* bounds = carver.take<std::uint16_t>(MergePath::max_bounds);
    auto* marks = carver.take<std::uint16_t>(MergePath::max_bounds);
    const PathTile tile = path[number];

    path.load_bounds(team, tile, bounds);
    share(team, tile.items, [&](int i) { marks[i] = 0; });
    team.barrier();
    share(team, tile.lists + 1, [&](int list) {
      // Alone, a thread may also mark empty lists, since the last mark on an item stays.
      if (Team::size == 1 || bounds[list] != bounds[list + 1]) {
        marks[bounds[list]] = static_cast<std::uint16_t>(list);
      }
    });
    team.barrier();

    constexpr int each = divide_up(tile_steps, Team::size);
    const int begin = team.rank() * each;
    const int end = smaller(begin + each, tile.items);
    std::uint16_t list = begin < end ? list_at(bounds, tile.lists, begin) : 0;
    for (int i = begin; i < end; ++i) marks[i] = list = larger(list, marks[i]);
    team.barrier();

    const abi::Positions to = parents;
    share(team, tile.items,
          [&](int i) { to.set(tile.first_item + i, tile.first_list + marks[i]); });
  }

  /// The last list that starts at or before `item`.
  SERRATE_INLINE static std::uint16_t list_at(const std::uint16_t* bounds, int lists, int item) {
    int low = 0;
    for (int size = lists + 1; size > 1; size -= size / 2) {
      if (bounds[low + size / 2] <= item) low += size / 2;
    }
    return static_cast<std::uint16_t>(low);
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
    launcher.tiles("serrate::expand", path.tiles(), ExpandTile::scratch,
                   ExpandTile{path, job.parents});
  }
};

}  // namespace serrate::kernels
