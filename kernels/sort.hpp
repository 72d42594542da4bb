// Stable segmented sort: short blocks by counting in scratch, then merges of runs that double in
// length. A list leaves the merges once it is one run.
#pragma once

#include <cstdint>
#include <limits>
#include <type_traits>

#include "kernels/key_order.hpp"
#include "kernels/merge_runs.hpp"
#include "kernels/tile_lists.hpp"

namespace serrate::kernels {

/// Each item finds its place by counting the keys of its block that come before it. Blocks start
/// where their lists do, so a tile also stages the keys just outside it.
template <class Key, int BlockItems>
struct SortBlocks {
  using State = SortState<Key, BlockItems>;

  State state;
  bool are_reals;

  static constexpr Load load = sizeof(Key) == 4 ? Load::light : Load::heavy;
  static constexpr int window_items = tile_steps + 2 * BlockItems;
  static constexpr std::size_t scratch = TileLists::scratch + Carver::bytes<Key>(window_items);

  template <class Team>
  SERRATE_INLINE void operator()(const Team& team, Index number) const {
    Carver carver = team.scratch();
    Key* window = carver.take<Key>(window_items) + BlockItems;
    state.path.read_ahead(team, number, state.given, sizeof(Key));
    TileLists lists(team, state.path, number, carver);
    const Index first = lists.tile.first_item;
    const Range all = lists.extent(state.path);
    const auto before = static_cast<int>(smaller<Index>(first - all.begin, BlockItems));
    const auto after =
        static_cast<int>(smaller<Index>(all.end - first, lists.tile.items + BlockItems));
    copy_tile<window_items>(
        team, before + after, window - before, state.given + first - before,
        [reals = are_reals](Key key) { return reals ? order_of_real(key) : key; });
    if constexpr (Team::size == 1) {
      place_by_blocks(state, lists, all, window);
    } else {
      lists.number_items(team);
      place_by_items(team, lists, all, window);
    }
  }

  /// A thread by itself takes a block at a time, and so compares each pair only once.
  SERRATE_INLINE static void place_by_blocks(State state, TileLists lists, Range all,
                                             const Key* window) {
    const Index first = lists.tile.first_item;
    const int items = lists.tile.items;
    for (int number = 0; number <= lists.tile.lists; ++number) {
      const Range list = lists.list(number, all);
      const int merges = State::merges(list.end - list.begin);
      const Index skipped = larger<Index>(first - list.begin, 0) / BlockItems * BlockItems;
      for (Index begin = list.begin + skipped; begin < smaller(list.end, first + items);
           begin += BlockItems) {
        const Key* block = window + (begin - first);
        const auto count = static_cast<int>(smaller<Index>(BlockItems, list.end - begin));
        int places[BlockItems];
        for (int i = 0; i < count; ++i) {
          int place = i;
          for (int j = 0; j < i; ++j) {
            const int overtakes{block[i] < block[j]};
            places[j] += overtakes;
            place -= overtakes;
          }
          places[i] = place;
        }
        const auto last = static_cast<int>(smaller<Index>(count, first + items - begin));
        for (auto i = static_cast<int>(larger<Index>(first - begin, 0)); i < last; ++i)
          state.put(merges, begin + places[i], block[i], begin + i);
      }
    }
  }

  template <class Team>
  SERRATE_INLINE void place_by_items(const Team& team, const TileLists& lists, Range all,
                                     const Key* window) const {
    const Index first = lists.tile.first_item;
    // Only the first and last lists can be too long for these, and only their blocks matter.
    const auto lowest = -static_cast<int>((first - all.begin) & (BlockItems - 1));
    const auto highest = static_cast<int>(smaller<Index>(all.end - first, window_items));
    const Range first_list = lists.list(0, all);
    const Range last_list = lists.list(lists.tile.lists, all);
    const int first_merges = State::merges(first_list.end - first_list.begin);
    const int last_merges = State::merges(last_list.end - last_list.begin);
    SERRATE_NO_UNROLL
    for (int item = team.rank(); item < lists.tile.items; item += Team::size) {
      const int number = lists.number_of(item);
      const bool is_last = number == lists.tile.lists;
      const int start = number == 0 ? lowest : lists.bound(number);
      const int stop = is_last ? highest : lists.bound(number + 1);
      const int begin = item - ((item - start) & (BlockItems - 1));
      const int place =
          begin + count_before(window + begin, smaller(BlockItems, stop - begin), item - begin);
      const int merges = number == 0 ? first_merges
                         : is_last   ? last_merges
                                     : State::merges_within_tile(stop - start);
      state.put(merges, first + place, window[item], first + item);
    }
  }

