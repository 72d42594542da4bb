// Segmented inclusive scan. A first pass folds the list that each tile leaves open, those totals
// are scanned in the same way, and each tile is then scanned once, from the total before it. No
// atomic is used and no team waits for another, so the order of every sum is fixed.
#pragma once

#include <cstdint>
#include <type_traits>

#include "kernels/fold.hpp"
#include "kernels/merge_path.hpp"
#include "kernels/range_folds.hpp"
#include "kernels/stored_items.hpp"
#include "kernels/tile_scan.hpp"

namespace serrate::kernels {

/// Calls `function(Running<fold, T>())` for the job's fold and lane.
template <class Function>
SERRATE_INLINE void with_running(const abi::Accumulate& job, const Function& function) {
  with_fold(job.fold, job.lane, [&]<Fold f, class T>(std::integral_constant<Fold, f>, T) {
    if constexpr (!Monoid<f, T, int>::locates) function(Running<f, T>());
  });
}

/// For each tile but the last, the total of its part of the list that it leaves open, and whether
/// that list starts in it. With `job.starts`, the path is that of one list, and serves only to
/// divide the items.
struct AccumulateTails {
  abi::Accumulate job;
  MergePath path;
  void* totals;
  bool* starts;
  /// The tiles of one group of threads, at most one for each lane.
  int run;

  static constexpr Load load = Load::light;

  template <class Team>
  SERRATE_INLINE void operator()(const Team& team, Index number) const {
    if constexpr (Team::size == 1) {
      Range tail = tail_of(number);
      if (job.starts != nullptr) tail.begin = note_start(number, tail, last_start(tail, 0, 1));
      with_running(job, [&]<class R>(R) {
        using T = typename R::Value;
        static_cast<T*>(totals)[number] =
            RangeFolds<R, T>(static_cast<const T*>(job.values) + tail.begin)
                .alone(0, static_cast<int>(tail.end - tail.begin))
                .value;
      });
    } else {
      const Index first = (number * Team::groups + team.group()) * run;
      const auto count = static_cast<int>(smaller<Index>(run, path.tiles() - 1 - first));
      const Range own = team.lane() < count ? tail_of(first + team.lane()) : Range{};
      SERRATE_NO_UNROLL
      for (int i = 0; i < count; ++i)
        fold_tail(team, first + i, {team.from_lane(own.begin, i), team.from_lane(own.end, i)});
    }
  }

 private:
  SERRATE_INLINE Range tail_of(Index number) const {
    const PathTile tile = path[number];
    const Index open = path.start(tile.first_list + tile.lists);
    if (job.starts == nullptr) starts[number] = open >= tile.first_item;
    return {larger(open, tile.first_item), tile.first_item + tile.items};
  }

  /// The last start among every `step`th item from `first` on, counted in the tile; or -1.
  SERRATE_INLINE int last_start(Range tile, int first, int step) const {
    int last = -1;
    SERRATE_UNROLL_16
    for (int i = first; i < static_cast<int>(tile.end - tile.begin); i += step)
      last = job.starts[tile.begin + i] ? i : last;
    return last;
  }

  SERRATE_INLINE Index note_start(Index number, Range tile, int last) const {
    starts[number] = last >= 0;
    return tile.begin + larger(last, 0);
  }

  template <class Team>
  SERRATE_INLINE void fold_tail(const Team& team, Index number, Range tail) const {
    if (job.starts != nullptr) {
      int last = last_start(tail, team.lane(), Team::group_size);
      for (int step = 1; step < Team::group_size; step *= 2)
        last = larger(last, team.from_lane(last, team.lane() ^ step));
      tail.begin = note_start(number, tail, last);
    }
    with_running(job, [&]<class R>(R) {
      using T = typename R::Value;
      const T total = RangeFolds<R, T>(static_cast<const T*>(job.values) + tail.begin)
                          .together(team, 0, static_cast<int>(tail.end - tail.begin))
                          .value;
      if (team.lane() == 0) static_cast<T*>(totals)[number] = total;
    });
  }
};

template <int ItemBytes>
struct AccumulateTile {
  abi::Accumulate job;
  MergePath path;
  /// For each tile but the last, the running value of the list that it leaves open.
  const void* totals;

  static constexpr Load load = ItemBytes == 4 ? Load::plain : Load::heavy;
  static constexpr std::size_t scratch =
      Carver::bytes<char>(tile_bytes(ItemBytes)) + TileScan::scratch;

