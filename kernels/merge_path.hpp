// Divides lists into tiles of equal work. The items and the ends of lists form one sequence of
// steps, so neither a huge list nor a long run of empty ones makes a tile larger.
#pragma once

#include <cstdint>

#include "kernels/team.hpp"
#include "serrate/abi/launch.hpp"

namespace serrate::kernels {

/// The items that a thread takes in a row from scratch. It is odd, to avoid bank conflicts.
inline constexpr int chunk_items = 15;
inline constexpr int tile_chunks = 128;
/// The same on every device, because the order of a floating-point sum follows from it.
inline constexpr int tile_steps = tile_chunks * chunk_items;

/// Items from `begin` up to `end`.
struct Range {
  Index begin;
  Index end;
};

/// The items in a tile, and the lists that end in it.
struct PathTile {
  Index first_list;
  Index first_item;
  int lists;
  int items;
};

class MergePath {
 public:
  static std::size_t workspace(const abi::Segments& segments) {
    const MergePath path(segments, nullptr);
    return path.searches() ? Carver::bytes<Index>(path.tiles() + 1) : 0;
  }

  /// Finds where the tiles begin, unless arithmetic can tell.
  template <class Launcher>
  static MergePath split(const Launcher& launcher, const abi::Segments& segments,
                         Carver& workspace) {
    MergePath path(segments, nullptr);
    if (path.searches()) {
      path.first_lists_ = workspace.take<Index>(path.tiles() + 1);
      const Search search{segments, path.first_lists_};
      const Index count = path.tiles() + 1;
      if constexpr (Launcher::Team::size == 1) {
        launcher.items("serrate::merge_path", divide_up(count, Search::together),
                       [=](Index group) { search.in_step(group * Search::together, count); });
      } else {
        launcher.items("serrate::merge_path", count, search);
      }
    }
    return path;
  }

  SERRATE_INLINE static Index tiles(const abi::Segments& segments) {
    return divide_up<Index>(segments.items + segments.lists, tile_steps);
  }
  SERRATE_INLINE Index tiles() const { return tiles(segments_); }
  SERRATE_INLINE Index lists() const { return segments_.lists; }
  SERRATE_INLINE Index start(Index list) const { return segments_.start(list); }

  SERRATE_INLINE PathTile operator[](Index tile) const {
    const Index begin = tile * tile_steps;
    const Index end = smaller(begin + tile_steps, segments_.items + segments_.lists);
    Index first = 0;
    int lists = 0;
    if (first_lists_ != nullptr) {
      first = first_lists_[tile];
      lists = static_cast<int>(first_lists_[tile + 1] - first);
    } else {
      first = lists_before(begin);
      lists = static_cast<int>(lists_before(end) - first);
    }
    return {first, begin - first, lists, static_cast<int>(end - begin) - lists};
  }

  /// Writes where each of the tile's lists starts and, last, where the tile ends, counted from its
  /// first item: `tile.lists + 2` bounds, of which the final two enclose an unfinished list.
  template <class Team>
  SERRATE_INLINE void load_bounds(const Team& team, const PathTile& tile,
                                  std::uint16_t* bounds) const {
    const auto fill = [&](const auto& start_of) {
      share(team, tile.lists, [&](int i) {
        bounds[i + 1] =
            static_cast<std::uint16_t>(start_of(tile.first_list + i + 1) - tile.first_item);
      });
    };
    if (segments_.offsets != nullptr) {
      fill([offsets = segments_.offsets](Index list) { return offsets[list]; });
    } else {
      fill([width = segments_.width](Index list) { return list * width; });
    }
    if (team.rank() == 0) {
      bounds[0] = 0;
      bounds[tile.lists + 1] = static_cast<std::uint16_t>(tile.items);
    }
  }

  /// Sends for the offsets of a later tile, and for its `values` unless they are null.
  template <class Team>
  SERRATE_INLINE void read_ahead(const Team& team, Index number, const void* values,
                                 int item_bytes) const {
    if constexpr (Team::items_ahead > 0) {
      const Index later = number + Team::items_ahead / tile_steps;
      if (team.rank() != Team::size - 1 || later >= tiles()) return;
      const PathTile tile = (*this)[later];
      if (segments_.offsets != nullptr) {
        team.prefetch(segments_.offsets + tile.first_list, (tile.lists + 1) * sizeof(Index));
      }
      if (values == nullptr) return;
      team.prefetch(static_cast<const char*>(values) + tile.first_item * item_bytes,
                    tile.items * item_bytes);
    }
  }

  static constexpr int max_bounds = tile_steps + 2;

  /// Counts the lists that end before a tile.
  struct Search {
    abi::Segments segments;
    Index* first_lists;

    static constexpr Index together = 32;

    SERRATE_INLINE void operator()(Index tile) const {
      const Index step = tile * tile_steps;
      Range lists = candidates(step);
      while (lists.begin < lists.end) halve(lists, step);
      first_lists[tile] = lists.begin;
    }

    /// A CPU thread takes several searches in turns, so that their cache misses overlap.
    void in_step(Index first, Index end) const {
      const Index count = smaller(together, end - first);
      Range lists[together];
      for (Index i = 0; i < count; ++i) lists[i] = candidates((first + i) * tile_steps);
      for (bool is_open = true; is_open;) {
        is_open = false;
        for (Index i = 0; i < count; ++i) {
          if (lists[i].begin == lists[i].end) continue;
          halve(lists[i], (first + i) * tile_steps);
          __builtin_prefetch(segments.offsets + (lists[i].begin + lists[i].end) / 2 + 1);
          is_open = true;
        }
      }
      for (Index i = 0; i < count; ++i) first_lists[first + i] = lists[i].begin;
    }

    SERRATE_INLINE Range candidates(Index step) const {
      const Index high = smaller(step, segments.lists);
      return {smaller(larger<Index>(step - segments.items, 0), high), high};
    }

    SERRATE_INLINE void halve(Range& lists, Index step) const {
      const Index middle = lists.begin + (lists.end - lists.begin) / 2;
      if (segments.offsets[middle + 1] + middle < step) {
        lists.begin = middle + 1;
      } else {
        lists.end = middle;
      }
    }
  };

  /// `first_lists` is what `Search` writes if the path `searches`, and otherwise null.
  SERRATE_INLINE MergePath(const abi::Segments& segments, Index* first_lists)
      : segments_(segments), first_lists_(first_lists) {}

  SERRATE_INLINE bool searches() const { return segments_.offsets != nullptr && tiles() > 1; }

 private:
  /// The lists that end before a step, when they are uniform or the path is one tile.
  SERRATE_INLINE Index lists_before(Index step) const {
    if (step == segments_.items + segments_.lists) return segments_.lists;
    return step <= segments_.width ? 0 : step / (segments_.width + 1);
  }

  abi::Segments segments_;
  Index* first_lists_;
};

}  // namespace serrate::kernels