  /// How many of `count` keys come before the one at `own`.
  SERRATE_INLINE static int count_before(const Key* keys, int count, int own) {
    using Bits = std::make_unsigned_t<Key>;
    constexpr int batch = 4;
    const Key key = keys[own];
    // In the batches before its own, a key comes after its equals: after those below `key + 1`.
    const int own_batch = own & -batch;
    const auto next = static_cast<Key>(static_cast<Bits>(key) + 1);
    int before = key == std::numeric_limits<Key>::max() ? own_batch : 0;
    SERRATE_UNROLL
    for (int k = 0; k < batch - 1; ++k) {
      if (own_batch + k < own && (keys + own_batch)[k] == key) ++before;
    }
    int done = 0;
    const auto count_batch = [&](int first) {
      const Key limit = first < own_batch ? next : key;
      SERRATE_UNROLL
      for (int k = 0; k < batch; ++k) count_if_less(before, (keys + first)[k], limit);
    };
    SERRATE_NO_UNROLL
    for (; done + 2 * batch <= count; done += 2 * batch) {
      count_batch(done);
      count_batch(done + batch);
    }
    if (done + batch <= count) {
      count_batch(done);
      done += batch;
    }
    SERRATE_UNROLL
    for (int k = 0; k < batch - 1; ++k) {
      if (k < count - done) count_if_less(before, (keys + done)[k], key);
    }
    return before;
  }
};

template <class Launcher>
struct Primitive<Launcher, abi::Sort> {
  static constexpr int block_items = Launcher::sorted_by_counting;

  static std::size_t workspace(const abi::Sort& job) {
    const Index items = job.longest > block_items ? job.segments.items : 0;
    return MergePath::workspace(job.segments) +
           2 * Carver::bytes<char>(items * (abi::is_wide(job.lane) ? 8 : 4)) +
           (job.order.address != nullptr ? 1 : 2) *
               Carver::bytes<char>(items * (job.order.narrow ? 4 : 8));
  }

  static void run(const Launcher& launcher, const abi::Sort& job, void* block) {
    if (abi::is_wide(job.lane)) return sort<std::int64_t>(launcher, job, Carver(block));
    sort<std::int32_t>(launcher, job, Carver(block));
  }

 private:
  template <class Key>
  static void sort(const Launcher& launcher, const abi::Sort& job, Carver workspace) {
    using State = SortState<Key, block_items>;
    using Blocks = SortBlocks<Key, block_items>;
    const Index items = job.segments.items;
    const int merges = State::merges(job.longest);
    const MergePath path = MergePath::split(launcher, job.segments, workspace);
    State state{path, static_cast<const Key*>(job.keys), static_cast<Key*>(job.sorted), job.order};
    if (merges > 0) {
      const auto positions = [&] {
        return abi::Positions{workspace.take<char>(items * (job.order.narrow ? 4 : 8)),
                              job.order.narrow};
      };
      state.even = {workspace.take<Key>(items),
                    job.order.address != nullptr ? job.order : positions()};
      state.odd = {workspace.take<Key>(items), positions()};
    }
    const bool are_reals = job.lane == abi::Lane::f32 || job.lane == abi::Lane::f64;
    launcher.tiles("serrate::sort::blocks", state.path.tiles(), Blocks::scratch,
                   Blocks{state, are_reals});
    for (int pass = 0; pass < merges; ++pass) {
      using Merge = MergeRuns<Key, block_items>;
      launcher.tiles("serrate::sort::merge", path.tiles(), Merge::scratch, Merge{state, pass});
    }
  }
};

}  // namespace serrate::kernels
