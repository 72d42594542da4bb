// Which list each item of a merge-path tile is in.
#pragma once

#include <cstdint>

#include "kernels/merge_path.hpp"

namespace serrate::kernels {

/// Lists are numbered from the tile's first. The last, number `tile.lists`, is left unfinished.
class TileLists {
 public:
  static constexpr std::size_t scratch = 2 * Carver::bytes<std::uint16_t>(MergePath::max_bounds);

  /// Loads the lists' bounds, which may be used after a barrier.
  template <class Team>
  SERRATE_INLINE TileLists(const Team& team, const MergePath& path, Index number, Carver& carver)
      : tile(path[number]),
        bounds_(carver.take<std::uint16_t>(MergePath::max_bounds)),
        marks_(carver.take<std::uint16_t>(MergePath::max_bounds)) {
    path.load_bounds(team, tile, bounds_);
  }

  /// Marks the first item of each list with its number, and spreads the marks by a running maximum.
  /// The whole team must call this, and it ends with a barrier.
  template <class Team>
  SERRATE_INLINE void number_items(const Team& team) {
    share(team, tile.items, [&](int i) { marks_[i] = 0; });
    team.barrier();
    share(team, tile.lists + 1, [&](int list) {
      // Alone, a thread may also mark empty lists, since the last mark on an item stays.
      if (Team::size == 1 || bounds_[list] != bounds_[list + 1]) {
        marks_[bounds_[list]] = static_cast<std::uint16_t>(list);
      }
    });
    team.barrier();

    constexpr int each = divide_up(tile_steps, Team::size);
    const int begin = team.rank() * each;
    const int end = smaller(begin + each, tile.items);
    auto list = static_cast<std::uint16_t>(begin < end ? list_at(begin, 0) : 0);
    for (int i = begin; i < end; ++i) marks_[i] = list = larger(list, marks_[i]);
    team.barrier();
  }

  /// After `number_items`.
  SERRATE_INLINE int number_of(int item) const { return marks_[item]; }

  /// The same by a search, among the lists from `low` on.
  SERRATE_INLINE int list_at(int item, int low) const {
    for (int size = tile.lists + 1 - low; size > 1; size -= size / 2) {
      if (bounds_[low + size / 2] <= item) low += size / 2;
    }
    return low;
  }

  /// All the items of the tile's lists, the first and last of which may reach outside it.
  SERRATE_INLINE Range extent(const MergePath& path) const {
    return {path.start(tile.first_list),
            path.start(smaller(tile.first_list + tile.lists + 1, path.lists()))};
  }

  /// The items of a list, given the `extent`.
  SERRATE_INLINE Range list(int number, Range all) const {
    return {number == 0 ? all.begin : tile.first_item + bounds_[number],
            number == tile.lists ? all.end : tile.first_item + bounds_[number + 1]};
  }
  SERRATE_INLINE Range list_of(int item, Range all) const { return list(number_of(item), all); }

  const PathTile tile;

 private:
  std::uint16_t* bounds_;
  std::uint16_t* marks_;
};

}  // namespace serrate::kernels
