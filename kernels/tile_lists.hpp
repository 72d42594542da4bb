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
        marks_(carver.take<std::uint16_t>(MergePath::max_bounds)),
        bounds_(carver.take<std::uint16_t>(MergePath::max_bounds)) {
    path.load_bounds(team, tile, bounds_);
  }

  /// Marks the first item of each list with its number, and spreads the marks by a running maximum.
  /// The whole team must call this, and it ends with a barrier.
  template <class Team>
  SERRATE_INLINE void number_items(const Team& team) {
    if constexpr (Team::size == 1) {
      for (int i = 0; i < tile.items; ++i) marks_[i] = 0;
      // An empty list may be marked too, since the last mark on an item stays.
      for (int list = 0; list <= tile.lists; ++list)
        marks_[bounds_[list]] = static_cast<std::uint16_t>(list);
      std::uint16_t list = 0;
      for (int i = 0; i < tile.items; ++i) marks_[i] = list = larger(list, marks_[i]);
    } else {
      number_together(team);
    }
  }

  /// After `number_items`.
  SERRATE_INLINE int number_of(int item) const { return marks_[item]; }
  SERRATE_INLINE std::uint16_t* numbers() const { return marks_; }

  /// Where a list starts, or 0 for the first.
  SERRATE_INLINE int bound(int number) const { return bounds_[number]; }

  /// The number of an item's list by a search, among the lists from `low` on.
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

  const PathTile tile;

 private:
  /// A thread takes a row of marks. The list that covers the first item of a group's rows marks
  /// that too, so the groups need nothing of each other.
  template <class Team>
  SERRATE_INLINE void number_together(const Team& team) {
    constexpr int row_items = 16;
    constexpr int rows = tile_steps / row_items;
    constexpr int group_items = row_items * Team::group_size;
    static_assert(rows * row_items == tile_steps && rows <= Team::size);
    struct alignas(16) Row {
      std::uint32_t pairs[row_items / 2];
    };
    Row* own = static_cast<Row*>(static_cast<void*>(marks_)) + team.rank();
    if (team.rank() < rows) *own = Row{};
    team.barrier();
    SERRATE_NO_UNROLL
    for (int list = team.rank(); list <= tile.lists; list += Team::size) {
      const int end = bounds_[list + 1];
      SERRATE_NO_UNROLL
      for (int item = bounds_[list]; item < end; item = (item | (group_items - 1)) + 1)
        marks_[item] = static_cast<std::uint16_t>(list);
    }
    team.barrier();

    Row row = team.rank() < rows ? *own : Row{};
    std::uint32_t numbers[row_items];
    std::uint32_t last = 0;
    SERRATE_UNROLL
    for (int i = 0; i < row_items; ++i)
      numbers[i] = last = larger(last, row.pairs[i / 2] >> 16 * (i % 2) & 0xffffU);
    const std::uint32_t marked = team.lanes_where(last != 0) & ~(~0U << team.lane());
    const std::uint32_t nearest = team.from_lane(last, highest_bit(marked | 1U));
    const std::uint32_t before = marked != 0 ? nearest : 0;
    SERRATE_UNROLL
    for (int i = 0; i < row_items; i += 2)
      row.pairs[i / 2] = larger(before, numbers[i]) | larger(before, numbers[i + 1]) << 16U;
    if (team.rank() < rows) *own = row;
    team.barrier();
  }

  std::uint16_t* marks_;
  std::uint16_t* bounds_;
};

}  // namespace serrate::kernels
