// A tile in scratch, for kernels in which each thread of a GPU takes a whole short list.
#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>

#include "kernels/stored_items.hpp"

namespace serrate::kernels {

template <class T>
class ShortLists {
 public:
  static constexpr Load load = sizeof(T) == 4 ? Load::light : Load::heavy;
  static constexpr std::size_t scratch = bounded_tile_bytes(sizeof(T));

  /// Stages the lists that end in the tile, and ends with a barrier.
  template <class Team>
  SERRATE_INLINE ShortLists(const Team& team, const MergePath& path, Index number,
                            const void* values)
      : tile(path[number]) {
    void* staging = team.scratch().rest();
    const int lead = tile.reach_back(longest_in_order);
    bounds = bounds_after(staging, tile, sizeof(T));
    const T* from = static_cast<const T*>(values) + tile.first_item;
    items = static_cast<T*>(in_phase(staging, from));
    TileCopy(items, from, tile.items * int{sizeof(T)}).into_scratch(team, [&] {
      path.load_reaching_bounds(team, tile, lead, bounds);
    });
    team.barrier();
  }

  /// Calls `function(list, begin, end)` for each list, or sets `has_failed` if it is not short.
  template <class Team, class Function>
  SERRATE_INLINE void each(const Team& team, Index* has_failed, const Function& function) const {
    SERRATE_NO_UNROLL
    for (int list = team.rank(); list - team.lane() < tile.lists; list += Team::size) {
      const int begin = list < tile.lists ? bounds[list] : 0;
      const int end = list < tile.lists ? bounds[list + 1] : 0;
      if (end - begin > longest_in_order || (list == 0 && bounds[-1] != 0)) {
        *has_failed = 1;
      } else if (begin < end) {
        function(list, begin, end);
      }
      // Lanes whose lists differ in length would otherwise go on apart.
      team.group_barrier();
    }
  }

  PathTile tile;
  T* items;
  std::uint16_t* bounds;
};

/// Runs `Tile<Narrow>` or `Tile<Wide>`, by the job's lane.
template <class Launcher, class Job, template <class> class Tile, class Narrow, class Wide>
struct OnShortLists {
  static std::size_t workspace(const Job& job) { return MergePath::workspace(job.segments); }

  static void run(const Launcher& launcher, const Job& job, void* block) {
    using Team = typename Launcher::FoldTeam;
    if constexpr (Team::size == 1) {
      throw std::logic_error("a CPU takes short lists through blocks of rows");
    } else {
      Carver workspace(block);
      const MergePath path = MergePath::split(launcher, job.segments, workspace);
      const std::string label = std::string("serrate::") + Job::name;
      if (abi::is_wide(job.lane)) {
        launcher.template tiles<Team>(label, path.tiles(), ShortLists<Wide>::scratch,
                                      Tile<Wide>{job, path});
      } else {
        launcher.template tiles<Team>(label, path.tiles(), ShortLists<Narrow>::scratch,
                                      Tile<Narrow>{job, path});
      }
    }
  }
};

}  // namespace serrate::kernels
