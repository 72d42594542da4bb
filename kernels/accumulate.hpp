// Segmented inclusive scan. Each tile is scanned by itself, the tiles' totals are scanned in the
// same way, and a last pass completes the items whose list began in an earlier tile. No atomic is
// used, so the order of every sum is fixed.
#pragma once

#include <cstdint>
#include <type_traits>

#include "kernels/fold.hpp"
#include "kernels/merge_path.hpp"

namespace serrate::kernels {

/// Calls `function(combine, zero)` with the operation of the job's fold and the lane's type.
template <class Function>
SERRATE_INLINE void with_combiner(const abi::Accumulate& job, const Function& function) {
  with_fold(job.fold, job.lane, [&]<Fold f, class T>(std::integral_constant<Fold, f>, T zero) {
    using M = Monoid<f, T, int>;
    if constexpr (!M::locates) {
      function([](T a, T b) { return M::append(M::of(a, 0), M::of(b, 0)).value; }, zero);
    }
  });
}

/// A chunk in a thread's registers, so that no load from scratch has to wait for a store. Places
/// from `count` on seem to start lists.
template <class T>
struct Chunk {
  T values[chunk_items];
  bool started[chunk_items];

  SERRATE_INLINE Chunk(const T* from, const bool* starts, int count) {
    SERRATE_UNROLL
    for (int i = 0; i < chunk_items; ++i) {
      values[i] = i < count ? from[i] : T{};
      started[i] = i >= count || starts[i];
    }
  }
};

/// Scans up to `Capacity` items in scratch, by chunks whose totals are kept after the items.
template <int Capacity>
struct ChunkedScan {
  static constexpr bool has_totals = Capacity > chunk_items;
  using Totals = ChunkedScan<divide_up(Capacity, chunk_items)>;

  /// The items that the scratch must hold, with the totals of every level.
  static constexpr int room() {
    if constexpr (has_totals) {
      return Capacity + Totals::room();
    } else {
      return Capacity;
    }
  }

  /// `started` comes marking the first item of each list, and leaves marking every item from the
  /// first of those on. The whole team must call this after a barrier, and it ends with one.
  template <class Team, class T, class Combine>
  SERRATE_INLINE static void run(const Team& team, T* values, bool* started, int count,
                                 const Combine& combine) {
    const int chunks = divide_up(count, chunk_items);
    SERRATE_NO_UNROLL
    for (int chunk = team.rank(); chunk < chunks; chunk += Team::size) {
      const int first = chunk * chunk_items;
      const Chunk<T> held(values + first, started + first, count - first);
      T total = held.values[0];
      bool any = held.started[0];
      SERRATE_UNROLL
      for (int i = 1; i < chunk_items; ++i) {
        if (i >= count - first) continue;
        values[first + i] = total =
            held.started[i] ? held.values[i] : combine(total, held.values[i]);
        started[first + i] = any = any || held.started[i];
      }
      if constexpr (has_totals) {
        values[Capacity + chunk] = total;
        started[Capacity + chunk] = any;
      }
    }
    team.barrier();
    if constexpr (has_totals) {
      Totals::run(team, values + Capacity, started + Capacity, chunks, combine);
      SERRATE_NO_UNROLL
      for (int chunk = team.rank() + 1; chunk < chunks; chunk += Team::size) {
        const T before = values[Capacity + chunk - 1];
        const bool any = started[Capacity + chunk - 1];
        const int first = chunk * chunk_items;
        const Chunk<T> held(values + first, started + first, count - first);
        SERRATE_UNROLL
        for (int i = 0; i < chunk_items; ++i) {
          if (held.started[i]) continue;
          values[first + i] = combine(before, held.values[i]);
          started[first + i] = any;
        }
      }
      team.barrier();
    }
  }
};

/// What each tile tells those after it. The addresses are null if there is only one.
struct TileSummaries {
  /// The running value at the tile's last item.
  void* totals;
  /// Whether a list starts in the tile.
  bool* starts;
  /// How many of its items come before the first list that does.
  int* heads;
};

struct AccumulateTile {
  abi::Accumulate job;
  TileSummaries summaries;

  static constexpr int room = ChunkedScan<tile_steps>::room();

