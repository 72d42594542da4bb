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
      const int last = smaller(first + chunk_items, count);
      T total = values[first];
      bool any = started[first];
      for (int i = first + 1; i < last; ++i) {
        const T value = values[i];
        const bool starts = started[i];
        values[i] = total = starts ? value : combine(total, value);
        started[i] = any = any || starts;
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
        const int last = smaller((chunk + 1) * chunk_items, count);
        for (int i = chunk * chunk_items; i < last && !started[i]; ++i) {
          values[i] = combine(before, values[i]);
          started[i] = any;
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

    share(team, count, [&](int i) { started[i] = starts != nullptr && starts[first + i]; });
    with_combiner(job, [&]<class Combine, class T>(const Combine& combine, T) {
      auto* values = static_cast<T*>(staged);
      const T* from = static_cast<const T*>(job.values) + first;
      T* to = static_cast<T*>(job.results) + first;
      share(team, count, [&](int i) { values[i] = from[i]; });
      team.barrier();
      ChunkedScan<tile_steps>::run(team, values, started, count, combine);
      share(team, count, [&](int i) { to[i] = values[i]; });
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
