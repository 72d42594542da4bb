// Stable segmented sort: short blocks by counting, then merges of runs that double in length.
// A list leaves the merges once it is one run, and starts in whichever of the two buffers lets
// it end in the result.
#pragma once

#include <cstdint>

#include "kernels/team.hpp"
#include "serrate/abi/launch.hpp"

namespace serrate::kernels {

struct SortState {
  static constexpr Index block_items = 32;

  struct Side {
    std::int64_t* keys;
    Index* order;
  };
  struct Range {
    Index begin;
    Index end;
  };

  abi::Sort job;
  Side result;
  Side spare;

  SERRATE_INLINE static int merges(Index length) {
    int count = 0;
    while (block_items << count < length) ++count;
    return count;
  }

  SERRATE_INLINE Range list_of(Index item) const {
    const abi::Segments& segments = job.segments;
    const Index list = segments.offsets != nullptr ? job.parents[item] : item / segments.width;
    return {segments.start(list), segments.start(list + 1)};
  }

  SERRATE_INLINE Side side(int merges_left) const { return merges_left % 2 == 0 ? result : spare; }
};

struct SortBlocks {
  SortState state;

  SERRATE_INLINE void operator()(Index item) const {
    const SortState::Range list = state.list_of(item);
    const Index begin = item - (item - list.begin) % SortState::block_items;
    const Index end = smaller(begin + SortState::block_items, list.end);
    const std::int64_t* keys = state.job.keys;
    const std::int64_t key = keys[item];
    Index place = begin;
    for (Index i = begin; i < end; ++i) place += Index{i < item ? keys[i] <= key : keys[i] < key};

    const int merges = SortState::merges(list.end - list.begin);
    const SortState::Side to = state.side(merges);
    to.order[place] = item;
    if (merges > 0) to.keys[place] = key;
  }
};

/// Each call writes `stride` consecutive places of one pass.
struct MergeRuns {
  SortState state;
  int pass;
  Index stride;

  SERRATE_INLINE void operator()(Index part) const {
    const Index run = SortState::block_items << pass;
    const Index last = smaller((part + 1) * stride, state.job.segments.items);
    for (Index place = part * stride; place < last;) {
      const SortState::Range list = state.list_of(place);
      const int left = SortState::merges(list.end - list.begin) - pass;
      if (left <= 0) {
        place = list.end;
        continue;
      }
      const Index begin = place - ((place - list.begin) & (2 * run - 1));
      const Index end = smaller(begin + 2 * run, list.end);
      const Index stop = smaller(end, last);
      merge(state.side(left), state.side(left - 1), {begin, end}, smaller(begin + run, end),
            {place, stop});
      place = stop;
    }
  }

  SERRATE_INLINE static void merge(SortState::Side from, SortState::Side to, SortState::Range both,
                                   Index middle, SortState::Range wanted) {
    // The first run's share of the places before the wanted ones.
    const Index diagonal = wanted.begin + middle;
    Index a = larger(both.begin, diagonal - both.end);
    for (Index high = smaller(middle, wanted.begin); a < high;) {
      const Index probe = a + (high - a) / 2;
      if (from.keys[probe] <= from.keys[diagonal - probe - 1]) {
        a = probe + 1;
      } else {
        high = probe;
      }
    }
    Index b = diagonal - a;
    for (Index place = wanted.begin; place < wanted.end; ++place) {
      const bool first = b == both.end || (a < middle && from.keys[a] <= from.keys[b]);
      const Index taken = first ? a : b;
      a += Index{first};
      b += Index{!first};
      to.keys[place] = from.keys[taken];
      to.order[place] = from.order[taken];
    }
  }
};

template <class Launcher>
struct Primitive<Launcher, abi::Sort> {
  static std::size_t workspace(const abi::Sort& job) {
    return SortState::merges(job.longest) > 0 ? 3 * Carver::bytes<Index>(job.segments.items) : 0;
  }

  static void run(const Launcher& launcher, const abi::Sort& job, void* block) {
    const Index items = job.segments.items;
    const int merges = SortState::merges(job.longest);
    SortState state{job, {nullptr, job.order}, {}};
    if (merges > 0) {
      Carver workspace(block);
      state.result.keys = workspace.take<std::int64_t>(items);
      state.spare = {workspace.take<std::int64_t>(items), workspace.take<Index>(items)};
    }
    launcher.items("serrate::sort::blocks", items, SortBlocks{state});
    for (int pass = 0; pass < merges; ++pass) {
      launcher.items("serrate::sort::merge", divide_up(items, Launcher::run_length),
                     MergeRuns{state, pass, Launcher::run_length});
    }
  }
};

}  // namespace serrate::kernels