  template <class Team>
  SERRATE_INLINE void operator()(const Team& team, Index number) const {
    const PathTile tile = path[number];
    if constexpr (Team::size == 1) {
      with_own_running([&]<class R>(R) { scan_alone<R>(tile, before<R>(number)); });
    } else {
      Carver carver = team.scratch();
      void* staging = carver.take<char>(tile_bytes(ItemBytes));
      const TileScan scan(team, carver);
      path.read_ahead(team, number, job.values, ItemBytes);
      team.barrier();
      const void* values = StoredItems{job.values}.stage(
          team, {tile.first_item, tile.items, staging}, ItemBytes, nullptr,
          [&] { each_start(team, tile, [&](int item) { scan.mark(item); }); });
      team.barrier();
      void* results = static_cast<char*>(job.results) + tile.first_item * ItemBytes;
      void* scanned = in_phase(staging, results);
      with_own_running([&]<class R>(R) { scan.run<R>(team, values, scanned, before<R>(number)); });
      team.barrier();
      TileCopy(results, scanned, tile.items * ItemBytes).through_registers(team, [] {});
    }
  }

 private:
  template <class Function>
  SERRATE_INLINE void with_own_running(const Function& function) const {
    with_running(job, [&]<class R>(R running) {
      if constexpr (sizeof(typename R::Value) == ItemBytes) function(running);
    });
  }

  template <class R>
  SERRATE_INLINE typename R::Value before(Index number) const {
    return number > 0 ? static_cast<const typename R::Value*>(totals)[number - 1] : R::neutral;
  }

  /// An empty list starts where the next one does, and the last may start after the tile's items.
  template <class Team, class Function>
  SERRATE_INLINE void each_start(const Team& team, const PathTile& tile,
                                 const Function& function) const {
    if (job.starts != nullptr) {
      share(team, tile.items, [&](int i) {
        if (job.starts[tile.first_item + i]) function(i);
      });
    } else {
      path.each_start(team, tile, [&](int, int start) { function(start); });
    }
  }

  /// A thread by itself goes from list to list, and needs no scratch.
  template <class R>
  void scan_alone(const PathTile& tile, typename R::Value carried) const {
    using T = typename R::Value;
    const T* values = static_cast<const T*>(job.values) + tile.first_item;
    T* results = static_cast<T*>(job.results) + tile.first_item;
    int next = 0;
    const auto scan_up_to = [&](int end) {
      for (T total = R::neutral; next < end; ++next) {
        total = R::combine(total, values[next]);
        results[next] = R::combine(carried, total);
      }
      carried = R::neutral;
    };
    each_start(Alone(), tile, scan_up_to);
    scan_up_to(tile.items);
  }

  struct Alone {
    static constexpr int size = 1;
    SERRATE_INLINE static int rank() { return 0; }
  };
};

template <class Launcher>
struct Primitive<Launcher, abi::Accumulate> {
  static std::size_t workspace(const abi::Accumulate& job) {
    std::size_t bytes = MergePath::workspace(job.segments);
    for (Index tails = MergePath::tiles(job.segments) - 1; tails > 0;
         tails = MergePath::tiles(one_list(tails)) - 1) {
      bytes += Carver::bytes<Index>(tails) + Carver::bytes<bool>(tails);
    }
    return bytes;
  }

  static void run(const Launcher& launcher, const abi::Accumulate& job, void* block) {
    Carver workspace(block);
    const MergePath path = MergePath::split(launcher, job.segments, workspace);
    const Index tails = path.tiles() - 1;
    void* totals = nullptr;
    if (tails > 0) {
      totals = workspace.take<Index>(tails);
      bool* starts = workspace.take<bool>(tails);
      fold_tails(launcher, {job, path, totals, starts, 1}, tails);
      if (tails > 1)
        run(launcher, {one_list(tails), job.fold, job.lane, starts, totals, totals},
            workspace.rest());
    }
    const auto scan = [&](const auto& kernel) {
      launcher.tiles("serrate::accumulate", path.tiles(), kernel.scratch, kernel);
    };
    abi::is_wide(job.lane) ? scan(AccumulateTile<8>{job, path, totals})
                           : scan(AccumulateTile<4>{job, path, totals});
  }

 private:
  using Team = typename Launcher::Team;

  static abi::Segments one_list(Index items) { return {nullptr, items, 1, items}; }

  static void fold_tails(const Launcher& launcher, AccumulateTails kernel, Index tails) {
    Index teams = tails;
    if constexpr (Team::size > 1) {
      const Index enough = 2 * Launcher::enough_teams * Team::groups;
      kernel.run = static_cast<int>(smaller<Index>(divide_up(tails, enough), Team::group_size));
      teams = divide_up<Index>(tails, kernel.run * Team::groups);
    }
    launcher.tiles("serrate::accumulate::tails", teams, 0, kernel);
  }
};

}  // namespace serrate::kernels