  SERRATE_INLINE Index value_bytes() const {
    return Index{room} * (abi::is_wide(job.lane) ? 8 : 4);
  }

  std::size_t scratch() const {
    return Carver::bytes<char>(value_bytes()) + Carver::bytes<bool>(room);
  }

  template <class Team>
  SERRATE_INLINE void operator()(const Team& team, Index tile) const {
    Carver carver = team.scratch();
    void* staged = carver.take<char>(value_bytes());
    bool* started = carver.take<bool>(room);
    const Index first = tile * tile_steps;
    const auto count = static_cast<int>(smaller<Index>(tile_steps, job.items - first));
    const bool* starts = job.starts;
    const TileSummaries summary = summaries;

    if (starts != nullptr) {
      copy_tile<tile_steps>(team, count, started, starts + first);
    } else {
      share(team, count, [&](int i) { started[i] = false; });
    }
    with_combiner(job, [&]<class Combine, class T>(const Combine& combine, T) {
      auto* values = static_cast<T*>(staged);
      const T* from = static_cast<const T*>(job.values) + first;
      T* to = static_cast<T*>(job.results) + first;
      if constexpr (Team::items_ahead > 0) {
        constexpr Index ahead = Team::items_ahead;
        if (team.rank() == 0 && first + ahead + tile_steps <= job.items) {
          team.prefetch(from + ahead, tile_steps * sizeof(T));
          if (starts != nullptr) team.prefetch(starts + first + ahead, tile_steps);
        }
      }
      copy_tile<tile_steps>(team, count, values, from);
      team.barrier();
      ChunkedScan<tile_steps>::run(team, values, started, count, combine);
      copy_tile<tile_steps>(team, count, to, values);
      if (team.rank() == 0 && summary.totals != nullptr) {
        static_cast<T*>(summary.totals)[tile] = values[count - 1];
      }
    });
    if (team.rank() != 0 || summary.totals == nullptr) return;

    int head = 0;
    for (int high = count; head < high;) {
      const int middle = (head + high) / 2;
      if (started[middle]) {
        high = middle;
      } else {
        head = middle + 1;
      }
    }
    summary.starts[tile] = head < count;
    summary.heads[tile] = head;
  }
};

/// Completes the head of the tile after each one, once the totals have been scanned.
struct AccumulateHeads {
  abi::Accumulate job;
  TileSummaries summaries;

  template <class Team>
  SERRATE_INLINE void operator()(const Team& team, Index tile) const {
    const int head = summaries.heads[tile + 1];
    with_combiner(job, [&]<class Combine, class T>(const Combine& combine, T) {
      const T before = static_cast<const T*>(summaries.totals)[tile];
      T* results = static_cast<T*>(job.results) + (tile + 1) * tile_steps;
      share(team, head, [&](int i) { results[i] = combine(before, results[i]); });
    });
  }
};

template <class Launcher>
struct Primitive<Launcher, abi::Accumulate> {
  static std::size_t workspace(const abi::Accumulate& job) {
    std::size_t bytes = 0;
    for (Index tiles = tiles_of(job.items); tiles > 1; tiles = tiles_of(tiles)) {
      bytes += Carver::bytes<Index>(tiles) + Carver::bytes<bool>(tiles) + Carver::bytes<int>(tiles);
    }
    return bytes;
  }

  static void run(const Launcher& launcher, const abi::Accumulate& job, void* block) {
    Carver workspace(block);
    const Index tiles = tiles_of(job.items);
    TileSummaries summaries{};
    if (tiles > 1) {
      summaries = {workspace.take<Index>(tiles), workspace.take<bool>(tiles),
                   workspace.take<int>(tiles)};
    }
    const AccumulateTile kernel{job, summaries};
    launcher.tiles("serrate::accumulate", tiles, kernel.scratch(), kernel);
    if (tiles <= 1) return;
    run(launcher, {tiles, job.fold, job.lane, summaries.starts, summaries.totals, summaries.totals},
        workspace.rest());
    launcher.tiles("serrate::accumulate::heads", tiles - 1, 0, AccumulateHeads{job, summaries});
  }

 private:
  static Index tiles_of(Index items) { return divide_up<Index>(items, tile_steps); }
};

}  // namespace serrate::kernels
