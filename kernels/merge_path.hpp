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

  /// Takes in up to `most` of the items before the tile, and gives their number.
  SERRATE_INLINE int reach_back(int most) {
    const auto lead = static_cast<int>(smaller<Index>(first_item, most));
    first_item -= lead;
    items += lead;
    return lead;
  }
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
  SERRATE_INLINE Index tiles() const { return tiles_; }
  SERRATE_INLINE Index items() const { return segments_.items; }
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

  /// Calls `function(i, start)` for each list that ends in the tile, with the start of the next
  /// list, counted from the tile's first item.
  template <class Team, class Function>
  SERRATE_INLINE void each_start(const Team& team, const PathTile& tile,
                                 const Function& function) const {
    const auto give = [&, first = tile.first_item](int i, Index start) {
      function(i, static_cast<int>(start - first));
    };
    if (segments_.offsets == nullptr) {
      SERRATE_NO_UNROLL
      for (int i = team.rank(); i < tile.lists; i += Team::size)
        give(i, (tile.first_list + i + 1) * segments_.width);
      return;
    }
    const Index* offsets = segments_.offsets + tile.first_list + 1;
    if constexpr (Team::size == 1) {
      for (int i = 0; i < tile.lists; i += 8) prefetch_after(offsets + tile.lists + i, 0);
      for (int i = 0, lists = tile.lists; i < lists; ++i) give(i, offsets[i]);
      return;
    }
    // A GPU's thread starts several loads before it waits for one.
    constexpr int each = 512 / Team::size;
    SERRATE_NO_UNROLL
    for (int i = team.rank(); i < tile.lists; i += each * Team::size) {
      Index held[each];
      SERRATE_UNROLL
      for (int k = 0; k < each; ++k)
        held[k] = k * Team::size < tile.lists - i ? (offsets + i)[k * Team::size] : 0;
      SERRATE_UNROLL
      for (int k = 0; k < each; ++k) {
        if (k * Team::size < tile.lists - i) give(i + k * Team::size, held[k]);
      }
    }
  }

  /// Writes where each of the tile's lists starts and, last, where the tile ends, counted from its
  /// first item: `tile.lists + 2` bounds, of which the final two enclose an unfinished list.
  template <class Team>
  SERRATE_INLINE void load_bounds(const Team& team, const PathTile& tile,
                                  std::uint16_t* bounds) const {
    each_start(team, tile,
               [&](int i, int start) { bounds[i + 1] = static_cast<std::uint16_t>(start); });
    if (team.rank() == 0) {
      bounds[0] = 0;
      bounds[tile.lists + 1] = static_cast<std::uint16_t>(tile.items);
    }
  }

  /// The same for a tile that reaches back by `lead` items. If the first list starts among those
  /// and ends in the tile, it is taken whole. Otherwise it starts after them, and `bounds[-1]` is
  /// set.
  template <class Team>
  SERRATE_INLINE void load_reaching_bounds(const Team& team, const PathTile& tile, int lead,
                                           std::uint16_t* bounds) const {
    const Index first = team.rank() == 0 ? start(tile.first_list) : 0;
    load_bounds(team, tile, bounds);
    if (team.rank() != 0) return;
    const bool is_whole = first >= tile.first_item && tile.lists > 0;
    bounds[-1] = is_whole ? 0 : 1;
    bounds[0] = static_cast<std::uint16_t>(is_whole ? first - tile.first_item : lead);
  }

  /// Sends for the offsets of a later tile, and for its `values` unless they are null.
  template <class Team>
  SERRATE_INLINE void read_ahead(const Team& team, Index number, const void* values,
                                 int item_bytes) const {
    if constexpr (Team::items_ahead > 0) {
      const Index later = number + 3 * Team::items_ahead / tile_steps;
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
      Range lists{0, segments.lists};
      while (lists.end - lists.begin > shared_span) halve(lists, step);
      close_in(lists, step);
      while (lists.begin < lists.end) halve(lists, step);
      first_lists[tile] = lists.begin;
    }

    /// All searches start from all the lists, so neighbours share their probes down to about so
    /// many. Each later probe would miss the cache.
    static constexpr Index shared_span = 1024;

    /// Probes on both sides of where lists of equal length would put the step.
    SERRATE_INLINE void close_in(Range& lists, Index step) const {
      constexpr Index margin = 8;
      if (lists.end - lists.begin <= 4 * margin) return;
      const Index low = segments.offsets[lists.begin] + lists.begin;
      const Index high = segments.offsets[lists.end] + lists.end;
      const float part = static_cast<float>(step - low) / static_cast<float>(high - low);
      const Index guess =
          lists.begin + static_cast<Index>(part * static_cast<float>(lists.end - lists.begin));
      for (const Index probe : {guess - margin, guess + margin}) {
        if (probe >= lists.begin && probe < lists.end) narrow(lists, probe, step);
      }
    }

    /// A CPU thread takes several searches in turns, so that their cache misses overlap.
    void in_step(Index first, Index end) const {
      const Index count = smaller(together, end - first);
      Range lists[together];
      for (Index i = 0; i < count; ++i) lists[i] = {0, segments.lists};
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

    SERRATE_INLINE void halve(Range& lists, Index step) const {
      narrow(lists, (lists.begin + lists.end) >> 1, step);
    }

    SERRATE_INLINE void narrow(Range& lists, Index probe, Index step) const {
      if (segments.offsets[probe + 1] + probe < step) {
        lists.begin = probe + 1;
      } else {
        lists.end = probe;
      }
    }
  };

  /// `first_lists` is what `Search` writes if the path `searches`, and otherwise null.
  SERRATE_INLINE MergePath(const abi::Segments& segments, Index* first_lists)
      : segments_(segments), first_lists_(first_lists), tiles_(tiles(segments)) {}

  SERRATE_INLINE bool searches() const { return segments_.offsets != nullptr && tiles() > 1; }

 private:
  /// The lists that end before a step, when they are uniform or the path is one tile.
  SERRATE_INLINE Index lists_before(Index step) const {
    if (step == segments_.items + segments_.lists) return segments_.lists;
    return step <= segments_.width ? 0 : step / (segments_.width + 1);
  }

  abi::Segments segments_;
  Index* first_lists_;
  Index tiles_;
};

}  // namespace serrate::kernels
